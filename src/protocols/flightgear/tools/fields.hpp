#pragma once

#include "tools/protocol.hpp"

#include <flockwire/flightgear/message.hpp>

namespace flockwire::tools {

Json flightgear_fields(const flightgear::MessageView& message);
std::string describe_flightgear(const Json& fields);

}  // namespace flockwire::tools
