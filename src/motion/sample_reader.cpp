#include "motion/sample_reader.hpp"

#include <algorithm>
#include <cmath>

namespace flockwire::motion {
namespace {

std::optional<Vec3> claimed_velocity(const Sample& sample) {
  return sample.has_velocity ? std::optional(sample.state.velocity_mps) : std::nullopt;
}

std::optional<Vec3> claimed_body_rate(const Sample& sample) {
  return sample.has_body_rate ? std::optional(sample.state.body_rate_radps) : std::nullopt;
}

bool claims_rest(const Sample& sample) {
  return claimed_velocity(sample) == Vec3{0} && claimed_body_rate(sample) == Vec3{0};
}

/// The turn between two attitudes, with as many whole turns added as the body rate suggests.
Vec3 turn_between(const Quat& from, const Quat& to, const Vec3& expected) {
  // Well short of half a turn, the shortest way round is the right one.
  if (glm::length(expected) < 2) return geo::to_rotation_vector(glm::conjugate(from) * to);
  return expected + geo::to_rotation_vector(glm::conjugate(from * geo::from_rotation_vector(expected)) * to);
}

}  // namespace

Reading SampleReader::begin(const Sample& sample) {
  latest_ = sample;
  step_velocity_.reset();
  position_.seed(claimed_velocity(sample));
  attitude_.seed(claimed_body_rate(sample));
  return reading();
}

bool SampleReader::is_teleport(const Sample& sample, const Step& step) const {
  constexpr double hardest_acceleration_mps2 = 100;
  constexpr double fastest_unannounced_mps = 3000;
  const Vec3 velocity = step.change / step.dt;
  // Two steps in a row that agree within 20% are motion, however fast. So is a first step with nothing to judge it by.
  if (step_velocity_ ? glm::distance(velocity, *step_velocity_) < 0.2 * glm::length(velocity)
                     : !sample.has_velocity && glm::length(velocity) < fastest_unannounced_mps) {
    return false;
  }
  const double speed = std::max(glm::length(position_.trend().rate), glm::length(step.rate.value_or(Vec3{0})));
  // The acceleration allowed grows with speed, from 1 g at rest to 10 g.
  const double acceleration = std::min(hardest_acceleration_mps2, 10 + speed);
  return glm::length(step.change) > teleport_m_ + (1.5 * speed + acceleration * step.dt / 2) * step.dt;
}

Reading SampleReader::next(const Sample& sample) {
  const double dt = to_seconds(sample.stamp - latest_.stamp);
  const Step moved{dt, sample.state.position_m - latest_.state.position_m, claimed_velocity(sample)};
  const Vec3 expected_turn =
      sample.has_body_rate ? (sample.state.body_rate_radps + latest_.state.body_rate_radps) * (dt / 2) : Vec3{0};
  const bool unturned = sample.state.attitude == latest_.state.attitude;
  Step turned{dt, unturned ? Vec3{0} : turn_between(latest_.state.attitude, sample.state.attitude, expected_turn),
              claimed_body_rate(sample)};

  const bool teleported = is_teleport(sample, moved);
  // Over a long silence, the way travelled says little about the motion at its end.
  constexpr double outage_s = 2.5;
  const bool outage = dt > outage_s && sample.has_velocity && sample.state.velocity_mps != latest_.state.velocity_mps;
  const bool stops_or_starts = trust_ != Trust::nothing && (claims_rest(sample) || claims_rest(latest_));
  const bool believed = stops_or_starts || (trust_ == Trust::everything && sample.has_velocity && sample.has_body_rate);
  if (teleported && !sample.has_velocity && glm::length(turned.change) < 0.5) {
    latest_ = sample;  // It was moved without turning, so it most likely keeps its velocity.
  } else if (teleported || outage || believed) {
    begin(sample);
  } else {
    latest_ = sample;
    position_.update(moved);
    turned.may_be_parked = position_.standing();
    attitude_.update(turned);
  }
  step_velocity_ = moved.change / dt;
  Reading result = reading();
  result.teleported = teleported;
  result.abrupt = result.abrupt || stops_or_starts;
  return result;
}

Reading SampleReader::reading() const {
  const Trend& position = position_.trend();
  const Trend& attitude = attitude_.trend();
  const bool paused = position.rate == Vec3{0} && latest_.state.velocity_mps != Vec3{0};
  const bool reported = latest_.acceleration_mps2 && !paused;
  return {
      .state = {latest_.state.position_m + position.correction,
                latest_.state.attitude * geo::from_rotation_vector(attitude.correction), position.rate, attitude.rate},
      .acceleration_mps2 = reported ? *latest_.acceleration_mps2 : position.acceleration,
      .angular_acceleration_radps2 = attitude.acceleration,
      .acceleration_reported = reported,
      .abrupt = position.abrupt};
}

}  // namespace flockwire::motion
