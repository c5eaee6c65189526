#include "protocols/native/straight_path.hpp"

#include "protocols/native/motion.hpp"

#include <flockwire/motion/tracker.hpp>

#include <algorithm>

namespace flockwire::native {
namespace {

// A change of velocity is abrupt if it is at least this large, this share of the speed, and this sudden.
constexpr double abrupt_change_mps = 1.5;
constexpr double abrupt_share = 0.5;
constexpr double abrupt_acceleration_mps2 = 15;
/// A sender is silent while at rest, so the time since its last sample does not say how long a start or a hop took.
constexpr double departure_s = 0.1;
constexpr double shortest_fade_s = 0.1;
constexpr double longest_fade_s = 0.4;

bool rests(const Kinematics& state) {
  return state.velocity_mps == Vec3{0} && state.body_rate_radps == Vec3{0};
}

Vec3 turn_from(const Quat& from, const Quat& to) {
  return geo::to_rotation_vector(glm::conjugate(from) * to);
}

}  // namespace

bool Teleports::between(Duration after, Duration until) const {
  return std::any_of(stamps_us.begin(), stamps_us.end(), [&](std::int64_t stamp_us) {
    return from_stamp_us(stamp_us) > after && from_stamp_us(stamp_us) <= until;
  });
}

bool is_abrupt(const motion::Sample& from, const motion::Sample& to) {
  if (rests(from.state) && rests(to.state)) return true;
  const double change_mps = glm::distance(from.state.velocity_mps, to.state.velocity_mps);
  const double speed_mps = std::max(glm::length(from.state.velocity_mps), glm::length(to.state.velocity_mps));
  const double span_s = rests(from.state) ? departure_s : to_seconds(to.stamp - from.stamp);
  return change_mps >= std::max({abrupt_change_mps, abrupt_share * speed_mps, abrupt_acceleration_mps2 * span_s});
}

Kinematics blend(const Kinematics& from, const Kinematics& to, double fraction) {
  if (fraction <= 0) return from;
  if (fraction >= 1) return to;
  const auto between = [fraction](const Vec3& a, const Vec3& b) { return a + (b - a) * fraction; };
  return {between(from.position_m, to.position_m),
          from.attitude * geo::from_rotation_vector(turn_from(from.attitude, to.attitude) * fraction),
          between(from.velocity_mps, to.velocity_mps), between(from.body_rate_radps, to.body_rate_radps)};
}

Kinematics extrapolate(const motion::Sample& from, Duration stamp) {
  const Duration coast = motion::TrackerOptions{}.coast;
  const double span_s = to_seconds(std::clamp<Duration>(stamp - from.stamp, {}, coast));
  Kinematics state = from.state;
  state.position_m += state.velocity_mps * span_s;
  if (state.body_rate_radps != Vec3{0}) state.attitude *= geo::from_rotation_vector(state.body_rate_radps * span_s);
  if (stamp - from.stamp >= coast) state.velocity_mps = state.body_rate_radps = Vec3{0};
  return state;
}

Kinematics interpolate(const motion::Sample& from, const motion::Sample& to, Duration stamp, Teleports teleports) {
  if (stamp < to.stamp && teleports.between(from.stamp, to.stamp)) return extrapolate(from, stamp);
  double span_s = to_seconds(to.stamp - from.stamp);
  if (rests(from.state)) {
    const double speed_mps = glm::length(to.state.velocity_mps);
    const double distance_m = glm::distance(from.state.position_m, to.state.position_m);
    span_s = std::min(span_s, speed_mps > 0 && distance_m > 0 ? distance_m / speed_mps : departure_s);
  }
  if (stamp >= to.stamp || span_s <= 0) return to.state;
  return blend(from.state, to.state, 1 - to_seconds(to.stamp - stamp) / span_s);
}

ErrorFade::ErrorFade(const Kinematics& shown, const Kinematics& corrected, Duration stamp, double speed_mps)
    : offset_m_(shown.position_m - corrected.position_m),
      turn_rad_(turn_from(corrected.attitude, shown.attitude)),
      from_(stamp) {
  const double gap_m = glm::length(offset_m_);
  if (gap_m > motion::TrackerOptions{}.teleport_m + speed_mps * longest_fade_s) return;
  span_s_ = gap_m < speed_mps * longest_fade_s ? std::max(gap_m / speed_mps, shortest_fade_s) : longest_fade_s;
}

Kinematics ErrorFade::apply(Kinematics state, Duration stamp) const {
  const double elapsed_s = to_seconds(stamp - from_);
  if (elapsed_s < 0 || elapsed_s >= span_s_) return state;
  state.position_m += offset_m_ * (1 - elapsed_s / span_s_);
  state.attitude *= geo::from_rotation_vector(turn_rad_ * std::max(1 - elapsed_s / shortest_fade_s, 0.0));
  return state;
}

}  // namespace flockwire::native
