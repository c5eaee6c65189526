// The cases of the pair test, in virtual time, for both releases of FlightGear in each of their lag modes.
#include "tools/proxy/sortie.hpp"

#include <gmock/gmock.h>

namespace flockwire::proxy {
namespace {

using Mode = Model::Mode;
using Pace = Model::Pace;

/// More aircraft, each a little farther out than the last.
class Crowd final : public Node {
 public:
  Crowd(Sortie& sortie, int aircraft) : aircraft_(aircraft), next_(sortie.network.now()) {
    const Endpoint at{Address::v4({203, 0, 113, 1}), 5000};
    sortie.server.send_only.insert(at);
    sortie.network.attach(at, *this);
  }
  void receive(const Endpoint& /*from*/, ByteView /*datagram*/, Time /*now*/, DatagramSink& /*out*/) override {}
  void advance(Time now, DatagramSink& out) override {
    for (; next_ <= now; next_ += interval / aircraft_) {
      const int number = turn_++ % aircraft_;
      const Kinematics state = test::turning_flight(to_seconds(next_.time_since_epoch()), 25 + 10 * number);
      flightgear::Packet packet({.callsign = "X" + std::to_string(number)}, "",
                                flightgear::to_motion({next_.time_since_epoch(), state}, interval));
      packet.resize(700);
      out.send(Sortie::server_at, packet.bytes());
    }
  }
  Time next_deadline() const override { return next_; }

  Duration interval = 100ms;

