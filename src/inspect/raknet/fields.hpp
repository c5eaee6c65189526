#pragma once

#include "inspect/protocol.hpp"
#include "raknet/channels.hpp"
#include "raknet/offline.hpp"

namespace flockwire::inspect {

/// Adds what `decode` prints for each kind of RakNet message. Only the application's have `hex`.
void add_raknet_fields(const raknet::OfflineMessage& message, Json& fields);
void add_raknet_fields(const raknet::Delivery& message, Json& fields);

}  // namespace flockwire::inspect
