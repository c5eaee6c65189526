#include "base/core/random.hpp"
#include "protocols/flightgear/gateway/airfield.hpp"

namespace flockwire::server::fg {
namespace {

/// Feeds an Outbox as a crowd of 100 does, and checks what comes out.
class Batching : public testing::Test, public DatagramSink {
 protected:
  static constexpr world::Slot receivers = 100;

  void run(int messages, Duration gap, bool may_pad = true) {
    for (world::Slot slot = 0; slot < receivers; ++slot)
      outbox.set_receiver(slot, host(1, static_cast<std::uint16_t>(slot)));
    for (int i = 0; i < messages; ++i) {
      flightgear::Packet packet = Flyer{"A"}.message(now);
      packet.resize(400 + random.below(501));
      outbox.stage(packet, may_pad, {}, now, *this);
      for (world::Slot slot = 0; slot < receivers; ++slot) outbox.deliver(slot, *this);
      serve_until(now + gap);
    }
    serve_until(now + 1s);
  }

  void serve_until(Time end) {
    while (outbox.next_deadline() <= end) {
      now = std::max(now, outbox.next_deadline());
      outbox.send_due(now, *this);
    }
    now = end;
  }

  /// Counts runs by the kernel's rule: one receiver and one size, but for a shorter last datagram.
  void send(const Endpoint& to, ByteView datagram) override {
    const auto message = flightgear::MessageView::parse(datagram);
    ASSERT_TRUE(message);
    longest_wait = std::max(longest_wait, now - Time{from_seconds(message->motion().time_s)});
    const bool joins = to == run_to && datagram.size() <= run_size;
    runs += joins ? 0 : 1;
    run_size = !joins || datagram.size() == run_size ? datagram.size() : 0;
    run_to = to;
  }

  double padding_share() const {
    return static_cast<double>(outbox.counters().padding_bytes) / static_cast<double>(outbox.counters().bytes);
  }

  Outbox outbox;
  Random random{1};
  Time now{1s};
  Duration longest_wait{};
  std::size_t runs = 0;
  std::size_t run_size = 0;
  Endpoint run_to;
};

TEST_F(Batching, NeverHoldsOrPadsWhenQuiet) {
  run(100, 4ms);
  EXPECT_EQ(outbox.counters().datagrams, 100 * receivers);
  EXPECT_EQ(longest_wait, 0s);
  EXPECT_EQ(padding_share(), 0);
}

TEST_F(Batching, GathersAndPadsWithinBoundsUnderLoad) {
  run(1500, 250us);
  EXPECT_EQ(outbox.counters().datagrams, 1500 * receivers);
  EXPECT_LE(longest_wait, 4ms);
  EXPECT_LT(runs, 1500 * receivers / 3);
  EXPECT_GT(padding_share(), 0.01);
  EXPECT_LE(padding_share(), Outbox::max_padding_share);
}

TEST_F(Batching, PaddingCanBeRefusedByOperatorOrMessage) {
  run(400, 250us, false);
  outbox.configure({.padding = false});
  run(400, 250us);
  EXPECT_GT(longest_wait, 0s);
  EXPECT_EQ(padding_share(), 0);
}

TEST(Outbox, LosesNothingWhenItsStoreOrAMailboxOverflows) {
  struct Inboxes final : DatagramSink {
    void send(const Endpoint& to, ByteView datagram) override {
      got[to.port].push_back(flightgear::MessageView::parse(datagram)->motion().time_s);
    }
    std::map<std::uint16_t, std::vector<double>> got;
  } inboxes;
  decltype(inboxes.got) expected;
  Outbox outbox;
  for (int i = 0; i < 6000; ++i) {
    outbox.stage(Flyer{.callsign = "A", .clock_offset_s = 1.0 * i}.message({}), true, {}, {}, inboxes);
    for (const int number : {0, 1 + i / 40 + i % 3}) {
      const auto port = static_cast<std::uint16_t>(number);
      outbox.set_receiver(port, host(1, port));
      outbox.deliver(port, inboxes);
      expected[port].push_back(i);
    }
  }
  while (outbox.next_deadline() != never) outbox.send_due({}, inboxes);
  EXPECT_EQ(inboxes.got, expected);
}

}  // namespace
}  // namespace flockwire::server::fg
