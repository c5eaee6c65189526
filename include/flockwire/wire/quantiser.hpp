#pragma once

#include <cstdint>

namespace flockwire::wire {

/// Maps `min` to `max` evenly onto the codes 0 to `max_code`.
struct Quantiser {
  double min = 0;
  double max = 1;
  std::uint32_t max_code = 255;

  /// The nearest code. Values outside the range take its ends; NaN takes code 0.
  std::uint32_t encode(double value) const;
  double decode(std::uint32_t code) const { return min + (max - min) * code / max_code; }
};

}  // namespace flockwire::wire
