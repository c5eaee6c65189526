#pragma once

#include <flockwire/geo/kinematics.hpp>

#include <cmath>

namespace flockwire::geo {

/// from_rotation_vector(), for code that runs for every entity in every frame and so wants it inlined.
inline Quat rotation_by(const Vec3& rotation_rad) {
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

}  // namespace flockwire::geo
