#pragma once

#include "protocols/flightgear/presenter/simulator_feed.hpp"
#include "world/spatial_index.hpp"

#include <vector>

namespace flockwire::server::fg {

/// A simulator whose lag the server compensates.
struct Viewer {
  struct Waiting {
    presenter::SharedMessage message;
    Time arrival;
    world::Slot sender;
    /// The sender's Pilot::clock_behind_s.
    double clock_behind_s;
  };

  /// Messages wait for the viewer's next turn, so that what the feed knows of each aircraft is fetched from memory once
  /// for both receiving and sending.
  std::vector<Waiting> waiting;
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
