#pragma once

// One datagram as recvmsg and sendmsg describe it. Asio has no way to learn the address that a datagram was sent to, or
// to choose the one that it is sent from, so both backends use these calls where the system has them.

#include "io/asio_context.hpp"

#include <flockwire/core/bytes.hpp>
#include <flockwire/core/time.hpp>

#include <asio/ip/udp.hpp>

#if !defined(_WIN32) && defined(IP_PKTINFO) && defined(IPV6_RECVPKTINFO)
#define FLOCKWIRE_HAS_PKTINFO

#include <netinet/in.h>
#include <sys/socket.h>

#include <array>
#include <bit>
#include <cerrno>
#include <cstring>
#include <optional>

namespace flockwire::io {

class PosixDatagram {
 public:
  /// Makes a socket that is bound to every address report which one each datagram was sent to.
  static void ask_for_called_address(asio::ip::udp::socket& socket) {
    const asio::ip::address bound = socket.local_endpoint().address();
    if (!bound.is_unspecified()) return;
    const int on = 1;
    setsockopt(socket.native_handle(), bound.is_v6() ? IPPROTO_IPV6 : IPPROTO_IP,
               bound.is_v6() ? IPV6_RECVPKTINFO : IP_PKTINFO, &on, sizeof on);
  }

  /// `header` points into this object afterwards.
  void prepare_to_receive(msghdr& header, ByteSpan room) {
    describe(header, room);
    header.msg_namelen = static_cast<socklen_t>(peer_.capacity());
    header.msg_controllen = sizeof control_;
  }

  Endpoint peer() const { return {from_asio(peer_.address()), peer_.port()}; }

  /// The default address if it is unknown, or if the datagram went to a group.
  static Address called_address(msghdr& header) {
    Address called;
    for (cmsghdr* item = CMSG_FIRSTHDR(&header); item != nullptr; item = CMSG_NXTHDR(&header, item)) {
      if (item->cmsg_level == IPPROTO_IP && item->cmsg_type == IP_PKTINFO) {
        called = Address::v4(std::bit_cast<Address::V4>(value_of<in_pktinfo>(item).ipi_addr));
      } else if (item->cmsg_level == IPPROTO_IPV6 && item->cmsg_type == IPV6_PKTINFO) {
        const auto info = value_of<in6_pktinfo>(item);
        called =
            Address::v6(std::bit_cast<Address::V6>(info.ipi6_addr),
                        IN6_IS_ADDR_LINKLOCAL(&info.ipi6_addr) ? static_cast<std::uint32_t>(info.ipi6_ifindex) : 0);
      }
    }
    return called.is_multicast() ? Address{} : called;
  }

#ifdef SCM_TIMESTAMPNS
  /// When the system got the datagram, if the socket has SO_TIMESTAMPNS.
  static std::optional<Duration> unix_arrival(msghdr& header) {
    for (cmsghdr* item = CMSG_FIRSTHDR(&header); item != nullptr; item = CMSG_NXTHDR(&header, item)) {
      if (item->cmsg_level != SOL_SOCKET || item->cmsg_type != SCM_TIMESTAMPNS) continue;
      const auto time = value_of<timespec>(item);
      return std::chrono::seconds{time.tv_sec} + std::chrono::nanoseconds{time.tv_nsec};
    }
    return std::nullopt;
  }
#endif

  /// The default address as `from` leaves the choice to the system.
  void prepare_to_send(msghdr& header, const Address& from, const Endpoint& to, ByteView bytes, bool ipv6_socket) {
    peer_ = {to_asio(to.address, ipv6_socket), to.port};
    describe(header, bytes);
    if (from == Address{}) return;
    if (!from.is_v4() || (ipv6_socket && !takes_either_form)) {
      in6_pktinfo info{};
      info.ipi6_addr = std::bit_cast<in6_addr>(from.v6_bytes());
      info.ipi6_ifindex = from.scope();
      add_control(header, IPPROTO_IPV6, IPV6_PKTINFO, info);
    } else {
      in_pktinfo info{};
      info.ipi_spec_dst = std::bit_cast<in_addr>(from.v4_bytes());
      add_control(header, IPPROTO_IP, IP_PKTINFO, info);
    }
  }

  /// There is room for one small value beside the source address.
  template <class Value>
  void add_control(msghdr& header, int level, int type, const Value& value) {
    auto* const item = reinterpret_cast<cmsghdr*>(&control_[header.msg_controllen]);
    item->cmsg_level = level;
    item->cmsg_type = type;
    item->cmsg_len = CMSG_LEN(sizeof value);
    std::memcpy(CMSG_DATA(item), &value, sizeof value);
    header.msg_controllen += CMSG_SPACE(sizeof value);
  }

  /// Sends one datagram. If `from` cannot be a source, as when it is a broadcast address or has just been taken from
  /// this machine, the system chooses another.
  static bool send(int socket, const Address& from, const Endpoint& to, ByteView bytes, bool ipv6_socket) {
    PosixDatagram datagram;
    msghdr header{};
    datagram.prepare_to_send(header, from, to, bytes, ipv6_socket);
    if (sendmsg(socket, &header, MSG_DONTWAIT) >= 0) return true;
    return errno != EAGAIN && from != Address{} && send(socket, Address{}, to, bytes, ipv6_socket);
  }

 private:
  /// Linux takes an IPv4 source in IPv4's form on any socket. That form is small enough to spare the kernel an
  /// allocation for each datagram.
#ifdef __linux__
  static constexpr bool takes_either_form = true;
#else
  static constexpr bool takes_either_form = false;
#endif

  template <class Value>
  static Value value_of(cmsghdr* item) {
    Value value{};
    std::memcpy(&value, CMSG_DATA(item), sizeof value);
    return value;
  }

  void describe(msghdr& header, ByteView bytes) {
    data_ = {const_cast<std::uint8_t*>(bytes.data()), bytes.size()};
    header = {};
    header.msg_name = peer_.data();
    header.msg_namelen = static_cast<socklen_t>(peer_.size());
    header.msg_iov = &data_;
    header.msg_iovlen = 1;
    header.msg_control = control_.data();
  }

  asio::ip::udp::endpoint peer_;
  iovec data_{};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(in6_pktinfo)) + CMSG_SPACE(sizeof(timespec))> control_{};
};

}  // namespace flockwire::io

#endif
