#include "protocols/lludp/dead_reckoning.hpp"

namespace flockwire::lludp {
namespace {

/// The velocity that is sent is a mean over one step of the server's physics.
constexpr double physics_step_s = 1.0 / 45;

}  // namespace

ObjectMotion in_real_time(const ObjectMotion& sent, double dilation) {
  return {.position_m = sent.position_m,
          .velocity_mps = (sent.velocity_mps - sent.acceleration_mps2 * (physics_step_s / 2)) * dilation,
          .acceleration_mps2 = sent.acceleration_mps2 * (dilation * dilation),
          .rotation = glm::normalize(sent.rotation),
          .angular_velocity_radps = sent.angular_velocity_radps * dilation};
}

ObjectMotion carried_on(const ObjectMotion& motion, Duration elapsed) {
  const double t = to_seconds(elapsed);
  ObjectMotion later = motion;
  later.position_m += (motion.velocity_mps + motion.acceleration_mps2 * (t / 2)) * t;
  later.velocity_mps += motion.acceleration_mps2 * t;
  later.rotation = geo::from_rotation_vector(motion.angular_velocity_radps * t) * motion.rotation;
  return later;
}

ObjectMotion composed(const ObjectMotion& parent, const ObjectMotion& child) {
  const Vec3& spin = parent.angular_velocity_radps;
  const Vec3 arm = parent.rotation * child.position_m;
  const Vec3 own_velocity = parent.rotation * child.velocity_mps;
  return {.position_m = parent.position_m + arm,
          .velocity_mps = parent.velocity_mps + glm::cross(spin, arm) + own_velocity,
          .acceleration_mps2 = parent.acceleration_mps2 + glm::cross(spin, glm::cross(spin, arm) + 2.0 * own_velocity) +
                               parent.rotation * child.acceleration_mps2,
          .rotation = parent.rotation * child.rotation,
          .angular_velocity_radps = spin + parent.rotation * child.angular_velocity_radps};
}

Kinematics to_kinematics(const ObjectMotion& motion) {
  return {motion.position_m, motion.rotation, motion.velocity_mps,
          glm::conjugate(motion.rotation) * motion.angular_velocity_radps};
}

}  // namespace flockwire::lludp
