// A server and a simulator that send well-formed messages with any numbers in them. The proxy, its clock estimators
// and its trackers must keep their deadlines and send only what FlightGear accepts.

#include "tools/proxy/proxy.hpp"

#include <fuzzer/FuzzedDataProvider.h>

namespace flockwire::proxy {
namespace {

struct StrictReceiver final : DatagramSink {
  void send(const Endpoint& /*to*/, ByteView datagram) override {
    if (!flightgear::MessageView::parse(datagram)) std::abort();
  }
};

/// Mostly a small change to the value before, since wholly random ones never look like motion.
void vary(double& value, double scale, FuzzedDataProvider& input) {
  const auto choice = input.ConsumeIntegral<std::int8_t>();
  value = choice == -128 ? input.ConsumeFloatingPoint<double>() : (choice == -127 ? 0 : value + choice * scale);
}

void converse(FuzzedDataProvider input) {
  const std::array<Endpoint, 2> senders{{{Address::loopback(), 5000}, {Address::loopback(), 5010}}};
  Proxy proxy(senders[0], {.present = input.ConsumeBool() ? Present::everyone : Present::nobody});
  StrictReceiver out;
  std::array<flightgear::Motion, 2> motions{};
  for (Time now{std::chrono::years{57}}; input.remaining_bytes() > 0;) {
    const Time next = now + std::chrono::milliseconds{input.ConsumeIntegral<std::uint8_t>()};
    for (; proxy.next_deadline() <= next; proxy.advance(now, out)) now = std::max(now, proxy.next_deadline());
    now = next;
    const std::size_t who = input.ConsumeBool() ? 1 : 0;
    flightgear::Motion& motion = motions.at(who);
    vary(motion.time_s, 0.002, input);
    for (Vec3* field : {&motion.ecef_m, &motion.orientation_rad, &motion.velocity_body_mps, &motion.rate_body_radps,
                        &motion.acceleration_body_mps2}) {
      vary((*field)[input.ConsumeIntegralInRange(0, 2)], 0.2, input);
    }
    proxy.receive(senders.at(who), flightgear::Packet({.callsign = "A"}, "", motion).bytes(), now, out);
  }
}

}  // namespace
}  // namespace flockwire::proxy

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  flockwire::proxy::converse(FuzzedDataProvider(data, size));
  return 0;
}
