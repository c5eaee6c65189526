#pragma once

#include "protocols/flightgear/gateway/pilot.hpp"

#include <flockwire/core/node.hpp>

#include <deque>
#include <string>
#include <unordered_map>

namespace flockwire::server::fg {

/// Speaks to one pilot at a time in FlightGear's chat.
///
/// Only an aircraft can chat, so we send one that is deep in the earth below the pilot, for as long as there is
/// something to say. Each of the pilot's messages earns at most one of ours, so a forged address gains nothing.
class Announcer {
 public:
  /// Older releases of FlightGear cut a line here.
  static constexpr std::size_t longest_line = 127;
  /// Beyond this, the oldest that have not been shown are left out.
  static constexpr std::size_t most_waiting_lines = 6;

  /// A longer text takes several lines.
  void say(const Pilot& pilot, std::string_view text);
  /// Call it for each of a local pilot's position messages.
  void answer(const Pilot& pilot, Time now, DatagramSink& out);
  void remove(const Pilot& pilot) { listeners_.erase(pilot.slot); }

 private:
  struct Listener {
    std::deque<std::string> waiting;
    std::string line;
    Time line_ends_at = Time::min();
  };

  std::unordered_map<world::Slot, Listener> listeners_;
};

}  // namespace flockwire::server::fg
