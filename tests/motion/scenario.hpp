#pragma once

#include "base/core/random.hpp"

#include <flockwire/motion/follower.hpp>

#include <functional>
#include <map>
#include <vector>

namespace flockwire::motion {

using Path = std::function<Kinematics(double seconds)>;

/// A level turn about the z axis, nose along the path.
inline Path circle(double speed_mps, double turn_radps) {
  return [=](double t) {
    const Quat attitude = geo::from_rotation_vector({0, 0, turn_radps * t});
    const double radius_m = speed_mps / turn_radps;
    return Kinematics{attitude * Vec3{0, -radius_m, 0}, attitude, attitude * Vec3{speed_mps, 0, 0}, {0, 0, turn_radps}};
  };
}

/// A sender at 10 Hz, a link, and a receiver that draws the present at 60 Hz.
struct Scenario {
  struct Frame {
    double time;
    Shown shown;
    Kinematics truth;
    Duration stamp;

    double error_m() const { return glm::distance(shown.state.position_m, truth.position_m); }
    double error_deg() const { return geo::degrees(geo::angle_between_rad(shown.state.attitude, truth.attitude)); }
  };

  Path path = circle(200, 0.1);
  /// Falsifies a sample before it is sent; returning false loses it.
  std::function<bool(double seconds, Sample&)> falsify = [](double, Sample&) { return true; };
  double delay_s = 0.06;
  double jitter_s = 0.006;
  double seconds = 30;
  bool observer = false;
  std::uint64_t seed = 1;

  /// The frames from `settle_s` on.
  std::vector<Frame> run(double settle_s = 10) const {
    Random random(seed);
    std::multimap<double, Sample> arrivals;
    for (int tick = 0; tick < seconds * 10; ++tick) {
      const double sent = tick / 10.0;
      Sample sample{from_seconds(500 + sent), path(sent)};
      if (falsify(sent, sample)) arrivals.emplace(sent + delay_s + random.exponential(jitter_s), sample);
    }
    Follower follower;
    std::vector<Frame> frames;
    auto next = arrivals.begin();
    for (int index = 0; index < seconds * 60; ++index) {
      const double now = index / 60.0;
      for (; next != arrivals.end() && next->first <= now; ++next)
        follower.receive(next->second, Time{from_seconds(next->first)});
      follower.set_lead(observer ? follower.smooth_lead() : from_seconds(delay_s));
      const Shown shown = follower.show(Time{from_seconds(now)});
      const double meant = observer ? to_seconds(follower.shown_stamp()) - 500 : now;
      if (now >= settle_s) frames.push_back({now, shown, path(meant), follower.shown_stamp()});
    }
    return frames;
  }
};

template <class Measure>
double worst(const std::vector<Scenario::Frame>& frames, Measure measure, double from_s = 0, double to_s = 1e9) {
  double most = 0;
  for (const auto& frame : frames) {
    const double value = std::invoke(measure, frame);
    if (frame.time >= from_s && frame.time < to_s && !(value <= most)) most = value;
  }
  return most;
}

/// The largest second difference of the error from one frame to the next: the rubber band.
inline double worst_kink_m(const std::vector<Scenario::Frame>& frames) {
  const auto error = [&](std::size_t i) { return frames[i].shown.state.position_m - frames[i].truth.position_m; };
  double most = 0;
  for (std::size_t i = 2; i < frames.size(); ++i)
    most = std::max(most, glm::length(error(i) - 2.0 * error(i - 1) + error(i - 2)));
  return most;
}

}  // namespace flockwire::motion
