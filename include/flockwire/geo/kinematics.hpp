#pragma once

#include <glm/ext/quaternion_common.hpp>
#include <glm/ext/quaternion_double.hpp>
#include <glm/ext/quaternion_geometric.hpp>
#include <glm/ext/vector_double3.hpp>
#include <glm/geometric.hpp>

#include <numbers>

namespace flockwire {

using Vec3 = glm::dvec3;
/// Constructed as (w, x, y, z).
using Quat = glm::dquat;

/// Where a thing is and how it moves. The world frame is ECEF on the globe, or any right-handed Cartesian frame.
/// On the globe, body axes are x forward, y right, z down.
struct Kinematics {
  Vec3 position_m{0};
  /// Turns body vectors into world vectors.
  Quat attitude{1, 0, 0, 0};
  /// In world axes.
  Vec3 velocity_mps{0};
  /// Roll, pitch and yaw rate, about the body axes.
  Vec3 body_rate_radps{0};
};

namespace geo {

constexpr double radians(double degrees) {
  return degrees * (std::numbers::pi / 180);
}

constexpr double degrees(double radians) {
  return radians * (180 / std::numbers::pi);
}

/// The rotation about the vector's direction by its length in radians.
Quat from_rotation_vector(const Vec3& rotation_rad);
/// The shorter way round: the result is at most pi long.
Vec3 to_rotation_vector(const Quat& rotation);
double angle_between_rad(const Quat& a, const Quat& b);

bool is_finite(const Vec3& vector);
bool is_finite(const Kinematics& state);

}  // namespace geo
}  // namespace flockwire
