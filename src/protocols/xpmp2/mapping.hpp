#pragma once

// How the bridge words one side's aircraft for the other.

#include "protocols/xpmp2/type_table.hpp"

#include <flockwire/world/entity.hpp>
#include <flockwire/xpmp2/receiver.hpp>

namespace flockwire::xpmp2 {

/// The same for a name on every run and machine, in a block of Mode S addresses that no country has. Raise
/// `attempt` if it is taken.
AircraftId stable_id(std::string_view name, unsigned attempt = 0);

/// One to seven letters, digits, `-` or `_`: from the label, else the flight number, the registration or the id.
/// Raise `attempt` if it is taken; its end is then replaced by two characters that depend on the id.
std::string make_callsign(const Aircraft& aircraft, unsigned attempt = 0);

Description describe_entity(const world::Identity& identity, const TypeTable& types, const Settings& settings);

world::Controls to_controls(const Aircraft& aircraft);
world::Update to_update(const RemoteAircraft& aircraft);
/// `speed_mps` turns the wheels.
void apply_controls(const world::Controls& controls, double speed_mps, Aircraft& aircraft);

}  // namespace flockwire::xpmp2
