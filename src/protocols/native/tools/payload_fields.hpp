#pragma once

#include "protocols/native/message_record.hpp"
#include "tools/protocol.hpp"

#include <flockwire/schema/template.hpp>

namespace flockwire::tools {

/// A recorded payload's type and size, with its values if `messages` has that type, or else its bytes in hex.
Json native_payload_fields(const native::RecordedPayload& recorded, const schema::Template& messages);

}  // namespace flockwire::tools