 private:
  int aircraft_;
  int turn_ = 0;
  Time next_;
};

// The real simulators gave these figures at 228 m/s, and the models fly at 200.
TEST(ModelFlightGear, DrawsWhatTheRealOnesDoByThemselves) {
  const auto gap_m = [](Computer computer, Duration clock_error) {
    computer.has_proxy = false;
    Sortie sortie(computer, 100ms);
    sortie.add_leader(10ms, clock_error);
    return sortie.watch(25s) * 228 / 200;
  };
  EXPECT_NEAR(gap_m({}, 0ms), 63.7, 3);
  EXPECT_NEAR(gap_m({true, Mode::standard, 43, Pace::loose}, 0ms), 69.7, 3);
  // The leader's stamps are not Unix seconds, so simple time goes by their average lateness.
  EXPECT_NEAR(gap_m({true, Mode::simple_time}, 0ms), 28, 3);
  EXPECT_NEAR(gap_m({.mode = Mode::real_time}, 0ms), 0.3, 0.2);
  EXPECT_NEAR(gap_m({.mode = Mode::real_time}, -40ms), 8.9, 0.5);
  EXPECT_NEAR(gap_m({.mode = Mode::real_time}, -150ms), 34, 1);
}

class PairTest : public testing::TestWithParam<Computer> {};

TEST_P(PairTest, TwoProxiesNeedNoTrueClock) {
  Sortie sortie(GetParam(), 100ms);
  sortie.add_leader(10ms, -250ms, true);
  sortie.add_leader(10ms, 40ms, true);
  sortie.add_leader(160ms, 2s, true);
  EXPECT_LT(sortie.watch(15s, 5s), 0.5);
}

TEST_P(PairTest, OneProxyBelievesTrueClocksAndWrongOnesDoLittleHarm) {
  Sortie sortie(GetParam(), 60ms);
  const std::array true_clocks{&sortie.add_leader(10ms, 0s), &sortie.add_leader(150ms, 0s)};
  for (const Duration error : {-250ms, 150ms, 2000ms}) sortie.add_leader(30ms, error);
  EXPECT_LT(sortie.watch(15s, 5s), 15);
  for (const Sortie::Leader* leader : true_clocks) EXPECT_LT(leader->gap_rms_m, 0.5);
}

TEST_P(PairTest, HealsWithinEightSecondsOfADropoutOrARestart) {
  Sortie sortie(GetParam(), 30ms);
  sortie.add_leader(30ms, 0s);
  sortie.add_leader(30ms, 0s, true);
  sortie.network.run_for(3s);
  for (const Duration silence : {7s, 12s}) {
    for (Sortie::Leader& leader : sortie.leaders) leader.simulator.silent = true;
    sortie.network.run_for(silence);
    for (Sortie::Leader& leader : sortie.leaders) leader.simulator.silent = false;
    EXPECT_LT(sortie.watch(8s, 2s), 0.5) << "after a dropout of " << to_seconds(silence);
  }
  sortie.network.detach(Sortie::proxy_at);
  sortie.network.run_for(2s);
  sortie.start_proxy();
  EXPECT_LT(sortie.watch(8s, 2s), 0.5) << "after a restart of the proxy";
  sortie.wing.hang_s = 6;
  sortie.network.run_for(3s);
  sortie.wing.restart();
  EXPECT_LT(sortie.watch(3s + 8s, 2s), 0.5) << "after a restart of the simulator";
}

INSTANTIATE_TEST_SUITE_P(Releases, PairTest,
                         testing::Values(Computer{}, Computer{.mode = Mode::real_time}, Computer{.shows_queue = false},
                                         Computer{.is_2024 = true}, Computer{true, Mode::real_time},
                                         Computer{true, Mode::simple_time}, Computer{true, Mode::standard, 30},
                                         Computer{.is_2024 = true, .shows_queue = false}));

class AtAnyFrameRate : public testing::TestWithParam<std::tuple<bool, bool>> {};

TEST_P(AtAnyFrameRate, TheLeaderIsWithinHalfAMetre) {
  const auto [is_2024, shows_queue] = GetParam();
  for (const double frame_rate_hz : {20, 33, 47, 75, 144}) {
    Sortie sortie({is_2024, Mode::standard, frame_rate_hz, Pace::loose, shows_queue}, 60ms);
    sortie.add_leader(30ms, 0s);
    // Frames that are only inferred leave more to be worn away.
    EXPECT_LT(sortie.watch(shows_queue ? 10s : 25s), shows_queue ? 0.5 : 1) << frame_rate_hz;
  }
}

TEST_P(AtAnyFrameRate, AStrugglingComputerAmongFortyMoreAircraftLosesNoMessage) {
  const auto [is_2024, shows_queue] = GetParam();
  Sortie sortie({is_2024, Mode::standard, 60, Pace::struggling, shows_queue}, 30ms);
  const Crowd crowd(sortie, 40);
  sortie.server.send_only.insert(sortie.add_leader(30ms, 0s).at);
  EXPECT_LT(sortie.watch(20s), shows_queue ? 1 : 3);
  EXPECT_EQ(sortie.wing.overflows, 0U);
  EXPECT_EQ(sortie.wing.remotes.size(), 41U);
}

INSTANTIATE_TEST_SUITE_P(Releases, AtAnyFrameRate, testing::Combine(testing::Bool(), testing::Bool()));

TEST(Crowds, ANamedWingmanIsKeptAndTheFarthestGiveWay) {
  Sortie sortie({.is_2024 = true, .frame_rate_hz = 20, .shows_queue = false}, 30ms);
  sortie.proxy->set_view({.present = Present::wingmen, .wingmen = {"lead0"}});
  Crowd crowd(sortie, 1100);
  crowd.interval = 1s;
  sortie.network.run_for(2s);
  Sortie::Leader& wingman = sortie.add_leader(30ms, 0s);
  sortie.server.send_only.insert(wingman.at);
  wingman.simulator.flight = [](double t) { return test::turning_flight(t / 10, 18'000); };
  sortie.network.run_for(6s);
  const std::size_t before = sortie.wing.remotes.at("LEAD0").received;
  sortie.network.run_for(2s);
  EXPECT_NEAR(static_cast<double>(sortie.wing.remotes.at("LEAD0").received - before), 65, 2);
  EXPECT_EQ(sortie.wing.overflows, 0U);
  EXPECT_EQ(sortie.proxy->feed().pilots().size(), presenter::SimulatorFeed::max_pilots);
  EXPECT_GT(sortie.wing.remotes.at("X0").received, 10 * sortie.wing.remotes.at("X900").received);
}

}  // namespace
}  // namespace flockwire::proxy
