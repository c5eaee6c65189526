#include "base/core/random.hpp"
#include "base/reliability/congestion_window.hpp"

#include <gtest/gtest.h>

#include <deque>

namespace flockwire::reliability {
namespace {

using namespace std::chrono_literals;

struct Outcome {
  double utilisation = 0;
  double overflow_share = 0;
  Duration last_queue{};
};

/// A greedy sender for 30 s on a path of 1000 datagrams a second and 100 ms round trip.
Outcome saturate(double random_loss, Duration max_queue) {
  struct Flight {
    Time sent;
    Time answered;
    bool lost;
  };
  CongestionWindow window;
  Random random(3);
  std::deque<Flight> flights;
  Time line_free{};
  double sent = 0;
  double overflowed = 0;
  Time now{};
  for (; now < Time{30s}; now += 1ms) {
    for (; !flights.empty() && flights.front().answered <= now; flights.pop_front()) {
      flights.front().lost ? window.on_lost(1200) : window.on_acked(1200, flights.front().sent, now);
    }
    for (; window.open(); ++sent) {
      window.on_sent(1200);
      const bool overflows = line_free - now > max_queue;
      overflowed += overflows ? 1 : 0;
      if (!overflows) line_free = std::max(line_free, now) + 1ms;
      flights.push_back({now, line_free + 100ms, overflows || random.chance(random_loss)});
    }
  }
  return {(sent - overflowed) / 30000, overflowed / sent, line_free - now};
}

TEST(CongestionWindow, FillsThePathDespiteRandomLoss) {
  EXPECT_GT(saturate(0, 100ms).utilisation, 0.9);
  EXPECT_GT(saturate(0.05, 100ms).utilisation, 0.85);
}

TEST(CongestionWindow, BacksOffWhenTheQueueOverflows) {
  EXPECT_LT(saturate(0, 50ms).overflow_share, 0.02);
  EXPECT_LT(saturate(0, 10ms).overflow_share, 0.15);
}

TEST(CongestionWindow, DoesNotFillAnOversizedQueue) {
  EXPECT_LT(saturate(0, 5s).last_queue, 150ms);
}

TEST(CongestionWindow, GrowsOnlyWhenFilledAndRestartsAfterAnOutage) {
  CongestionWindow window;
  for (Time now{}; now < Time{5s}; now += 100ms) {
    window.on_sent(100);
    window.on_acked(100, now, now + 50ms);
  }
  EXPECT_EQ(window.window(), 16 * 1200U);
  window.on_outage();
  EXPECT_EQ(window.window(), 4 * 1200U);
}

}  // namespace
}  // namespace flockwire::reliability
