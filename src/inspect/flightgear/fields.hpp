#pragma once

#include "inspect/protocol.hpp"

#include <flockwire/flightgear/message.hpp>

namespace flockwire::inspect {

Json flightgear_fields(const flightgear::MessageView& message);
std::string describe_flightgear(const Json& fields);

}  // namespace flockwire::inspect
