#pragma once

// The figures of docs/native-games.md.

#include <cstdint>

namespace flockwire::bench {

void measure_shots(std::uint64_t seeds);
void measure_crowd();
void measure_props();

}  // namespace flockwire::bench
