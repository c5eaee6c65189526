#pragma once

#include <cstddef>

namespace flockwire::bench {

/// Prints one row: a server process against a process of clients, over loopback sockets.
void measure_scale(std::size_t clients, double seconds);
void print_scale_heading();

}  // namespace flockwire::bench
