#include "protocols/native/motion.hpp"

#include <algorithm>
#include <cmath>

namespace flockwire::native {
namespace {

template <class Integer>
bool round_into(std::array<Integer, 3>& steps, const Vec3& value, std::int64_t bound) {
  const std::array parts{value.x, value.y, value.z};
  for (std::size_t i = 0; i < 3; ++i) {
    // Written so that NaN fails too.
    if (!(std::abs(parts[i]) <= static_cast<double>(bound))) return false;
    steps[i] = static_cast<Integer>(std::llround(parts[i]));
  }
  return true;
}

template <class Integer>
Vec3 to_vector(const std::array<Integer, 3>& steps) {
  return {static_cast<double>(steps[0]), static_cast<double>(steps[1]), static_cast<double>(steps[2])};
}

}  // namespace

std::int64_t to_stamp_us(Duration stamp) {
  const std::int64_t rounded = std::chrono::round<std::chrono::microseconds>(stamp).count();
  return std::clamp(rounded, -Motion::max_stamp_us, Motion::max_stamp_us);
}

std::optional<Motion> quantise(const Kinematics& state, Duration stamp, double position_step_m) {
  constexpr auto unit = static_cast<double>(Motion::attitude_unit);
  const Quat& q = state.attitude;
  const Vec3 rodrigues = Vec3{q.x, q.y, q.z} / std::copysign(glm::length(q) + std::abs(q.w), q.w);
  Motion motion{.stamp_us = to_stamp_us(stamp)};
  if (std::isfinite(q.w) && round_into(motion.position, state.position_m / position_step_m, Motion::max_position) &&
      round_into(motion.velocity, state.velocity_mps / (2 * position_step_m), Motion::max_velocity) &&
      round_into(motion.attitude, rodrigues * unit, Motion::attitude_unit + 1) &&
      round_into(motion.rate, state.body_rate_radps * double{Motion::rate_steps_per_radps}, Motion::max_rate)) {
    return motion;
  }
  return std::nullopt;
}

Kinematics dequantise(const Motion& motion, double position_step_m) {
  const Vec3 rodrigues = to_vector(motion.attitude) / double{Motion::attitude_unit};
  const double scale = 2 / (1 + glm::dot(rodrigues, rodrigues));
  return {.position_m = to_vector(motion.position) * position_step_m,
          .attitude = {scale - 1, scale * rodrigues.x, scale * rodrigues.y, scale * rodrigues.z},
          .velocity_mps = to_vector(motion.velocity) * (2 * position_step_m),
          .body_rate_radps = to_vector(motion.rate) / double{Motion::rate_steps_per_radps}};
}

}  // namespace flockwire::native
