#pragma once

// The JSON fields of RakNet messages.

#include "protocols/raknet/channels.hpp"
#include "protocols/raknet/offline.hpp"
#include "tools/protocol.hpp"

namespace flockwire::tools {

/// Adds what `decode` prints for each kind of RakNet message. Only the application's have `hex`.
void add_raknet_fields(const raknet::OfflineMessage& message, Json& fields);
void add_raknet_fields(const raknet::Delivery& message, Json& fields);

}  // namespace flockwire::tools
