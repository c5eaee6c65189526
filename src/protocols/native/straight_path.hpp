#pragma once

// Motion in straight lines. A character turns on the spot, so a curve through its past says nothing about its future,
// and would draw it where it has never been.

#include <flockwire/motion/sample.hpp>

#include <cstdint>
#include <span>

namespace flockwire::native {

/// The stamps, in microseconds, of samples to which a thing did not travel.
struct Teleports {
  std::span<const std::int64_t> stamps_us;

  bool between(Duration after, Duration until) const;
};

/// Whether the thing has started, stopped, swerved or been put elsewhere as no vehicle could.
bool is_abrupt(const motion::Sample& from, const motion::Sample& to);

Kinematics blend(const Kinematics& from, const Kinematics& to, double fraction);
/// Carries on at the sample's velocity and body rate, for at most 3 s.
Kinematics extrapolate(const motion::Sample& from, Duration stamp);
/// Holds still outside the two samples. Until a teleport, the thing keeps its course.
Kinematics interpolate(const motion::Sample& from, const motion::Sample& to, Duration stamp, Teleports teleports = {});

/// Hides a correction, as an offset that runs down evenly to nothing.
class ErrorFade {
 public:
  ErrorFade() = default;
  /// At `stamp`, `shown` was on the screen and `corrected` has replaced it. The gap closes about as fast as the thing
  /// itself moves, at `speed_mps`. One too wide to be anything but a teleport is not hidden.
  ErrorFade(const Kinematics& shown, const Kinematics& corrected, Duration stamp, double speed_mps);

  Kinematics apply(Kinematics state, Duration stamp) const;

 private:
  Vec3 offset_m_{0};
  Vec3 turn_rad_{0};
  Duration from_{};
  double span_s_ = 0;
};

}  // namespace flockwire::native
