// Which aircraft a pilot is shown in the present.
#pragma once

#include "base/core/text.hpp"

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

namespace flockwire::presenter {

enum class Present : std::uint8_t { nearby, wingmen, everyone, nobody };

/// How near is nearby, unless the user says otherwise.
inline constexpr double usual_nearby_m = 5000;
/// Leaving takes a little more distance than entering, so that an aircraft on the edge does not go back and forth.
inline constexpr double leaving_distance = 1.2;

/// Whether a list that a user typed has that callsign, in any letter case.
inline bool names(const std::vector<std::string>& list, std::string_view callsign) {
  return std::ranges::any_of(list, [&](const std::string& name) { return equal_ignoring_case(name, trim(callsign)); });
}

}  // namespace flockwire::presenter
