#pragma once

#include "inspect/json_line.hpp"
#include "inspect/protocol.hpp"

namespace flockwire::inspect {

/// Adds an entity's description, motion and controls to a JSON object.
void add_state_fields(JsonLine& line, const world::Identity& identity, const Kinematics& state,
                      const world::Controls& controls, bool on_globe);
void add_state_fields(Json& fields, const world::Identity& identity, const Kinematics& state,
                      const world::Controls& controls, bool on_globe);

}  // namespace flockwire::inspect
