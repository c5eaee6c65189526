#include <flockwire/motion/timeline.hpp>

#include "scenario.hpp"

#include <gtest/gtest.h>

namespace flockwire::motion {
namespace {

using namespace std::chrono_literals;

TEST(Tracker, KnowsNothingBeforeTheFirstSampleOrAfterAReset) {
  Tracker tracker;
  EXPECT_EQ(tracker.show(1s).basis, Basis::none);
  tracker.push({1s, {.position_m = {1, 2, 3}}});
  EXPECT_EQ(tracker.show(1s).state.position_m, Vec3(1, 2, 3));
  tracker.reset();
  EXPECT_EQ(tracker.at(1s).basis, Basis::none);
}

TEST(Tracker, KeepsAsManySamplesAsItsSpanOfHistoryTakes) {
  const Path path = circle(200, 0.3);
  for (const Duration interval : {Duration{2ms}, Duration{100ms}, Duration{700ms}}) {
    Tracker spanning({.history_span = 20s});
    Tracker plain;
    for (Duration stamp{}; stamp <= 70s; stamp += interval) {
      for (Tracker* tracker : {&spanning, &plain}) tracker->push({stamp, path(to_seconds(stamp))});
    }
    const auto miss_m = [&](const Tracker& tracker, Duration stamp) {
      return glm::distance(tracker.at(stamp).state.position_m, path(to_seconds(stamp)).position_m);
    };
    for (Duration stamp = 50s; stamp < 70s; stamp += 333ms) ASSERT_LT(miss_m(spanning, stamp), 0.1);
    EXPECT_GT(miss_m(spanning, 35s), 100) << "what is long past is dropped";
    EXPECT_GT(miss_m(plain, 45s), 100);
  }
}

TEST(Tracker, InterpolatesAlongTheCurveWhateverTheOrderOfArrival) {
  const Path path = circle(200, 0.3);
  Tracker tracker;
  for (const int tick : {0, 1, 2, 4, 3, 3, 7, 5, 8, 1, 9}) tracker.push({tick * 100ms, path(tick * 0.1)});
  for (int ms = 0; ms < 900; ms += 7) {
    const Shown shown = tracker.at(ms * 1ms);
    EXPECT_EQ(shown.basis, Basis::interpolated);
    ASSERT_LT(glm::distance(shown.state.position_m, path(ms * 1e-3).position_m), 0.003) << ms;
    EXPECT_LT(geo::angle_between_rad(shown.state.attitude, path(ms * 1e-3).attitude), 1e-6) << ms;
  }
}

TEST(Tracker, FadesACorrectionThatHitChecksSeeAtOnce) {
  Tracker tracker;
  for (int tick = 0; tick < 20; ++tick)
    tracker.push({tick * 100ms, {.position_m = {tick, 0, 0}, .velocity_mps = {10, 0, 0}}});
  const Vec3 before = tracker.show(2050ms).state.position_m;
  tracker.push({2s, {.position_m = {20, 1, 0}, .velocity_mps = {10, 0, 0}}});
  EXPECT_LT(glm::distance(tracker.show(2050ms).state.position_m, before), 1e-9);
  EXPECT_GT(tracker.at(2050ms).state.position_m.y, 0.15);
  EXPECT_EQ(tracker.show(3100ms).state.position_m, tracker.at(3100ms).state.position_m);
}

TEST(Tracker, FollowsAReportedAccelerationOverTheTop) {
  Tracker tracker({.coast = 60s});
  tracker.push({0s, {.velocity_mps = {1, 0, 10}}, true, true, Vec3{0, 0, -10}});
  EXPECT_LT(glm::distance(tracker.at(2s).state.position_m, Vec3(2, 0, 0)), 1e-9);
}

TEST(Tracker, AThingSilentAtRestDoesNotCreepTowardItsDeparture) {
  Tracker tracker;
  tracker.push({0s, {}});
  tracker.push({60s, {.position_m = {0.2, 0, 0}, .velocity_mps = {2, 0, 0}}});
  EXPECT_EQ(tracker.at(59s).state.position_m, Vec3{0});
  EXPECT_NEAR(tracker.at(60100ms).state.position_m.x, 0.4, 1e-9);
}

TEST(Tracker, TakesATrustedSendersLastWordForGood) {
  Tracker crate({.trust = Trust::rest});
  crate.push({0s, {}});
  crate.show(520ms);
  crate.push({500ms, {.position_m = {1, 0, 0}}});
  EXPECT_EQ(crate.show(10s).state.position_m, Vec3(1, 0, 0));
  EXPECT_EQ(crate.at(300ms).state.position_m, Vec3{0});

  Tracker drifter({.coast = 1h, .trust = Trust::everything});
  drifter.push({0s, {.velocity_mps = {1, 0, 0}}});
  drifter.push({1s, {.position_m = {3, 0, 0}, .velocity_mps = {1, 0, 0}}});
  EXPECT_NEAR(drifter.at(101s).state.position_m.x, 103, 1e-9);
}

TEST(Timeline, InterpolatesFloatsAndSwitchesTheRest) {
  Timeline<float> flaps;
  Timeline<int> lights;
  EXPECT_FALSE(flaps.at(0s));
  for (int tick = 0; tick < 20; ++tick) {
    flaps.push(tick * 1s, static_cast<float>(tick));
    lights.push(tick * 1s, tick);
  }
  EXPECT_EQ(flaps.at(17250ms), 17.25F);
  EXPECT_EQ(lights.at(17999ms), 17);
  EXPECT_EQ(lights.at(18s), 18);
  EXPECT_EQ(flaps.at(99s), 19);
  flaps.push(18500ms, 0);
  EXPECT_EQ(flaps.at(18500ms), 18.5F);
  flaps.push(2s, 7);
  EXPECT_EQ(flaps.at(18500ms), 7);
}

}  // namespace
}  // namespace flockwire::motion
