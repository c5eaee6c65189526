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

void claim_anything(flightgear::Motion& motion, FuzzedDataProvider& input) {
  const auto time = [&input] { return std::chrono::microseconds{100} * input.ConsumeIntegral<std::uint16_t>(); };
  flightgear::LinkClaim claim{time(), time(), {{flightgear::peer_tag("A", motion), time()}}};
  if (input.ConsumeBool()) claim.clock = {{time(), time()}};
  flightgear::write_claim(claim, motion);
}

void converse(FuzzedDataProvider input) {
  const std::array<Endpoint, 2> senders{{{Address::loopback(), 5000}, {Address::loopback(), 5010}}};
  const auto probe = [&input](const Endpoint& /*socket*/) { return std::optional(input.ConsumeBool()); };
  Proxy proxy(senders[0], {.present = input.ConsumeBool() ? Present::everyone : Present::nobody}, probe);
  proxy.on_delay_record = [](const flightgear::DelayRecord& record, Time /*now*/) {
    if (!flightgear::decode_delay_record(encode_delay_record(record))) std::abort();
  };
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
    if (who == 0) claim_anything(motion, input);
    flightgear::Packet packet({.callsign = "A"}, "", motion);
    for (flightgear::PropertyId id = 100; id < 108; ++id) {
      packet.append({id, flightgear::Form::short_form, input.ConsumeIntegral<std::int8_t>() / 128.0});
    }
    if (input.ConsumeBool()) packet.append(input.ConsumeBytes<std::uint8_t>(8));
    proxy.receive(senders.at(who), packet.bytes(), now, out);
  }
}

/// A time server that echoes the question, and says anything else.
void ask_the_time(FuzzedDataProvider input) {
  struct : DatagramSink {
    void send(const Endpoint& /*to*/, ByteView datagram) override { question.assign(datagram.begin(), datagram.end()); }
    Bytes question;
  } server;
  NtpClient client({Endpoint{}}, 1);
  for (Time now{std::chrono::years{57}}; input.remaining_bytes() > 0 && client.next_deadline() != never;) {
    now = std::max(now, client.next_deadline());
    client.advance(now, server);
    Bytes answer = input.ConsumeBytes<std::uint8_t>(server.question.size());
    if (answer.size() == server.question.size()) std::copy_n(&server.question[40], 8, &answer[24]);
    client.receive({}, answer, now += std::chrono::milliseconds{input.ConsumeIntegral<std::uint8_t>()}, server);
    if (const auto utc = client.utc(now); utc && utc->uncertainty < Duration{}) std::abort();
  }
}

}  // namespace
}  // namespace flockwire::proxy

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  flockwire::proxy::converse(FuzzedDataProvider(data, size));
  flockwire::proxy::ask_the_time(FuzzedDataProvider(data, size));
  (void)flockwire::flightgear::decode_delay_record({data, size});
  return 0;
}
