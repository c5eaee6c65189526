// The path of the formation that `serve --demo` flies, and that the page's close view draws.
#pragma once

#include <flockwire/core/time.hpp>
#include <flockwire/geodesy/geodesy.hpp>

namespace flockwire::server {

/// Keflavik, where FlightGear 2020.3 starts and for which it ships scenery.
inline constexpr geo::Geodetic demo_centre{63.985, -22.6056, 2000 * geo::metres_per_foot};
inline constexpr double demo_speed_mps = 48;
inline constexpr int demo_aircraft = 4;

/// Where DEMO1 to DEMO4 (`index` 0 to 3) are: a finger four that flies a figure of eight every four minutes.
/// The rates are those of the path, so it serves as the truth to measure a prediction against.
Kinematics demo_flight(int index, Time time);

}  // namespace flockwire::server
