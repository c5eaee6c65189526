#include "io/asio_context.hpp"
#include "io/socket_backend.hpp"

#ifdef __linux__

#include <netinet/udp.h>
#include <sys/socket.h>

#include <cerrno>
#include <cstring>
#include <utility>

namespace flockwire::io {
namespace {

/// Moves a whole batch with one call of recvmmsg or sendmmsg, and a whole run as one datagram with UDP_SEGMENT.
class LinuxBackend final : public SocketBackend {
 public:
  LinuxBackend(asio::ip::udp::socket& socket, const UdpOptions& options)
      : descriptor_(socket.native_handle()),
        ipv6_(socket.local_endpoint().address().is_v6()),
        slot_size_(options.max_datagram + 1),
        // Left uninitialised, so that a quiet socket never touches most of it.
        storage_(new std::uint8_t[batch_size * slot_size_]) {
    const int no_default_size = 0;
    offload_ = options.segmentation_offload && set_option(SOL_UDP, UDP_SEGMENT, no_default_size);
    // Datagrams that may never be fragmented need no IP id, and choosing one is 4% of the cost of sending.
    forbids_fragments_ = offload_ && set_option(IPPROTO_IP, IP_MTU_DISCOVER, IP_PMTUDISC_DO);
    if (options.buffer_bytes > 0) {
      // With the privilege for it, go past the system's usual limit.
      set_option(SOL_SOCKET, SO_RCVBUFFORCE, options.buffer_bytes);
      set_option(SOL_SOCKET, SO_SNDBUFFORCE, options.buffer_bytes);
    }
    // By default Linux delivers every group that any socket on this machine has joined, on any interface.
    set_option(IPPROTO_IP, IP_MULTICAST_ALL, 0);
    if (ipv6_) set_option(IPPROTO_IPV6, IPV6_MULTICAST_ALL, 0);
  }

  std::span<const Received> receive() override {
    for (std::size_t i = 0; i < slots_to_prepare_; ++i) {
      inbound_[i].describe(inbound_headers_[i], &storage_[i * slot_size_], slot_size_);
      inbound_headers_[i].msg_hdr.msg_namelen = static_cast<socklen_t>(inbound_[i].peer.capacity());
    }
    const int result = recvmmsg(descriptor_, inbound_headers_.data(), batch_size, MSG_DONTWAIT, nullptr);
    const auto count = slots_to_prepare_ = static_cast<std::size_t>(std::max(result, 0));
    for (std::size_t i = 0; i < count; ++i) {
      const asio::ip::udp::endpoint& from = inbound_[i].peer;
      received_[i] = {{from_asio(from.address()), from.port()},
                      {&storage_[i * slot_size_], inbound_headers_[i].msg_len}};
    }
    return std::span(received_).first(count);
  }

  std::size_t send(std::span<const SendRun> runs) override {
    if (outbound_.size() < runs.size()) {
      outbound_.resize(runs.size());
      outbound_headers_.resize(runs.size());
    }
    for (std::size_t i = 0; i < runs.size(); ++i) prepare(runs[i], outbound_[i], outbound_headers_[i]);
    std::size_t refused = 0;
    for (std::size_t next = 0; next < runs.size();) {
      const int sent =
          sendmmsg(descriptor_, &outbound_headers_[next], static_cast<unsigned>(runs.size() - next), MSG_DONTWAIT);
      if (sent > 0) {
        next += static_cast<std::size_t>(sent);
      } else if (errno == EMSGSIZE && std::exchange(forbids_fragments_, false)) {
        set_option(IPPROTO_IP, IP_MTU_DISCOVER, IP_PMTUDISC_WANT);
      } else if (errno != EINTR) {
        refused += retry_without_offload(runs[next++], errno);
      }
    }
    return refused;
  }

  bool offloads_segments() const override { return offload_; }

 private:
  static constexpr std::size_t batch_size = 64;

  struct Slot {
    asio::ip::udp::endpoint peer;
    iovec data{};
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(std::uint16_t))> control{};

    void describe(mmsghdr& header, const std::uint8_t* bytes, std::size_t size) {
      data = {const_cast<std::uint8_t*>(bytes), size};
      header = {};
      header.msg_hdr.msg_name = peer.data();
      header.msg_hdr.msg_namelen = static_cast<socklen_t>(peer.size());
      header.msg_hdr.msg_iov = &data;
      header.msg_hdr.msg_iovlen = 1;
    }
  };

  bool set_option(int level, int name, int value) const {
    return setsockopt(descriptor_, level, name, &value, sizeof value) == 0;
  }

  void prepare(const SendRun& run, Slot& slot, mmsghdr& header) const {
    slot.peer = {to_asio(run.to.address, ipv6_), run.to.port};
    slot.describe(header, run.bytes.data(), run.bytes.size());
    if (run.segments == 1) return;
    header.msg_hdr.msg_control = slot.control.data();
    header.msg_hdr.msg_controllen = slot.control.size();
    const auto size = static_cast<std::uint16_t>(run.segment_size);
    cmsghdr* control = CMSG_FIRSTHDR(&header.msg_hdr);
    control->cmsg_level = SOL_UDP;
    control->cmsg_type = UDP_SEGMENT;
    control->cmsg_len = CMSG_LEN(sizeof size);
    std::memcpy(CMSG_DATA(control), &size, sizeof size);
  }

  std::size_t retry_without_offload(const SendRun& run, int error) {
    if (run.segments == 1 || error == EAGAIN) return run.segments;
    // EIO means the network card cannot do it. Other errors, such as a small path MTU, concern one receiver.
    if (error == EIO) offload_ = false;
    const asio::ip::udp::endpoint to(to_asio(run.to.address, ipv6_), run.to.port);
    std::size_t refused = 0;
    for (std::size_t i = 0; i < run.segments; ++i) {
      const ByteView bytes = run.segment(i);
      if (sendto(descriptor_, bytes.data(), bytes.size(), MSG_DONTWAIT, to.data(), static_cast<socklen_t>(to.size())) <
          0)
        ++refused;
    }
    return refused;
  }

  int descriptor_;
  bool ipv6_;
  bool offload_ = false;
  bool forbids_fragments_ = false;
  std::size_t slot_size_;
  std::unique_ptr<std::uint8_t[]> storage_;
  std::size_t slots_to_prepare_ = batch_size;
  std::array<Slot, batch_size> inbound_{};
  std::array<mmsghdr, batch_size> inbound_headers_{};
  std::array<Received, batch_size> received_{};
  std::vector<Slot> outbound_;
  std::vector<mmsghdr> outbound_headers_;
};

}  // namespace

std::unique_ptr<SocketBackend> make_linux_backend(asio::ip::udp::socket& socket, const UdpOptions& options) {
  return std::make_unique<LinuxBackend>(socket, options);
}

}  // namespace flockwire::io

#else

std::unique_ptr<flockwire::io::SocketBackend> flockwire::io::make_linux_backend(asio::ip::udp::socket& /*socket*/,
                                                                                const UdpOptions& /*options*/) {
  return nullptr;
}

#endif
