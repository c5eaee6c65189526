#pragma once

#include <cstddef>

namespace flockwire::bench {

/// How often this thread has called operator new. The program must include allocations.cpp among its sources.
std::size_t allocations();

}  // namespace flockwire::bench
