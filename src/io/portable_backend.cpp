#include "io/asio_context.hpp"
#include "io/socket_backend.hpp"

namespace flockwire::io {
namespace {

/// Makes one system call for each datagram, which works everywhere.
class PortableBackend final : public SocketBackend {
 public:
  PortableBackend(asio::ip::udp::socket& socket, std::size_t max_datagram)
      : socket_(socket),
        ipv6_(socket.local_endpoint().address().is_v6()),
        slot_size_(max_datagram + 1),
        storage_(batch_size * slot_size_) {}

  std::span<const Received> receive() override {
    std::size_t count = 0;
    for (std::size_t attempt = 0; attempt < batch_size; ++attempt) {
      std::uint8_t* slot = &storage_[count * slot_size_];
      asio::ip::udp::endpoint from;
      asio::error_code error;
      std::size_t size = socket_.receive_from(asio::buffer(slot, slot_size_), from, 0, error);
      if (error == asio::error::would_block) break;
      // Windows reports a cut datagram as an error, and also an ICMP reply to an earlier send.
      if (error == asio::error::message_size) {
        size = slot_size_;
      } else if (error) {
        continue;
      }
      received_[count++] = {{from_asio(from.address()), from.port()}, {slot, size}};
    }
    return std::span(received_).first(count);
  }

  std::size_t send(std::span<const SendRun> runs) override {
    std::size_t refused = 0;
    for (const SendRun& run : runs) {
      for (std::size_t i = 0; i < run.segments; ++i) {
        const ByteView bytes = run.segment(i);
        asio::error_code error;
        socket_.send_to(asio::buffer(bytes.data(), bytes.size()), {to_asio(run.to.address, ipv6_), run.to.port}, 0,
                        error);
        if (error) ++refused;
      }
    }
    return refused;
  }

  bool offloads_segments() const override { return false; }

 private:
  static constexpr std::size_t batch_size = 16;

  asio::ip::udp::socket& socket_;
  bool ipv6_;
  std::size_t slot_size_;
  Bytes storage_;
  std::array<Received, batch_size> received_{};
};

}  // namespace

std::unique_ptr<SocketBackend> make_portable_backend(asio::ip::udp::socket& socket, const UdpOptions& options) {
  return std::make_unique<PortableBackend>(socket, options.max_datagram);
}

}  // namespace flockwire::io
