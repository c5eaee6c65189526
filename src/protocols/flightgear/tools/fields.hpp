#pragma once

// What `decode` prints for a FlightGear message.

#include "tools/protocol.hpp"

#include <flockwire/flightgear/message.hpp>

namespace flockwire::tools {

Json flightgear_fields(const flightgear::MessageView& message);
Json delay_record_fields(ByteView datagram);
/// The same fields as one line of text.
std::string describe_flightgear(const Json& fields);

}  // namespace flockwire::tools
