#include "transport.hpp"

#include <enet/enet.h>

#include <stdexcept>

namespace flockwire::bench {
namespace {

/// As large as our own datagrams. ENet's default is 1400.
constexpr enet_uint32 datagram_bytes = 1464;

ENetAddress enet_loopback(std::uint16_t port) {
  ENetAddress address{.port = port};
  enet_address_set_host_ip(&address, "127.0.0.1");
  return address;
}

class EnetTransport final : public Transport {
 public:
  EnetTransport() {
    const ENetAddress any_port = enet_loopback(0);
    if (enet_initialize() == 0) host_.reset(enet_host_create(&any_port, 1, 1, 0, 0));
    if (!host_) throw std::runtime_error("ENet cannot start");
    host_->mtu = datagram_bytes;
  }

  std::uint16_t port() const override { return host_->address.port; }
  void connect(std::uint16_t server_port) override {
    const ENetAddress server = enet_loopback(server_port);
    enet_host_connect(host_.get(), &server, 1, 0);
  }
  void send(ByteView message) override {
    ENetPacket* packet = enet_packet_create(message.data(), message.size(), ENET_PACKET_FLAG_RELIABLE);
    if (enet_peer_send(other_, 0, packet) != 0) enet_packet_destroy(packet);
  }
  void flush() override { enet_host_flush(host_.get()); }

  void poll(Duration wait) override {
    // The wait inside enet_host_service() sleeps on through acknowledgements. This one ends at any datagram, as ours
    // does.
    const auto wait_ms = static_cast<enet_uint32>(wait / std::chrono::milliseconds{1});
    if (wait_ms != 0) {
      flush();
      enet_uint32 condition = ENET_SOCKET_WAIT_RECEIVE;
      enet_socket_wait(host_->socket, &condition, wait_ms);
    }
    for (ENetEvent event; enet_host_service(host_.get(), &event, 0) > 0;) {
      if (event.type == ENET_EVENT_TYPE_CONNECT) {
        other_ = event.peer;
        // With no deceleration, a varying round trip never narrows the window.
        enet_peer_throttle_configure(other_, ENET_PEER_PACKET_THROTTLE_INTERVAL, ENET_PEER_PACKET_THROTTLE_SCALE, 0);
        connected = true;
      } else if (event.type == ENET_EVENT_TYPE_RECEIVE) {
        on_message({event.packet->data, event.packet->dataLength});
        enet_packet_destroy(event.packet);
      }
    }
  }

 private:
  std::unique_ptr<ENetHost, void (*)(ENetHost*)> host_{nullptr, enet_host_destroy};
  ENetPeer* other_ = nullptr;
};

}  // namespace

std::unique_ptr<Transport> open_enet() {
  return std::make_unique<EnetTransport>();
}

}  // namespace flockwire::bench
