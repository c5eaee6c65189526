#include <flockwire/wire/bytes.hpp>

#include "transport.hpp"

#include <GetTime.h>
#include <MessageIdentifiers.h>
#include <RakPeerInterface.h>

#include <thread>

namespace flockwire::bench {
namespace {

class StockTransport final : public Transport {
 public:
  StockTransport() {
    RakNet::SocketDescriptor socket(0, "127.0.0.1");
    if (peer_->Startup(1, &socket, 1) != RakNet::RAKNET_STARTED) throw std::runtime_error("RakNet cannot start");
    peer_->SetMaximumIncomingConnections(1);
  }

  std::uint16_t port() const override { return peer_->GetMyBoundAddress().GetPort(); }
  void connect(std::uint16_t server_port) override { peer_->Connect("127.0.0.1", server_port, nullptr, 0); }
  void send(ByteView message) override { send(message, RELIABLE_ORDERED); }
  void send_timestamp() override {
    std::array<std::uint8_t, 18> message{};
    wire::ByteWriter out(message);
    const RakNet::Time now = RakNet::GetTime();
    out.u8(ID_TIMESTAMP);
    out.be(now);
    out.u8(ID_USER_PACKET_ENUM);
    out.be(now);
    send(message, UNRELIABLE);
  }
  /// Immediate priority has already woken its thread.
  void flush() override {}

  void poll(Duration wait) override {
    RakNet::Packet* packet = peer_->Receive();
    if (packet == nullptr && wait > Duration{}) std::this_thread::sleep_for(wait);
    for (; packet != nullptr; packet = peer_->Receive()) {
      const ByteView bytes(packet->data, packet->length);
      if (bytes[0] == ID_CONNECTION_REQUEST_ACCEPTED || bytes[0] == ID_NEW_INCOMING_CONNECTION) {
        other_ = packet->systemAddress;
        connected = true;
      } else if (bytes[0] == ID_TIMESTAMP) {
        const auto at = [&](std::size_t offset) { return wire::load<std::int64_t, std::endian::big>(&bytes[offset]); };
        on_timestamp(std::chrono::milliseconds{at(1) - at(10)});
      } else if (bytes[0] == ID_USER_PACKET_ENUM) {
        on_message(bytes);
      }
      peer_->DeallocatePacket(packet);
    }
  }

 private:
  void send(ByteView message, PacketReliability mode) {
    peer_->Send(text_of(message).data(), static_cast<int>(message.size()), IMMEDIATE_PRIORITY, mode, 0, other_, false);
  }

  std::unique_ptr<RakNet::RakPeerInterface, void (*)(RakNet::RakPeerInterface*)> peer_{
      RakNet::RakPeerInterface::GetInstance(), RakNet::RakPeerInterface::DestroyInstance};
  RakNet::SystemAddress other_;
};

}  // namespace

std::unique_ptr<Transport> open_stock_raknet() {
  return std::make_unique<StockTransport>();
}

}  // namespace flockwire::bench
