#include "base/core/random.hpp"
#include "base/reliability/reassembler.hpp"
#include "base/reliability/replay_window.hpp"
#include "base/reliability/round_trip.hpp"
#include "base/reliability/sent_ring.hpp"

#include <gtest/gtest.h>

#include <set>

namespace flockwire::reliability {
namespace {

using namespace std::chrono_literals;

TEST(Sequence, UnwrapsToTheNearestSerial) {
  EXPECT_EQ(Sequence<24>::unwrap(1, 0xfffffe), 0x1000001);
  EXPECT_EQ(Sequence<24>::unwrap(0xfffffe, 0x1000001), 0xfffffe);
  EXPECT_EQ(Sequence<16>::unwrap(0xffff, 0), -1);
  EXPECT_EQ(Sequence<32>::distance(2, 0xffffffff), 3);
  EXPECT_EQ(Sequence<8>::distance(0, 128), -128);
}

TEST(RoundTrip, SettlesOnASteadyPathAndBacksOff) {
  RoundTrip trip;
  trip.observe(300ms);
  for (int i = 0; i < 200; ++i) trip.observe(100ms);
  EXPECT_EQ(trip.least(), 100ms);
  EXPECT_NEAR(to_seconds(trip.timeout(10ms, 0, 2s)), 0.111, 1e-4);
  EXPECT_NEAR(to_seconds(trip.timeout(10ms, 2, 2s)), 0.444, 1e-4);
  EXPECT_EQ(trip.timeout(10ms, 1000, 2s), 2s);
}

TEST(ReplayWindow, AgreesWithASetOfEverythingSeen) {
  Random random(2);
  ReplayWindow<256> window;
  std::set<Serial> seen;
  for (int i = 0; i < 20000; ++i) {
    const Serial next = seen.empty() ? 0 : *seen.rbegin() + 1;
    const Serial oldest = std::max<Serial>(0, next - 256);
    const Serial serial = next - 300 + static_cast<Serial>(random.below(random.chance(0.01) ? 900 : 303));
    const Seen expected = serial < oldest ? Seen::too_old : seen.insert(serial).second ? Seen::fresh : Seen::duplicate;
    ASSERT_EQ(window.insert(serial), expected) << serial;
    Serial missing = std::max<Serial>(0, window.next() - 256);
    while (seen.contains(missing)) ++missing;
    ASSERT_EQ(window.first_missing(), missing);
  }
}

TEST(SentRing, KeepsItemsAcrossGrowthAndClampsRanges) {
  SentRing<Serial> ring(100, 1000);
  while (!ring.full()) {
    const Serial serial = ring.next();
    ring.push() = serial;
  }
  ring.erase(1001);
  EXPECT_TRUE(ring.full());
  ring.erase(1000);
  EXPECT_EQ(ring.first(), 1002);
  EXPECT_EQ(ring.find(1001), nullptr);
  int visited = 0;
  ring.for_each(0, INT64_MAX, [&](Serial serial, Serial item) {
    EXPECT_EQ(item, serial);
    ring.erase(serial);
    ++visited;
  });
  EXPECT_EQ(visited, 98);
  EXPECT_TRUE(ring.empty());
}

TEST(Reassembler, JoinsByIndex) {
  Reassembler joiner;
  Bytes whole;
  EXPECT_EQ(joiner.add({7, 2, 3, bytes_of("!")}, {}, whole), Assembly::stored);
  EXPECT_EQ(joiner.add({7, 2, 3, bytes_of("?")}, {}, whole), Assembly::duplicate);
  EXPECT_EQ(joiner.add({7, 0, 4, bytes_of("?")}, {}, whole), Assembly::inconsistent);
  EXPECT_EQ(joiner.add({7, 3, 3, bytes_of("?")}, {}, whole), Assembly::inconsistent);
  EXPECT_EQ(joiner.add({7, 0, 3, bytes_of("he")}, {}, whole), Assembly::stored);
  EXPECT_EQ(joiner.add({7, 1, 3, bytes_of("llo")}, {}, whole), Assembly::complete);
  EXPECT_EQ(text_of(whole), "hello!");
  EXPECT_EQ(joiner.held_bytes(), 0U);
}

TEST(Reassembler, BoundsCountSizeMemoryAndAge) {
  Reassembler joiner({.max_message_bytes = 1000, .max_fragments = 9, .max_messages = 2, .max_total_bytes = 1500});
  const Bytes piece(600);
  Bytes whole;
  EXPECT_EQ(joiner.add({1, 0, 0xffffffff, piece}, {}, whole), Assembly::too_large);
  EXPECT_EQ(joiner.add({1, 0, 3, piece}, {}, whole), Assembly::stored);
  EXPECT_EQ(joiner.add({2, 0, 3, piece}, Time{10s}, whole), Assembly::stored);
  EXPECT_EQ(joiner.add({3, 0, 3, bytes_of("x")}, {}, whole), Assembly::no_room);
  EXPECT_EQ(joiner.add({1, 1, 3, Bytes(300)}, {}, whole), Assembly::no_room);
  EXPECT_EQ(joiner.add({1, 1, 3, piece}, {}, whole), Assembly::too_large);
  EXPECT_EQ(joiner.expire(Time{39s}), 0U);
  EXPECT_EQ(joiner.expire(Time{40s}), 1U);
  EXPECT_EQ(joiner.held_bytes(), 0U);
}

}  // namespace
}  // namespace flockwire::reliability
