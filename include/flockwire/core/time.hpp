#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>

namespace flockwire {

using Duration = std::chrono::nanoseconds;

/// Tags the caller's own timeline. It has no now(): every call is told the time.
struct LocalClock {
  using duration = Duration;
};

/// An instant on the caller's timeline, whose origin is free. A reading of another machine's clock is a Duration.
using Time = std::chrono::time_point<LocalClock, Duration>;

/// The deadline of something that has nothing to wait for.
inline constexpr Time never = Time::max();

constexpr double to_seconds(Duration duration) {
  return std::chrono::duration<double>(duration).count();
}

/// Rounds to nanoseconds. NaN gives zero and the result saturates at 126 years, so the sum or difference of any two
/// results is defined, whatever a packet claims.
inline Duration from_seconds(double seconds) {
  constexpr double limit = 4e9;
  if (std::isnan(seconds)) return {};
  return Duration{static_cast<Duration::rep>(std::clamp(seconds, -limit, limit) * 1e9 + std::copysign(0.5, seconds))};
}

}  // namespace flockwire
