#include "protocols/xpmp2/motion_estimator.hpp"

#include <algorithm>

namespace flockwire::xpmp2 {
namespace {

constexpr double stamp_wrap_s = 65536 * seconds_per_step;
/// A displacement over less time than this is mostly rounding error.
constexpr double shortest_measure_s = 2e-3;
/// Over more time than this, a displacement cuts the corner of the path, and the aircraft may have turned right round.
constexpr double longest_measure_s = 1.5;
/// About 15 g. More means that the aircraft was put somewhere else.
constexpr double greatest_acceleration_mps2 = 150;
constexpr double acceleration_smoothing_s = 0.25;
/// Below this speed, a position says too little about how much time has passed.
constexpr double least_timing_speed_mps = 5;
constexpr double loss_memory_records = 200;
/// A full record that is further than this from where we expected it means that the aircraft was put elsewhere.
constexpr double least_jump_m = 50;
/// How well a position can be predicted over no time at all. An acceleration of 1 m/s^2 is assumed on top of it.
constexpr double position_noise_m = 0.05;
/// An identical datagram within this time is a duplicate, however short the aircraft's interval.
constexpr double duplicate_window_s = 0.02;

/// Between two velocities, turning and changing speed evenly.
Vec3 turn_between(const Vec3& from, const Vec3& to, double fraction) {
  const Vec3 straight = from + (to - from) * fraction;
  if (glm::dot(from, to) <= 0) return straight;
  const double speed = glm::length(from) + (glm::length(to) - glm::length(from)) * fraction;
  return glm::normalize(straight) * speed;
}

/// The time between two records by the sender's stamps, unless the arrivals contradict them, as where a replay starts
/// over.
std::optional<double> stamped_span_s(const Arrival& from, const Arrival& to) {
  if (!from.stamp || !to.stamp) return std::nullopt;
  const double waited_s = to_seconds(to.time - from.time);
  const double wrapped_s = static_cast<std::uint16_t>(*to.stamp - *from.stamp) * seconds_per_step;
  const double delay_s = std::remainder(waited_s - wrapped_s, stamp_wrap_s);
  return std::abs(delay_s) < 1 ? std::optional(waited_s - delay_s) : std::nullopt;
}

}  // namespace

MotionEstimator::MotionEstimator(const Details& first, const Arrival& arrival)
    : clock_(arrival.time), previous_(arrival), pose_{first.place(), first.attitude.angles()} {
  sample_.state.position_m = geo::to_ecef(pose_.place);
  sample_.state.attitude = geo::to_attitude(pose_.place, pose_.angles);
  sample_.has_velocity = sample_.has_body_rate = false;
}

bool MotionEstimator::apply(const Details& details, const Arrival& arrival) {
  auto timing = time_record(details.elapsed_steps, arrival);
  if (!timing) return false;
  pose_.place = details.place();
  const Vec3 position_m = geo::to_ecef(pose_.place);
  const Vec3 moved_m = position_m - std::exchange(sample_.state.position_m, position_m);

  // How far along its path the aircraft turns out to be says how long the gaps really were.
  const double flown_s = timing->interval_s + timing->gap_s;
  const Vec3 expected_mps = velocity_after(flown_s / 2);
  const Vec3 along_mps = timing->gap_s > 0 ? expected_mps : gap_velocity_mps_;
  const double speed_mps = glm::length(along_mps);
  if (!arrival.stamp && speed_mps > least_timing_speed_mps && flown_s < longest_measure_s) {
    const Vec3 miss_m = moved_m - expected_mps * flown_s - along_mps * timing->revision_s;
    const double sigma_m = position_noise_m + flown_s * flown_s / 2;
    timing->revision_s +=
        clock_.observe_error(glm::dot(miss_m, along_mps) / (speed_mps * speed_mps), sigma_m / speed_mps);
  }

  // After differences, the step to a full record holds their summed errors too, and is no measure of speed.
  const double span_s = timing->gap_s > 0 ? timing->span_s() : timing->interval_s;
  bool continuous = span_s < longest_measure_s;
  if (place_is_exact_ && span_s > shortest_measure_s && (continuous || measurements_ == 0 || timing->gap_s == 0)) {
    continuous = learn_velocity(moved_m / span_s, span_s, span_s);
  } else {
    measured_age_s_ += span_s;
    if (!bridged_gap_ && glm::length(moved_m - expected_mps * flown_s) > least_jump_m) continuous = false;
  }
  place_is_exact_ = true;
  gap_velocity_mps_ = Vec3{0};
  finish(details.attitude, span_s, continuous);
  return true;
}

bool MotionEstimator::apply(const PositionChange& change, const Arrival& arrival) {
  const auto timing = time_record(change.elapsed_steps, arrival);
  if (!timing) return false;
  pose_.place = change.applied_to(pose_.place);
  pose_.place.lat_deg = std::clamp(pose_.place.lat_deg, -90.0, 90.0);
  Vec3 position_m = geo::to_ecef(pose_.place);
  const bool measurable = timing->interval_s > shortest_measure_s;
  const Vec3 mean_mps = measurable ? (position_m - sample_.state.position_m) / timing->interval_s : velocity_after(0);

  if (timing->gap_s > 0) gap_velocity_mps_ = velocity_in_gap(mean_mps, *timing);
  if (const Vec3 fill_m = gap_velocity_mps_ * (timing->gap_s + timing->revision_s); fill_m != Vec3{0}) {
    position_m += fill_m;
    pose_.place = geo::to_geodetic(position_m);
  }
  sample_.state.position_m = position_m;
  place_is_exact_ = false;

  const double span_s = timing->gap_s > 0 ? timing->span_s() : timing->interval_s;
  const bool continuous = !measurable || learn_velocity(mean_mps, timing->interval_s, span_s);
  finish(change.attitude, span_s, continuous);
  return true;
}

std::optional<MotionEstimator::Timing> MotionEstimator::time_record(std::uint16_t elapsed_steps,
                                                                    const Arrival& arrival) {
  const double waited_s = to_seconds(arrival.time - previous_.time);
  double interval_s = elapsed_steps * seconds_per_step;
  double known_gap_s = -1;
  if (const auto span_s = stamped_span_s(previous_, arrival)) {
    if (*span_s < seconds_per_step / 2) return std::nullopt;
    if (elapsed_steps == 0) interval_s = *span_s;
    known_gap_s = *span_s - interval_s > seconds_per_step / 2 ? *span_s - interval_s : 0;
  } else {
    if (!arrival.stamp && arrival.hash == previous_.hash && waited_s < std::max(interval_s / 2, duplicate_window_s))
      return std::nullopt;
    // A sender that has restarted knows of no previous record.
    if (elapsed_steps == 0) interval_s = std::min(waited_s, stamp_wrap_s);
  }
  previous_ = arrival;
  const TickClock::Step step = clock_.advance(interval_s, arrival.time, known_gap_s);

  bridged_gap_ = step.gap_s > 0;
  const double lost = std::round(step.gap_s / std::max(clock_.usual_interval_s(), shortest_measure_s));
  if (lost > 0) loss_ = 1 - (1 - loss_) * std::exp(-lost / loss_memory_records);
  loss_ -= loss_ / loss_memory_records;
  return Timing{interval_s, step.gap_s, step.revision_s};
}

Vec3 MotionEstimator::velocity_after(double seconds) const {
  return measured_mps_ + acceleration_mps2_ * std::min(measured_age_s_ + seconds, longest_measure_s);
}

/// The mean, by Simpson's rule, between the velocities measured on either side.
Vec3 MotionEstimator::velocity_in_gap(const Vec3& next_mps, const Timing& timing) const {
  if (measurements_ == 0) return next_mps;
  const double between_s = measured_age_s_ + timing.gap_s + timing.interval_s / 2;
  const auto at = [&](double share) {
    return turn_between(measured_mps_, next_mps, (measured_age_s_ + timing.gap_s * share) / between_s);
  };
  return (at(0) + 4.0 * at(0.5) + at(1)) / 6.0;
}

/// `mean_mps` held over the last `over_s` of the `span_s` since the previous sample. Returns false for a jump.
bool MotionEstimator::learn_velocity(const Vec3& mean_mps, double over_s, double span_s) {
  const double between_s = std::max(measured_age_s_ + span_s - over_s / 2, shortest_measure_s);
  const Vec3 acceleration_mps2 = (mean_mps - measured_mps_) / between_s;
  if (measurements_ > 0 && glm::length(acceleration_mps2) > greatest_acceleration_mps2) {
    // One impossible acceleration means that the aircraft jumped. Two in a row mean that the old velocity was wrong.
    if (!std::exchange(just_jumped_, true)) return false;
    measurements_ = 0;
  }
  if (measurements_ == 0) {
    acceleration_mps2_ = Vec3{0};
  } else {
    const double weight = std::max(1.0 / measurements_, between_s / (between_s + acceleration_smoothing_s));
    acceleration_mps2_ += (acceleration_mps2 - acceleration_mps2_) * weight;
  }
  measurements_ = std::min(measurements_ + 1, 100);
  measured_mps_ = mean_mps;
  measured_age_s_ = over_s / 2;
  just_jumped_ = false;
  return true;
}

void MotionEstimator::finish(const Attitude& attitude, double span_s, bool continuous) {
  Kinematics& state = sample_.state;
  pose_.angles = attitude.angles();
  const Quat before = std::exchange(state.attitude, geo::to_attitude(pose_.place, pose_.angles));
  if (!continuous) {
    // The best guess after a jump or a long silence: as fast as before, wherever the nose now points.
    measured_mps_ = state.attitude * (glm::conjugate(before) * state.velocity_mps);
    measured_age_s_ = 0;
    acceleration_mps2_ = Vec3{0};
  }
  if (!continuous || span_s >= longest_measure_s) {
    state.body_rate_radps = Vec3{0};
  } else if (span_s > shortest_measure_s) {
    state.body_rate_radps = geo::to_rotation_vector(glm::conjugate(before) * state.attitude) / span_s;
  }
  // Until two velocities can be compared, take it that the path turns as the nose does.
  if (measurements_ == 1) acceleration_mps2_ = glm::cross(state.attitude * state.body_rate_radps, measured_mps_);
  state.velocity_mps = velocity_after(0);
  sample_.stamp = from_seconds(clock_.stamp_s());
  sample_.has_velocity = sample_.has_body_rate = measurements_ > 0;
  if (measurements_ > 0) sample_.acceleration_mps2 = acceleration_mps2_;
}

}  // namespace flockwire::xpmp2
