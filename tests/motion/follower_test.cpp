#include "scenario.hpp"

#include <gtest/gtest.h>

#include <limits>

namespace flockwire::motion {
namespace {

using Frame = Scenario::Frame;
constexpr auto error_m = &Frame::error_m;
constexpr auto error_deg = &Frame::error_deg;

Scenario falsified(const std::function<void(double, Sample&)>& change) {
  Scenario scenario;
  scenario.falsify = [change](double t, Sample& sample) {
    change(t, sample);
    return true;
  };
  return scenario;
}

/// Walks at 3 m/s for two seconds, stands for one, and sets off at a right angle.
Kinematics walker(double t) {
  Kinematics state;
  for (int leg = 0; leg * 3.03 <= t; ++leg) {
    const Vec3 velocity = leg % 2 == 0 ? Vec3{3, 0, 0} : Vec3{0, 3, 0};
    const double walked_s = t - leg * 3.03;
    state.position_m += velocity * std::min(walked_s, 2.0);
    state.velocity_mps = walked_s < 2 ? velocity : Vec3{0};
  }
  return state;
}

TEST(Follower, ShowsAnHonestSenderWhereItIsNow) {
  const auto frames = Scenario{}.run();
  EXPECT_LT(worst(frames, error_m), 0.15);
  EXPECT_LT(worst(frames, error_deg), 0.02);
  EXPECT_LT(worst_kink_m(frames), 0.002);
}

TEST(Follower, WorksWithNoDelayAtAll) {
  EXPECT_LT(worst(Scenario{.delay_s = 0, .jitter_s = 0}.run(), error_m), 0.02);
}

TEST(Follower, SeesThroughVelocityRelativeToTheWind) {
  EXPECT_LT(worst(falsified([](double, Sample& s) { s.state.velocity_mps -= Vec3{9, -8, 0}; }).run(), error_m), 0.15);
}

TEST(Follower, SeesThroughZeroTurnRateInATurn) {
  EXPECT_LT(worst(falsified([](double, Sample& s) { s.state.body_rate_radps = Vec3{0}; }).run(), error_deg), 0.02);
}

TEST(Follower, SeesThroughZeroOrMissingVelocity) {
  for (const bool admitted : {false, true}) {
    const auto frames = falsified([admitted](double, Sample& s) {
                          s.state.velocity_mps = s.state.body_rate_radps = Vec3{0};
                          s.has_velocity = s.has_body_rate = !admitted;
                        }).run(3);
    EXPECT_LT(worst(frames, error_m, 10), 0.2) << admitted;
    EXPECT_LT(worst(frames, error_m), 1) << admitted;
    EXPECT_LT(worst(frames, error_deg), 0.05) << admitted;
  }
}

TEST(Follower, SeesThroughVelocityThatIgnoresSpeedUp) {
  for (const double scale : {0.25, 0.5, 2.0}) {
    EXPECT_LT(worst(falsified([scale](double, Sample& s) { s.state.velocity_mps *= scale; }).run(), error_m), 0.3)
        << scale;
  }
}

TEST(Follower, FollowsASenderWhoseClockIsSpedUp) {
  for (const double pace : {0.5, 2.0, 4.0}) {
    const auto frames = falsified([pace](double t, Sample& s) {
                          s.stamp = from_seconds(t * pace);
                          s.state.velocity_mps /= pace;
                          s.state.body_rate_radps /= pace;
                        }).run(15);
    // The lead is in our seconds, so it needs no scaling.
    EXPECT_LT(worst(frames, error_m), 1) << pace;
    EXPECT_NEAR(glm::length(frames.back().shown.state.velocity_mps), 200, 1) << pace;
  }
}

TEST(Follower, SmoothsNoisyStamps) {
  Random random(3);
  const auto frames =
      falsified([&](double, Sample& s) { s.stamp += from_seconds(random.uniform(-0.004, 0.004)); }).run();
  EXPECT_LT(worst(frames, error_m), 1.5);
  EXPECT_LT(worst_kink_m(frames), 0.05);
}

Path paused(double from_s, double to_s) {
  return [=](double t) { return circle(200, 0.1)(t - std::clamp(t - from_s, 0.0, to_s - from_s)); };
}

TEST(Follower, HoldsAPausedSenderThatClaimsFullSpeed) {
  const auto frames = Scenario{.path = paused(12.04, 18.07)}.run();
  EXPECT_LT(worst(frames, error_m, 13.5, 18), 1e-6);
  EXPECT_LT(worst(frames, error_deg, 13.5, 18), 1e-6);
  EXPECT_LT(worst(frames, error_m), 50);
  EXPECT_LT(worst(frames, error_m, 19.5), 0.3);
}

TEST(Follower, HoldsASenderThatRepeatsItsLastMessageInReplay) {
  Scenario scenario = falsified([](double t, Sample& s) {
    if (t > 12 && t < 20) s = {from_seconds(512), {s.state.position_m, s.state.attitude}};
  });
  scenario.path = paused(12, 20);
  const auto frames = scenario.run();
  EXPECT_LT(worst(frames, error_m, 13.5, 20), 1e-6);
  EXPECT_EQ(worst(frames, [](const Frame& f) { return f.shown.basis == Basis::stale ? 1.0 : 0.0; }), 0);
  EXPECT_LT(worst(frames, error_m, 21.5), 0.3);
}

TEST(Follower, KeepsAParkedAircraftPerfectlyStill) {
  Random random(5);
  const auto noise = [&](double size) {
    return Vec3{random.uniform(-size, size), random.uniform(-size, size), random.uniform(-size, size)};
  };
  Scenario scenario = falsified([&](double, Sample& s) {
    s.state = {s.state.position_m + noise(0.005), geo::from_rotation_vector(noise(5e-4)), Vec3{4, 0, 0} + noise(0.05),
               noise(0.005)};
  });
  scenario.path = [](double) { return Kinematics{.position_m = {4e6, 1e6, 4.8e6}}; };
  const auto frames = scenario.run();
  EXPECT_LT(worst(frames, error_m), 0.002);
  EXPECT_LT(worst(frames, error_deg), 0.01);
  EXPECT_LT(worst_kink_m(frames), 2e-5);
}

TEST(Follower, DoesNotMistakeACrawlForParking) {
  const Path crawl = [](double t) { return Kinematics{.position_m = {0.01 * t, 0, 0}, .velocity_mps = {0.01, 0, 0}}; };
  EXPECT_LT(worst(Scenario{.path = crawl}.run(), error_m), 1e-4);
}

TEST(Follower, AWalkerThatStopsDeadOvershootsOnlyByWhatCouldNotBeKnown) {
  for (const bool has_velocity : {true, false}) {
    Scenario scenario = falsified([=](double, Sample& s) { s.has_velocity = has_velocity; });
    scenario.path = walker;
    const auto frames = scenario.run();
    EXPECT_LT(worst(frames, error_m), has_velocity ? 0.55 : 0.8) << has_velocity;
    for (int leg = 4; leg < 9; ++leg) {
      EXPECT_LT(worst(frames, error_m, leg * 3.03 + 2.65, leg * 3.03 + 3), 1e-6) << has_velocity << leg;
      EXPECT_LT(worst(frames, error_m, leg * 3.03 + 0.8, leg * 3.03 + 2), 0.02) << has_velocity << leg;
    }
  }
}

TEST(Follower, ABrakingCarNeverBacksUp) {
  const Path car = [](double t) {
    const double braked_s = std::clamp(t - 12, 0.0, 2.55);
    return Kinematics{.position_m = {20.4 * (std::min(t, 12.0) + braked_s) - 4 * braked_s * braked_s, 0, 0},
                      .velocity_mps = {t >= 14.55 ? 0 : 20.4 - 8 * braked_s, 0, 0}};
  };
  const auto frames = Scenario{.path = car}.run();
  EXPECT_LT(worst(frames, [](const Frame& f) { return -f.shown.state.velocity_mps.x; }), 0.05);
  EXPECT_LT(worst(frames, error_m, 13), 0.05);
}

TEST(Follower, SnapsToATeleport) {
  const Path jumps = [](double t) {
    Kinematics state = circle(200, 0.1)(t);
    state.position_m.z += t > 14.95 ? 500 : 0;
    return state;
  };
  for (const bool has_velocity : {true, false}) {
    Scenario scenario = falsified([=](double, Sample& s) { s.has_velocity = has_velocity; });
    scenario.path = jumps;
    const auto frames = scenario.run();
    EXPECT_LT(worst(frames, [](const Frame& f) { return std::min(f.error_m(), std::abs(f.error_m() - 500)); }), 0.6);
    EXPECT_LT(worst(frames, error_m, 15.12), 0.6);
  }
}

TEST(Follower, CoastsRoundTheTurnThenHoldsThenRecovers) {
  const auto frames = Scenario{.falsify = [](double t, Sample&) { return t < 12 || t > 20; }}.run();
  EXPECT_LT(worst(frames, error_m, 12, 13.9), 1);
  const Frame& held = frames[6 * 60];
  EXPECT_EQ(held.shown.basis, Basis::stale);
  EXPECT_EQ(held.shown.state.velocity_mps, Vec3{0});
  EXPECT_EQ(held.shown.state.position_m, frames[9 * 60].shown.state.position_m);
  EXPECT_LT(worst(frames, error_m, 20.3), 0.6);
}

TEST(Follower, BridgesAStepOfTheSendersClockUnseen) {
  for (const double step_s : {-86400.0, -2.0, -0.25, 0.08, 0.4, 3600.0}) {
    const auto frames = falsified([=](double t, Sample& s) { s.stamp += from_seconds(t > 15 ? step_s : 0); }).run();
    EXPECT_LT(worst(frames, error_m), 0.2) << step_s;
    EXPECT_NEAR(to_seconds(frames.back().stamp), 500 + frames.back().time + step_s, 0.002);
  }
}

TEST(Follower, RecoversFromARestartSomewhereElse) {
  Scenario scenario = falsified([](double t, Sample& s) { s.stamp -= from_seconds(t > 15 ? 515 : 0); });
  scenario.path = [](double t) { return circle(t > 15 ? 60 : 200, 0.1)(t); };
  EXPECT_LT(worst(scenario.run(), error_m, 16), 0.5);
}

TEST(Follower, ShrugsOffWildSamples) {
  const auto frames = falsified([](double t, Sample& s) {
                        const auto tick = std::lround(t * 10);
                        if (tick == 120) s.stamp = Duration::max();
                        if (tick == 140) s.stamp = Duration::min();
                        if (tick == 160) s.state.position_m.x = std::numeric_limits<double>::quiet_NaN();
                        if (tick == 180) s.state.velocity_mps.y = 1e300;
                        if (tick == 200) s.state.attitude = {0, 0, 0, 0};
                      }).run();
  EXPECT_LT(worst(frames, error_m), 0.3);
}

TEST(Follower, AnObserverInterpolatesAndAdaptsItsDelayToJitter) {
  double previous_delay_s = 0;
  for (const double jitter_s : {0.001, 0.03}) {
    const auto frames = Scenario{.jitter_s = jitter_s, .observer = true}.run();
    const auto predicted =
        std::count_if(frames.begin(), frames.end(), [](auto& f) { return f.shown.basis != Basis::interpolated; });
    EXPECT_LT(predicted, 12);
    EXPECT_LT(worst(frames, error_m), 0.01);
    const double delay_s = frames.back().time + 500 - to_seconds(frames.back().stamp);
    EXPECT_GT(delay_s, previous_delay_s + 0.04);
    EXPECT_LT(delay_s, 0.06 + 0.15 + 6 * jitter_s);
    previous_delay_s = delay_s;
  }
}

TEST(Follower, ChangesItsLeadGraduallyAndNeverRunsBackwards) {
  Follower follower;
  Duration previous{};
  for (int frame = 0; frame < 1500; ++frame) {
    const double t = frame / 60.0;
    if (frame % 6 == 0) follower.receive({from_seconds(t), circle(200, 0.1)(t)}, Time{from_seconds(t)});
    follower.set_lead(from_seconds(t < 5 ? 0.2 : (t < 12 ? -0.1 : -2)));
    follower.show(Time{from_seconds(t)});
    const double pace = to_seconds(follower.shown_stamp() - std::exchange(previous, follower.shown_stamp())) * 60;
    if (frame > 0) {
      ASSERT_GT(pace, t < 12 ? 0.8 : 0) << t;
      ASSERT_LT(pace, 1.1) << t;
    }
  }
  EXPECT_NEAR(to_seconds(previous), 1499 / 60.0 - 2, 0.002);
}

}  // namespace
}  // namespace flockwire::motion
