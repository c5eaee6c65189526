// The input is a script for the link between two real peers, so that damaged datagrams meet every state of both.

#include <flockwire/raknet/peer.hpp>

#include <cstdlib>
#include <deque>

namespace {

using namespace flockwire;
using namespace flockwire::raknet;

constexpr std::size_t max_held = 20'000;

struct End final : DatagramSink {
  explicit End(std::uint8_t host)
      : at{Address::v4({192, 0, 2, host}), 60000},
        peer({.max_clients = 2,
              .cookies = CookiePolicy::never,
              .max_mtu = 600,
              .fragment_pacing = host == 1 ? FragmentPacing::one_at_a_time : FragmentPacing::pipelined,
              .max_message_bytes = 5000,
              .max_queued_bytes = 30'000,
              .max_held_bytes = max_held}) {
    peer.on_connect([this](const ConnectionInfo& /*info*/) { ++open; });
    peer.on_disconnect([this](const ConnectionInfo& /*info*/, DisconnectReason /*reason*/) { --open; });
    peer.on_other([this](const Envelope& envelope) {
      if (open != 1) std::abort();
      if (envelope.channel == 1) static_cast<void>(peer.send(envelope.from, envelope.message, {.receipt = 1}));
      if (envelope.channel == 31) peer.disconnect(envelope.from);
    });
  }

  void send(const Endpoint& /*to*/, ByteView datagram) override {
    if (datagram.empty() || datagram.size() > 600) std::abort();
    if (outbox.size() < 64) outbox.emplace_back(datagram.begin(), datagram.end());
  }

  void advance(Time now) {
    for (int steps = 0; peer.next_deadline() <= now; ++steps) {
      if (steps > 100) std::abort();
      peer.advance(now, *this);
    }
    for (const ConnectionInfo& info : peer.connections()) {
      if (peer.stats(info.id).value().held_bytes > 2 * max_held) std::abort();
    }
  }

  Endpoint at;
  Peer peer;
  std::deque<Bytes> outbox;
  int open = 0;
};

void carry(End& from, End& to, Time now) {
  for (; !from.outbox.empty(); from.outbox.pop_front()) to.peer.receive(from.at, from.outbox.front(), now, to);
}

void play(std::uint8_t action, wire::ByteReader& script, End& from, End& to, Time& now) {
  const std::uint8_t value = script.u8();
  const Bytes message(1 + std::size_t{value} * 16, UserId::first);
  const SendOptions how{static_cast<Reliability>(value % 5), static_cast<std::uint8_t>(value / 8),
                        static_cast<Priority>(value % 4)};
  switch (action) {
    case 0:
      return to.peer.receive(from.at, script.bytes(value), now, to);
    case 1:
      return static_cast<void>(
          from.peer.broadcast(RawMessage{message, value % 2 == 0 ? std::optional(now) : std::nullopt}, how));
    case 2:
      return from.outbox.resize(std::min<std::size_t>(from.outbox.size(), value % 4));
    case 3:
      return std::reverse(from.outbox.begin(), from.outbox.end());
    case 4:
      if (!from.outbox.empty()) from.outbox.front()[value % from.outbox.front().size()] = script.u8();
      return;
    case 5:
      return value == 0 ? from.peer.disconnect_all() : static_cast<void>(from.peer.connect(to.at));
    default:
      now += std::chrono::milliseconds{value * value / 16};
      carry(from, to, now);
      to.advance(now);
      carry(to, from, now);
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::array<End, 2> ends{End(1), End(2)};
  Time now{};
  static_cast<void>(ends[0].peer.connect(ends[1].at));
  for (wire::ByteReader script(ByteView(data, size)); script.remaining() > 0;) {
    for (End& end : ends) end.advance(now);
    const std::uint8_t step = script.u8();
    play(step / 2 % 8, script, ends[step % 2], ends[1 - step % 2], now);
  }
  return 0;
}
