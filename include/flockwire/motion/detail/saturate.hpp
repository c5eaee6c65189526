#pragma once

#include <flockwire/core/time.hpp>

#include <algorithm>

namespace flockwire::motion::detail {

/// Bounds a stamp from the network as from_seconds() does, so that adding or subtracting two cannot overflow.
constexpr Duration saturate(Duration stamp) {
  constexpr Duration limit = std::chrono::seconds{4'000'000'000};
  return std::clamp(stamp, -limit, limit);
}

}  // namespace flockwire::motion::detail
