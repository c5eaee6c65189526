#pragma once

// A capture's times, which are Unix time, as text.

#include <flockwire/core/time.hpp>

#include <string>

namespace flockwire::tools {

/// `1700000000.123456`
std::string unix_seconds(Time time);
/// `2023-11-14T22:13:20.123Z`, or without the milliseconds.
std::string iso_time(Time time, bool milliseconds = true);

}  // namespace flockwire::tools
