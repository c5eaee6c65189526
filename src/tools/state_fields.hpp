#pragma once

#include "tools/json_line.hpp"
#include "tools/protocol.hpp"

namespace flockwire::tools {

/// Adds an entity's description, motion and controls to a JSON object.
void add_state_fields(JsonLine& line, const world::Identity& identity, const Kinematics& state,
                      const world::Controls& controls, bool on_globe);
void add_state_fields(Json& fields, const world::Identity& identity, const Kinematics& state,
                      const world::Controls& controls, bool on_globe);

}  // namespace flockwire::tools
