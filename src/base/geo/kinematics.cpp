#include <flockwire/geo/kinematics.hpp>

#include "base/geo/rotation.hpp"

#include <cmath>

namespace flockwire::geo {

Quat from_rotation_vector(const Vec3& rotation_rad) {
  return rotation_by(rotation_rad);
}

Vec3 to_rotation_vector(const Quat& rotation) {
  const Vec3 axis = Vec3{rotation.x, rotation.y, rotation.z} * (rotation.w < 0 ? -1.0 : 1.0);
  // The turn between two samples is small, and for it the series of the arc tangent is exact to 1e-12.
  if (const double t = glm::dot(axis, axis) / (rotation.w * rotation.w); t < 0.004) {
    return axis * (2 * (1 + t * (-1.0 / 3 + t * (1.0 / 5 + t * (-1.0 / 7 + t * (1.0 / 9))))) / std::abs(rotation.w));
  }
  const double sine = glm::length(axis);
  if (sine == 0) return axis;
  return axis * (2 * std::atan2(sine, std::abs(rotation.w)) / sine);
}

double angle_between_rad(const Quat& a, const Quat& b) {
  return glm::length(to_rotation_vector(glm::conjugate(a) * b));
}

bool is_finite(const Vec3& vector) {
  return std::isfinite(vector.x) && std::isfinite(vector.y) && std::isfinite(vector.z);
}

bool is_finite(const Kinematics& state) {
  return is_finite(state.position_m) && is_finite(state.velocity_mps) && is_finite(state.body_rate_radps) &&
         std::isfinite(glm::dot(state.attitude, state.attitude));
}

}  // namespace flockwire::geo
