#pragma once

#include <flockwire/core/time.hpp>

#include <optional>

namespace flockwire::flightgear {

/// FlightGear's clock counts UTC seconds from a midnight, if the pilot's computer is set right. This is the delay that
/// a stamp then implies, unless that is under `least` or longer than it by more than any path on earth.
inline std::optional<Duration> delay_by_utc(Duration stamp, Duration unix_arrival, Duration least) {
  using namespace std::chrono_literals;
  const Duration delay = from_seconds(std::remainder(to_seconds(unix_arrival % 24h - stamp % 24h), 86400));
  if (delay < least - 5ms || delay > least + 350ms) return std::nullopt;
  return std::max(delay, least);
}

}  // namespace flockwire::flightgear
