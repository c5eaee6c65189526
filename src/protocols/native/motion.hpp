#pragma once

#include <flockwire/core/time.hpp>
#include <flockwire/geo/kinematics.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>

namespace flockwire::native {

/// Kinematics in whole steps. Coding and prediction use only integers, so all parties agree to the last bit.
struct Motion {
  static constexpr std::int64_t attitude_unit = 4096;
  static constexpr std::int64_t rate_steps_per_radps = 600;

  // These bounds keep the predictor's products inside 64 bits.
  static constexpr std::int64_t max_stamp_us = (std::int64_t{1} << 52) - 1;
  static constexpr std::int64_t max_position = std::int64_t{1} << 40;
  static constexpr std::int64_t max_velocity = std::int64_t{1} << 30;
  static constexpr std::int64_t max_rate = std::int64_t{1} << 19;

  /// On the server's clock.
  std::int64_t stamp_us = 0;
  std::array<std::int64_t, 3> position{};
  /// In two position steps a second.
  std::array<std::int32_t, 3> velocity{};
  /// Modified Rodrigues parameters: the axis times tan(angle / 4). They are even in every direction, and rotations
  /// compose without a square root.
  std::array<std::int32_t, 3> attitude{};
  std::array<std::int32_t, 3> rate{};

  Duration stamp() const { return std::chrono::microseconds{stamp_us}; }
  bool at_rest() const { return velocity == decltype(velocity){} && rate == decltype(rate){}; }
  /// Whether this says nothing that `earlier` did not.
  bool repeats(const Motion& earlier) const {
    return position == earlier.position && attitude == earlier.attitude && velocity == earlier.velocity &&
           rate == earlier.rate && (stamp_us == earlier.stamp_us || at_rest());
  }
  bool operator==(const Motion&) const = default;
};

/// Rounds, and keeps within Motion's bound.
std::int64_t to_stamp_us(Duration stamp);
/// Keeps a stamp from the network within Motion's bound.
inline Duration from_stamp_us(std::int64_t stamp_us) {
  return std::chrono::microseconds{std::clamp(stamp_us, -Motion::max_stamp_us, Motion::max_stamp_us)};
}

/// Nothing if a value is not finite or is beyond Motion's bounds.
std::optional<Motion> quantise(const Kinematics& state, Duration stamp, double position_step_m);
Kinematics dequantise(const Motion& motion, double position_step_m);

}  // namespace flockwire::native
