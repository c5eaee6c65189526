#include <flockwire/wire/quantiser.hpp>

#include <cmath>

namespace flockwire::wire {

std::uint32_t Quantiser::encode(double value) const {
  if (!(value > min)) return 0;
  if (value >= max) return max_code;
  return static_cast<std::uint32_t>(std::llround((value - min) / (max - min) * max_code));
}

}  // namespace flockwire::wire
