#include "base/core/random.hpp"
#include "protocols/raknet/clock_sync.hpp"
#include "protocols/raknet/session.hpp"

#include <set>

namespace flockwire::raknet {
namespace {

TEST(Delivery, KeepsOddBitsAtEverySizeAroundTheSplit) {
  Session session;
  ASSERT_TRUE(session.connect());
  std::vector<std::size_t> sizes_bits{13};
  for (std::size_t size = 1420; size < 1436; ++size) sizes_bits.insert(sizes_bits.end(), {8 * size, 16 * size - 3});
  const Bytes content = numbered(1, 3000);
  for (const std::size_t bits : sizes_bits) {
    for (const std::optional<Time> stamp : {std::optional<Time>{}, std::optional(Time{})}) {
      ASSERT_TRUE(session.client.peer.send(session.client.other.id, RawMessage{{content, bits}, stamp}));
    }
  }
  session.network.run_for(2s);
  ASSERT_EQ(session.server.heard.size(), 2 * sizes_bits.size());
  for (std::size_t i = 0; i < session.server.heard.size(); ++i) {
    const Party::Heard& heard = session.server.heard[i];
    EXPECT_EQ(heard.size_bits, sizes_bits[i / 2]);
    EXPECT_TRUE(std::equal(heard.bytes.begin(), heard.bytes.end(), content.begin()));
  }
}

TEST(Delivery, TheLargestMessageCrossesALossyLinkQuickly) {
  Session session({.link = {.delay = 25ms, .loss = 0.03, .rate_bytes_per_s = 2e6, .max_queue = 50ms}});
  ASSERT_TRUE(session.connect());
  const Bytes large = numbered(1, PeerOptions{}.max_message_bytes);
  session.client.send(large, {.reliability = Reliability::unreliable, .receipt = 1});
  ASSERT_TRUE(session.network.run_until([&] { return !session.client.receipts.empty(); }, 4s));
  EXPECT_TRUE(session.server.heard.at(0).bytes == large);
  EXPECT_EQ(session.server.heard.at(0).reliability, Reliability::reliable);
}

TEST(Delivery, PrioritiesShareANarrowLinkAndNoneStarves) {
  Session session({.link = {.delay = 10ms, .rate_bytes_per_s = 1e5}});
  ASSERT_TRUE(session.connect());
  for (std::uint8_t level = 4; level-- > 0;) {
    for (int i = 0; i < 1000; ++i)
      session.client.send(numbered(0, 200), {.channel = level, .priority = Priority{level}});
  }
  session.network.run_until([&] { return session.server.heard.size() >= 750; }, 10s);
  std::array<double, 4> counts{};
  for (const auto& heard : session.server.heard) ++counts.at(heard.channel);
  for (std::size_t level = 0; level < 4; ++level) EXPECT_NEAR(counts[level], 400 >> level, 10) << level;
}

TEST(Delivery, ReceiptsForUnreliableMessagesTellWhichArrived) {
  Session session;
  ASSERT_TRUE(session.connect());
  session.network.set_profile(client_at, server_at, {.delay = 20ms, .loss = 0.3});
  for (std::uint32_t i = 0; i < 200; ++i) {
    session.client.send(numbered(i), {.reliability = Reliability::unreliable, .receipt = i});
    session.network.run_for(20ms);
  }
  session.network.run_for(3s);
  std::set<std::uint32_t> arrived;
  for (const auto& heard : session.server.heard) arrived.insert(number_in(heard.bytes));
  EXPECT_LT(arrived.size(), 170U);
  ASSERT_EQ(session.client.receipts.size(), 200U);
  for (const auto& [tag, acknowledged] : session.client.receipts) EXPECT_EQ(acknowledged, arrived.contains(tag)) << tag;
}

TEST(Delivery, AFullQueueRefusesAndStaleUnreliableMessagesExpire) {
  Session session({.link = {.delay = 20ms, .rate_bytes_per_s = 2e4}, .client = {.max_queued_bytes = 200'000}});
  ASSERT_TRUE(session.connect());
  const Bytes message = numbered(0, 1000);
  const auto send = [&] {
    return session.client.peer.send(session.client.other.id, RawMessage{message},
                                    {.reliability = Reliability::unreliable});
  };
  int queued = 0;
  while (send()) ++queued;
  EXPECT_EQ(send().error(), SendError::queue_full);
  EXPECT_NEAR(queued, 195, 5);
  session.network.run_for(1500ms);
  EXPECT_EQ(session.client.stats().queued_bytes, 0U);
  EXPECT_LT(session.server.heard.size(), 50U);
}

TEST(Delivery, AClientThatCannotKeepUpWithBroadcastsIsDropped) {
  Session session({.server = {.max_clients = 1, .max_queued_bytes = 10'000}});
  ASSERT_TRUE(session.connect());
  for (std::uint32_t i = 0; i < 20; ++i) EXPECT_TRUE(session.server.peer.broadcast(RawMessage{numbered(i, 1000)}));
  session.network.run_for(1s);
  EXPECT_THAT(session.server.ends, testing::ElementsAre(DisconnectReason::overloaded));
  EXPECT_THAT(session.client.ends, testing::ElementsAre(DisconnectReason::closed_by_peer));
}

/// Counts the fragments that first arrive out of order, each of which would corrupt a message at a stock peer.
int misplaced_fragments(FragmentPacing pacing) {
  Session session({.link = {.delay = 20ms, .jitter = 10ms, .loss = 0.15, .duplication = 0.1},
                   .client = {.fragment_pacing = pacing}});
  std::set<std::uint32_t> seen;
  std::map<std::uint16_t, std::uint32_t> next_index;
  int misplaced = 0;
  session.network.set_tap([&](Time, const Endpoint& from, const Endpoint&, ByteView bytes) {
    if (from != client_at || kind_of(bytes) != DatagramKind::data) return;
    wire::ByteReader in(bytes.subspan(data_header_bytes));
    for (Frame frame; read_frame(in, frame);) {
      if (frame.fragment_count == 0 || !seen.insert(frame.reliable_number).second) continue;
      misplaced += frame.fragment_index != next_index[frame.split_id]++ ? 1 : 0;
    }
  });
  EXPECT_TRUE(session.connect());
  for (std::uint32_t i = 0; i < 6; ++i) session.client.send(numbered(i, 20'000));
  session.client.send(numbered(6), {.channel = 1});
  EXPECT_TRUE(session.network.run_until([&] { return session.server.heard.size() == 7; }, 30s));
  if (pacing == FragmentPacing::one_at_a_time) {
    EXPECT_EQ(session.server.heard.at(0).channel, 1) << "a small message waited behind paced fragments";
  }
  return misplaced;
}

TEST(Delivery, PacedFragmentsArriveInOrderForAStockPeer) {
  EXPECT_EQ(misplaced_fragments(FragmentPacing::one_at_a_time), 0);
  EXPECT_GT(misplaced_fragments(FragmentPacing::automatic), 0) << "two flockwire peers need no pacing";
}

Duration percentile_99(std::vector<Duration> values) {
  std::sort(values.begin(), values.end());
  return values.at(values.size() * 99 / 100);
}

TEST(Delivery, LossCostsLittleLatency) {
  Session session({.link = {.delay = 50ms, .loss = 0.05}});
  std::vector<Time> sent;
  std::vector<Duration> latencies;
  session.server.peer.on_other([&](const Envelope& envelope) {
    latencies.push_back(session.network.now() - sent.at(number_in(envelope.message.data.bytes)));
  });
  ASSERT_TRUE(session.connect());
  for (std::uint32_t i = 0; i < 3600; ++i) {
    sent.push_back(session.network.now());
    session.client.send(numbered(i, 100));
    session.network.run_for(16667us);
  }
  EXPECT_LE(percentile_99(latencies), 200ms);
}

/// The error of each timestamp that a client sends five times a second, from the moment it is connected.
std::vector<Duration> timestamp_errors(const io::LinkProfile& link, std::uint64_t seed, Duration span) {
  Session session({.link = link, .seed = seed});
  std::vector<Time> sent;
  EXPECT_TRUE(session.client.peer.connect(server_at));
  EXPECT_TRUE(session.network.run_until([&] { return session.client.connected(); }, 20s));
  for (std::uint32_t i = 0; i < span / 200ms; ++i) {
    sent.push_back(session.network.now());
    const Bytes message = numbered(i);
    EXPECT_TRUE(
        session.client.peer.send(session.client.other.id, RawMessage{message, sent[i] + Session::client_ahead}));
    session.network.run_for(200ms);
  }
  session.client.peer.disconnect_all();
  session.network.run_for(20s);
  std::vector<Duration> errors;
  for (const auto& heard : session.server.heard) {
    errors.push_back(std::chrono::abs(heard.timestamp.value() - sent.at(number_in(heard.bytes))));
  }
  EXPECT_EQ(errors.size(), sent.size());
  return errors;
}

TEST(Timestamps, AreGoodToThreeMillisecondsUnderJitter) {
  std::vector<Duration> late;
  for (std::uint64_t seed = 1; seed <= 10; ++seed) {
    const auto errors =
        timestamp_errors({.delay = 50ms, .jitter = 15ms, .uniform_jitter = true, .loss = 0.05}, seed, 60s);
    late.insert(late.end(), errors.begin() + 150, errors.end());
  }
  EXPECT_LE(percentile_99(late), 3ms);
}

TEST(Timestamps, AreNeverWildJustAfterALossyHandshake) {
  for (std::uint64_t seed = 1; seed <= 100; ++seed) {
    const auto errors =
        timestamp_errors({.delay = 50ms, .jitter = 15ms, .uniform_jitter = true, .loss = 0.2}, seed, 1s);
    EXPECT_LE(*std::max_element(errors.begin(), errors.end()), 31ms) << "seed " << seed;
  }
}

TEST(Timestamps, AStockPeerIsOfferedGoodSamples) {
  constexpr std::uint64_t ahead_ms = 1235;
  ClockSync clock;
  // Readings are truncated to the millisecond, so the usual one is taken half way through it.
  clock.start(Time{500us});
  EXPECT_FALSE(clock.take_as_ping(ahead_ms, Time{}));
  std::vector<Time> offers;
  while (clock.next_ping() < Time{9s}) {
    const Time asked = clock.next_ping();
    clock.ping(asked);
    const std::uint64_t reading = wire_ms(asked + 5ms) + ahead_ms;
    const Time now = asked + 10ms;
    clock.on_pong(wire_ms(asked), reading, now);
    if (const auto arrival = clock.take_as_ping(reading, now)) {
      offers.push_back(now);
      // RakNet's formula, when our pong reaches it 5 ms later.
      const std::uint64_t differential =
          wire_ms(*arrival + (now - *arrival) / 2) - (reading + wire_ms(now + 5ms) + ahead_ms) / 2;
      EXPECT_LE(differential + ahead_ms, 1U);
    }
  }
  ASSERT_EQ(offers.size(), 6U);
  EXPECT_LT(offers[4], Time{600ms});
  const auto without_jitter = clock.take_as_ping(wire_ms(Time{20s}) + ahead_ms, Time{20s + 35ms});
  EXPECT_LT(std::chrono::abs(without_jitter.value() - Time{20s + 5ms}), 1ms);
}

TEST(Timestamps, FromBeforeTheSendersOriginAreShiftedToo) {
  Session session;
  ASSERT_TRUE(session.connect());
  const Bytes message = numbered(0);
  EXPECT_TRUE(session.server.peer.broadcast(RawMessage{message, Time{-1h}}));
  session.network.run_for(1s);
  EXPECT_LE(std::chrono::abs(session.client.heard.at(0).timestamp.value() - Time{Session::client_ahead - 1h}), 2ms);
}

}  // namespace
}  // namespace flockwire::raknet
