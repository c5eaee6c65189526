#pragma once

// The JSON fields and the one-line summary that `flockwire decode` prints for an XPMP2 message.

#include "tools/protocol.hpp"

#include <flockwire/xpmp2/codec.hpp>

namespace flockwire::tools {

Json xpmp2_fields(const xpmp2::Message& message);
/// One line about what xpmp2_fields() gave.
std::string describe_xpmp2(const Json& fields);

}  // namespace flockwire::tools
