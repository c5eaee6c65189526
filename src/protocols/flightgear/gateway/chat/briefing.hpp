// What the server tells a pilot about lag compensation.
#pragma once

#include "protocols/flightgear/gateway/present/compensator.hpp"

#include <string>
#include <vector>

namespace flockwire::server::fg {

/// Whether compensation is on for that pilot, how good it is, and what would improve it most.
std::vector<std::string> brief(const Pilot& pilot, const Compensator& compensator, const Settings& settings);

}  // namespace flockwire::server::fg
