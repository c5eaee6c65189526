#pragma once

// Decides who may use a callsign when messages under it come from more than one place.

#include "protocols/flightgear/gateway/pilot.hpp"

namespace flockwire::server::fg {

/// What to make of a message under a callsign that someone holds.
enum class Claim : std::uint8_t {
  /// It comes from where the holder is.
  holder,
  /// The same flight, from a new port or address.
  moved,
  /// The port before a move has spoken again, so there were two pilots all along. The first keeps the callsign.
  returned,
  /// The holder has started afresh.
  restarted,
  /// The holder's own message, late or by a second path.
  duplicate,
  /// Someone else wants the same callsign.
  rival,
};

bool is_same_origin(const Origin& a, const Origin& b);

/// The protocol has no sessions. So the verdict rests on how long the holder has been silent, and on whether the
/// message continues the holder's flight.
Claim judge_claim(const Pilot& holder, const Origin& origin, const flightgear::MessageView& message, Time now);

}  // namespace flockwire::server::fg
