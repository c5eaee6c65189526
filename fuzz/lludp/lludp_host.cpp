// A script of datagrams, calls and pauses for a host that is both client and server, and for a scene.
// Each step is a control byte, a length byte and that many bytes of datagram.

#include <flockwire/lludp/host.hpp>
#include <flockwire/lludp/scene.hpp>
#include <flockwire/wire/bytes.hpp>
#include <lludp_builtin.hpp>

#include <cstdlib>
#include <set>

namespace {

using namespace flockwire;
using namespace flockwire::lludp;

struct Checker final : DatagramSink, SceneListener {
  void send(const Endpoint& /*to*/, ByteView datagram) override {
    if (datagram.size() > max_send_bytes || !packets.read(datagram)) std::abort();
  }
  void update(const SceneObject& object) override {
    if (!geo::is_finite(object.sample.state)) std::abort();
    shown.insert(object.local_id);
  }
  void remove(std::uint32_t local_id) override {
    if (shown.erase(local_id) != 1) std::abort();
  }

  PacketReader packets;
  std::set<std::uint32_t> shown;
};

void run_until(Host& host, Time& now, Time end, DatagramSink& out) {
  for (int steps_at_one_instant = 0; host.next_deadline() <= end;) {
    steps_at_one_instant = host.next_deadline() <= now ? steps_at_one_instant + 1 : 0;
    if (steps_at_one_instant > 10) std::abort();
    now = std::max(now, host.next_deadline());
    host.advance(now, out);
  }
  now = end;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::unique_ptr<Host> host;
  int unsettled = 0;
  const auto chat = [&](const Endpoint& to) {
    unsettled += host->send(to, builtin::ChatFromViewer{}, Delivery::reliable) ? 1 : 0;
  };
  HostEvents events;
  events.admit = [](const Endpoint&, const Credentials& who) { return static_cast<Admission>(who.circuit_code % 3); };
  events.message = [&](const Incoming& incoming) { chat(incoming.from); };
  events.settled = [&](const Endpoint&, MessageId, bool) { --unsettled; };
  events.closed = [&](const Endpoint& peer, CloseReason) { chat(peer); };
  host = *Host::create(builtin_template(), {.region = Region{}, .max_queued_messages = 8}, events);

  Checker checker;
  Scene scene;
  PacketReader packets;
  Time now{};
  for (wire::ByteReader script({data, size}); script.remaining() > 0;) {
    const std::uint8_t control = script.u8();
    const ByteView datagram = script.bytes(script.u8());
    const Endpoint peer{Address::loopback(), static_cast<std::uint16_t>(control & 1)};
    const int call = control >> 1 & 7;
    if (call == 1) std::ignore = host->connect(peer, {1}, now);
    if (call == 2) chat(peer);
    if (call == 3) host->close(peer);
    if (call == 4) host->log_out(peer);
    host->receive(peer, datagram, now, checker);
    if (const auto packet = packets.read(datagram)) scene.receive(*packet, now, checker);
    run_until(*host, now, now + std::chrono::milliseconds{1 << (control >> 4)}, checker);
  }
  run_until(*host, now, now + std::chrono::minutes{2}, checker);
  if (unsettled != 0 || host->next_deadline() != never) std::abort();
  return 0;
}
