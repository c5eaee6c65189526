#include "io/asio_context.hpp"
#include "io/posix_datagram.hpp"
#include "io/socket_backend.hpp"

#ifdef __linux__

#include <linux/sock_diag.h>
#include <netinet/udp.h>
#include <sys/socket.h>

#include <cerrno>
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
    PosixDatagram::ask_for_called_address(socket);
    const int no_default_size = 0;
    offload_ = options.segmentation_offload && set_option(SOL_UDP, UDP_SEGMENT, no_default_size);
    // Datagrams that may never be fragmented need no IP id, and choosing one is 4% of the cost of sending.
    forbids_fragments_ = offload_ && set_option(IPPROTO_IP, IP_MTU_DISCOVER, IP_PMTUDISC_DO);
    if (options.buffer_bytes > 0) {
      // With the privilege for it, go past the system's usual limit.
      set_option(SOL_SOCKET, SO_RCVBUFFORCE, options.buffer_bytes);
      set_option(SOL_SOCKET, SO_SNDBUFFORCE, options.buffer_bytes);
    }
    times_arrivals_ = options.times_arrivals && set_option(SOL_SOCKET, SO_TIMESTAMPNS, 1);
    // By default Linux delivers every group that any socket on this machine has joined, on any interface.
    set_option(IPPROTO_IP, IP_MULTICAST_ALL, 0);
    if (ipv6_) set_option(IPPROTO_IPV6, IPV6_MULTICAST_ALL, 0);
  }

  std::span<const Received> receive() override {
    for (std::size_t i = 0; i < slots_to_prepare_; ++i) {
      inbound_[i].prepare_to_receive(inbound_headers_[i].msg_hdr, {&storage_[i * slot_size_], slot_size_});
    }
    const int result = recvmmsg(descriptor_, inbound_headers_.data(), batch_size, MSG_DONTWAIT, nullptr);
    const auto count = slots_to_prepare_ = static_cast<std::size_t>(std::max(result, 0));
    for (std::size_t i = 0; i < count; ++i) {
      received_[i] = {inbound_[i].peer(), {&storage_[i * slot_size_], inbound_headers_[i].msg_len}};
    }
    return std::span(received_).first(count);
  }

  Address called_address(std::size_t index) override {
    return PosixDatagram::called_address(inbound_headers_[index].msg_hdr);
  }

  Duration input_wait() override {
    const auto arrival = times_arrivals_ ? PosixDatagram::unix_arrival(inbound_headers_[0].msg_hdr) : std::nullopt;
    // The time of day can be set back.
    return arrival ? std::max(unix_time() - *arrival, Duration{}) : Duration{};
  }

  std::uint64_t receive_drops() const override {
    std::array<std::uint32_t, SK_MEMINFO_VARS> memory{};
    socklen_t size = sizeof memory;
    return getsockopt(descriptor_, SOL_SOCKET, SO_MEMINFO, memory.data(), &size) == 0 ? memory[SK_MEMINFO_DROPS] : 0;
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
        refused += retry_one_by_one(runs[next++], errno);
      }
    }
    return refused;
  }

  bool offloads_segments() const override { return offload_; }

 private:
  static constexpr std::size_t batch_size = 64;

  bool set_option(int level, int name, int value) const {
    return setsockopt(descriptor_, level, name, &value, sizeof value) == 0;
  }

  void prepare(const SendRun& run, PosixDatagram& datagram, mmsghdr& header) const {
    datagram.prepare_to_send(header.msg_hdr, run.from, run.to, run.bytes, ipv6_);
    if (run.segments > 1)
      datagram.add_control(header.msg_hdr, SOL_UDP, UDP_SEGMENT, static_cast<std::uint16_t>(run.segment_size));
  }

  std::size_t retry_one_by_one(const SendRun& run, int error) {
    if (error == EAGAIN || (run.segments == 1 && run.from == Address{})) return run.segments;
    // EIO means the network card cannot offload. Other errors, such as a small path MTU, concern one receiver.
    if (error == EIO) offload_ = false;
    std::size_t refused = 0;
    for (std::size_t i = 0; i < run.segments; ++i) {
      if (!PosixDatagram::send(descriptor_, run.from, run.to, run.segment(i), ipv6_)) ++refused;
    }
    return refused;
  }

  int descriptor_;
  bool ipv6_;
  bool offload_ = false;
  bool times_arrivals_ = false;
  bool forbids_fragments_ = false;
  std::size_t slot_size_;
  std::unique_ptr<std::uint8_t[]> storage_;
  std::size_t slots_to_prepare_ = batch_size;
  std::array<PosixDatagram, batch_size> inbound_{};
  std::array<mmsghdr, batch_size> inbound_headers_{};
  std::array<Received, batch_size> received_{};
  std::vector<PosixDatagram> outbound_;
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
