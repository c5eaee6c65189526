#include <flockwire/io/virtual_network.hpp>
#include <flockwire/wire/bytes.hpp>

#include <gtest/gtest.h>

namespace flockwire::io {
namespace {

using namespace std::chrono_literals;

/// Sends numbered datagrams a millisecond apart, and returns when each arrived.
std::vector<std::pair<int, Duration>> carry(SimulatedLink& link, int count) {
  std::vector<std::pair<int, Duration>> arrivals;
  for (int number = 0; number <= count; ++number) {
    const Time now = number < count ? Time{number * 1ms} : Time{1h};
    for (Time next = link.next_arrival(); next <= now; next = link.next_arrival()) {
      const int arrived = wire::load<int, std::endian::big>(link.receive(next).value().data());
      arrivals.emplace_back(arrived, next - Time{arrived * 1ms});
    }
    std::array<std::uint8_t, 100> datagram{};
    wire::store<int, std::endian::big>(datagram.data(), number);
    if (number < count) link.send(datagram, now);
  }
  return arrivals;
}

TEST(SimulatedLink, LosesTheShareAskedForInBurstsOfTheLengthAskedFor) {
  SimulatedLink link({.loss = 0.1, .burst = 4});
  const auto arrivals = carry(link, 50000);
  double bursts = 0;
  for (std::size_t i = 1; i < arrivals.size(); ++i) bursts += arrivals[i].first > arrivals[i - 1].first + 1 ? 1 : 0;
  EXPECT_NEAR(static_cast<double>(link.counters().lost), 5000, 500);
  EXPECT_NEAR(static_cast<double>(link.counters().lost) / bursts, 4, 0.4);
}

TEST(SimulatedLink, DelaysDuplicatesAndReordersAsItsSeedSays) {
  const LinkProfile profile{.delay = 50ms, .jitter = 5ms, .duplication = 0.1, .reordering = 0.1};
  SimulatedLink link(profile, 7);
  SimulatedLink twin(profile, 7);
  SimulatedLink other(profile, 8);
  const auto arrivals = carry(link, 5000);
  EXPECT_EQ(arrivals, carry(twin, 5000));
  EXPECT_NE(arrivals, carry(other, 5000));
  EXPECT_NEAR(static_cast<double>(arrivals.size()), 5500, 100);
  Duration total{};
  for (const auto& [number, delay] : arrivals) {
    ASSERT_GE(delay, 50ms);
    total += delay;
  }
  EXPECT_NEAR(to_seconds(total) / static_cast<double>(arrivals.size()), 0.060, 0.001);
}

TEST(SimulatedLink, ARateCapQueuesAndThenDrops) {
  SimulatedLink link({.rate_bytes_per_s = 25000});
  const auto arrivals = carry(link, 10000);
  EXPECT_NEAR(static_cast<double>(arrivals.size()), 2550, 2);
  EXPECT_NEAR(to_seconds(arrivals.back().second), 0.204, 0.002);
}

struct Echo final : Node {
  void receive(const Endpoint& from, ByteView datagram, Time now, DatagramSink& out) override {
    heard.push_back(now);
    if (heard.size() < 3) out.send(from, datagram);
  }
  void advance(Time /*now*/, DatagramSink& /*out*/) override {}
  Time next_deadline() const override { return deadline; }
  std::vector<Time> heard;
  Time deadline = never;
};

TEST(VirtualNetwork, GivesEachNodeItsOwnClockAndCatchesABusyLoop) {
  const Endpoint a{Address::loopback(), 1};
  const Endpoint b{Address::loopback(), 2};
  Echo first;
  Echo second;
  VirtualNetwork network({.delay = 10ms});
  network.attach(a, first);
  network.attach(b, second, 1h);
  network.send(a, b, bytes_of("x"));
  network.run_for(1s);
  EXPECT_EQ(first.heard, (std::vector<Time>{Time{20ms}, Time{40ms}}));
  EXPECT_EQ(second.heard, (std::vector<Time>{Time{1h + 10ms}, Time{1h + 30ms}, Time{1h + 50ms}}));
  network.detach(b);
  first.deadline = Time::min();
  EXPECT_THROW(network.run_for(1s), std::logic_error);
}

}  // namespace
}  // namespace flockwire::io
