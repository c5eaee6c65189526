#pragma once

#include "tools/json_line.hpp"

#include <flockwire/world/entity.hpp>

namespace flockwire::tools {

/// Adds an entity's description, motion and controls to a JSON object.
void add_state_fields(JsonLine& line, const world::Identity& identity, const Kinematics& state,
                      const world::Controls& controls, bool on_globe);

}  // namespace flockwire::tools
