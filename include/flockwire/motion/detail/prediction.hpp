#pragma once

#include <flockwire/motion/sample.hpp>

namespace flockwire::motion::detail {

/// The path onward from the newest sample, prepared so that each frame costs a few dozen multiplications.
class Prediction {
 public:
  Prediction() = default;
  /// An acceleration that the sender reported is followed as a parabola. One that we inferred is followed as a vehicle
  /// would: round a circle, and braking to a halt without backing up.
  Prediction(const Kinematics& start, const Vec3& acceleration_mps2, bool reported,
             const Vec3& angular_acceleration_radps2, double coast_s);

  Shown after(double t) const;

 private:
  Shown unbraked(double t) const;

  Kinematics start_;
  Vec3 straight_mps2_{0};
  Vec3 turning_mps2_{0};
  Vec3 angular_radps2_{0};
  double turn_rate_squared_ = 0;
  double halt_s_ = 0;
  double coast_s_ = 0;
};

}  // namespace flockwire::motion::detail
