#include <flockwire/motion/detail/prediction.hpp>

#include "base/geo/rotation.hpp"

#include <algorithm>
#include <cmath>

namespace flockwire::motion::detail {
namespace {

/// For an arc of x radians, given s = x^2: sin(x) / x and (1 - cos(x)) / x^2.
std::pair<double, double> arc_factors(double s) {
  // For a short arc the Taylor series is cheaper, and does not divide by zero.
  if (s < 0.1)
    return {1 + s * (-1.0 / 6 + s * (1.0 / 120 - s / 5040)), 0.5 + s * (-1.0 / 24 + s * (1.0 / 720 - s / 40320))};
  const double x = std::sqrt(s);
  return {std::sin(x) / x, (1 - std::cos(x)) / s};
}

}  // namespace

Prediction::Prediction(const Kinematics& start, const Vec3& acceleration_mps2, bool reported,
                       const Vec3& angular_acceleration_radps2, double coast_s)
    : start_(start),
      straight_mps2_(acceleration_mps2),
      angular_radps2_(angular_acceleration_radps2),
      halt_s_(coast_s),
      coast_s_(coast_s) {
  const double speed_squared = glm::dot(start.velocity_mps, start.velocity_mps);
  if (reported || speed_squared < 1e-12) return;
  const double growth = glm::dot(acceleration_mps2, start.velocity_mps) / speed_squared;
  straight_mps2_ = start.velocity_mps * growth;
  turning_mps2_ = acceleration_mps2 - straight_mps2_;
  turn_rate_squared_ = glm::dot(turning_mps2_, turning_mps2_) / speed_squared;
  if (growth < 0) halt_s_ = std::min(coast_s, -1 / growth);
}

Shown Prediction::unbraked(double t) const {
  const double moving_s = std::min(t, halt_s_);
  const double angle_squared = turn_rate_squared_ * moving_s * moving_s;
  const auto [sine, versine] = arc_factors(angle_squared);
  const double cosine = 1 - angle_squared * versine;
  const Vec3& velocity = start_.velocity_mps;
  Shown shown{.basis = Basis::predicted};
  shown.state.position_m =
      start_.position_m + (velocity * sine + (turning_mps2_ * versine + straight_mps2_ * 0.5) * moving_s) * moving_s;
  if (t < halt_s_) {
    shown.state.velocity_mps = velocity * cosine + (turning_mps2_ * sine + straight_mps2_) * t;
    shown.acceleration_mps2 = straight_mps2_ + turning_mps2_ * cosine - velocity * (turn_rate_squared_ * t * sine);
  }
  // An angular acceleration lasts only as long as a movement of the stick. The rate that it has built up remains.
  constexpr double stick_movement_s = 0.12;
  const double steering_s = std::min(t, stick_movement_s);
  const Vec3 turned = start_.body_rate_radps * t + angular_radps2_ * (steering_s * (t - steering_s / 2));
  shown.state.attitude = start_.attitude * geo::rotation_by(turned);
  shown.state.body_rate_radps = start_.body_rate_radps + angular_radps2_ * steering_s;
  return shown;
}

Shown Prediction::after(double t) const {
  // Over the last third of the coast, the same path is followed ever more slowly until it stops.
  const double braking_s = coast_s_ / 3;
  const double braked_s = std::min(t, coast_s_) - 2 * braking_s;
  if (braked_s <= 0) return unbraked(t);
  const double pace = t >= coast_s_ ? 0 : 1 - braked_s / braking_s;
  Shown shown = unbraked(2 * braking_s + braked_s * (1 + pace) / 2);
  shown.acceleration_mps2 =
      t >= coast_s_ ? Vec3{0} : shown.acceleration_mps2 * (pace * pace) - shown.state.velocity_mps / braking_s;
  shown.state.velocity_mps *= pace;
  shown.state.body_rate_radps *= pace;
  if (t >= coast_s_) shown.basis = Basis::stale;
  return shown;
}

}  // namespace flockwire::motion::detail
