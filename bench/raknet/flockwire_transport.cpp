#include <flockwire/io/node_runner.hpp>
#include <flockwire/raknet/peer.hpp>

#include "io/asio_context.hpp"
#include "transport.hpp"

namespace flockwire::bench {
namespace {

class FlockwireTransport final : public Transport {
 public:
  explicit FlockwireTransport(bool offload)
      : socket_(*io::UdpSocket::open(loop_, {.bind = {Address::loopback(), 0}, .segmentation_offload = offload})) {
    peer_.on_connect([this](const raknet::ConnectionInfo& info) {
      other_ = info.id;
      connected = true;
    });
    peer_.on_other([this](const raknet::Envelope& envelope) {
      const ByteView bytes = envelope.message.data.bytes;
      if (!envelope.message.timestamp) return on_message(bytes);
      on_timestamp(envelope.message.timestamp->time_since_epoch() -
                   Duration{wire::load<std::int64_t, std::endian::big>(&bytes[1])});
    });
  }

  std::uint16_t port() const override { return socket_->local().port; }
  void connect(std::uint16_t server_port) override {
    if (!peer_.connect({Address::loopback(), server_port})) throw std::runtime_error("flockwire cannot connect");
  }
  void send(ByteView message) override { send({message}, {}); }
  void send_timestamp() override {
    const Time now = io::now();
    std::array<std::uint8_t, 9> message{raknet::UserId::first};
    wire::store<std::int64_t, std::endian::big>(&message[1], now.time_since_epoch().count());
    send({ByteView(message), now}, {.reliability = raknet::Reliability::unreliable});
  }
  void flush() override { runner_.advance_now(); }

  void poll(Duration wait) override {
    const Time now = io::now();
    if (peer_.next_deadline() <= now) runner_.advance_now();
    if (wait > Duration{}) {
      loop_.context().asio.run_one_for(wait);
    } else {
      loop_.run(now);
    }
  }

 private:
  void send(const raknet::RawMessage& message, const raknet::SendOptions& options) {
    const auto sent = peer_.send(other_, message, options);
    if (!sent) throw std::runtime_error(std::string(to_string(sent.error())));
  }

  io::EventLoop loop_;
  std::unique_ptr<io::UdpSocket> socket_;
  raknet::Peer peer_{{.max_clients = 1}};
  io::NodeRunner runner_{loop_, *socket_, peer_};
  raknet::ConnectionId other_{};
};

}  // namespace

std::unique_ptr<Transport> open_flockwire() {
  return std::make_unique<FlockwireTransport>(false);
}

std::unique_ptr<Transport> open_offloading_flockwire() {
  return std::make_unique<FlockwireTransport>(true);
}

}  // namespace flockwire::bench
