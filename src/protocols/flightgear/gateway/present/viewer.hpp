#pragma once

#include "protocols/flightgear/presenter/simulator_feed.hpp"
#include "world/spatial_index.hpp"

#include <vector>

namespace flockwire::server::fg {

/// A simulator whose lag the server compensates.
struct Viewer {
  presenter::SimulatorFeed feed{{.is_far = true}};
  /// One way between it and us.
  Duration delay{};
  /// The aircraft that it is shown in the present: wingmen, then the others from the nearest.
  std::vector<world::Slot> shown;
  Time choose_at{};
  /// Its entry among the compensator's deadlines.
  Time deadline = never;
};

}  // namespace flockwire::server::fg
