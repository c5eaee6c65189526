// A run of datagrams, each after a byte of pause, a byte of source and two of length, for a receiver and a bridge.

#include "protocols/xpmp2/gateway/bridge.hpp"

#include <flockwire/wire/bytes.hpp>

#include <cstdlib>

namespace {

using namespace flockwire;

void require(bool condition) {
  if (!condition) std::abort();
}

struct CheckedSink final : DatagramSink {
  void send(const Endpoint& /*to*/, ByteView datagram) override { require(xpmp2::decode(datagram, message).ok()); }
  xpmp2::Message message;
};

void check_round_trip(ByteView datagram) {
  xpmp2::Message message;
  if (!xpmp2::decode(datagram, message)) return;
  Bytes once;
  Bytes twice;
  xpmp2::encode(message, once);
  require(xpmp2::decode(once, message).ok());
  xpmp2::encode(message, twice);
  require(once == twice);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const xpmp2::BridgeOptions options;
  world::World world;
  xpmp2::Bridge bridge(world, options);
  xpmp2::Receiver receiver({.max_senders = 3, .max_aircraft = 8});
  receiver.on_update([](const xpmp2::RemoteAircraft& aircraft) { require(geo::is_finite(aircraft.sample.state)); });
  CheckedSink out;
  Time now;
  wire::ByteReader script({data, size});
  while (script.remaining() > 4) {
    const int pause = script.u8();
    now += std::chrono::microseconds{pause * pause * pause * 3};
    const Endpoint from{Address::v4({192, 0, 2, script.u8()}), 1};
    const std::size_t length = script.le<std::uint16_t>();
    const ByteView datagram = script.bytes(std::min(length, script.remaining()));
    check_round_trip(datagram);
    for (Node* node : std::initializer_list<Node*>{&receiver, &bridge}) {
      node->receive(from, datagram, now, out);
      node->advance(now, out);
    }
    receiver.show(now, [](const xpmp2::ShownAircraft& shown) { require(geo::is_finite(shown.motion.state)); });
    require(receiver.tcas({}).size() <= 8);
    for (const auto& entry : world.entities()) require(entry.second.identity.name.size() - 1 < 7);
  }
  return 0;
}
