#include <flockwire/geo/kinematics.hpp>

#include <cmath>

namespace flockwire::geo {

Quat from_rotation_vector(const Vec3& rotation_rad) {
  const double half_squared = glm::dot(rotation_rad, rotation_rad) / 4;
  // Trackers turn by small angles every frame; below 0.5 rad the series is exact to 1e-12 and needs no sine or root.
  if (half_squared < 1.0 / 16) {
    const double h = half_squared;
    const double cosine = 1 + h * (-1.0 / 2 + h * (1.0 / 24 + h * (-1.0 / 720 + h * (1.0 / 40320))));
    const double sinc = 1 + h * (-1.0 / 6 + h * (1.0 / 120 + h * (-1.0 / 5040 + h * (1.0 / 362880))));
    return {cosine, rotation_rad * (sinc / 2)};
  }
  const double half = std::sqrt(half_squared);
  return {std::cos(half), rotation_rad * (std::sin(half) / (2 * half))};
}

Vec3 to_rotation_vector(const Quat& rotation) {
  const Vec3 axis = Vec3{rotation.x, rotation.y, rotation.z} * (rotation.w < 0 ? -1.0 : 1.0);
  const double sine = glm::length(axis);
  if (sine < 1e-12) return 2.0 * axis;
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
