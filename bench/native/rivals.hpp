#pragma once

#include "protocols/native/scenarios.hpp"

namespace flockwire::bench {

/// Prints the bytes for each update of the same fleet in the native protocol, in XPMP2's and in FlightGear's.
void compare_with_rivals(std::span<const test::Flight> flights, std::size_t seconds);

}  // namespace flockwire::bench
