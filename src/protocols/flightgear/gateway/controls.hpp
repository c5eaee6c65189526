#pragma once

// Converts between FlightGear's properties and the world's controls: gear, flaps, engines and lights.

#include <flockwire/flightgear/message.hpp>
#include <flockwire/world/entity.hpp>

namespace flockwire::server::fg {

/// FlightGear sends no light but the navigation lights, so the others are guessed from engines and gear.
world::Controls read_controls(const flightgear::MessageView& message);

/// Appends the properties that show `controls` on most models.
void append_controls(const world::Controls& controls, flightgear::Packet& packet);

}  // namespace flockwire::server::fg
