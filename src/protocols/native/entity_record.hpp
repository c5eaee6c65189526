#pragma once

#include "protocols/native/message_record.hpp"
#include "protocols/native/motion.hpp"

#include <flockwire/native/peer.hpp>

namespace flockwire::native {

/// One state of an entity, in a datagram that needs no key and no other datagram to be read. It is the form in which
/// recordings keep native entities. No server accepts it. The envelope's token is the entity's id, and its body is:
///
///     u8 flags | i64 stamp | 13 f64 of kinematics | text description | text controls | custom state, if any
struct EntityRecord {
  EntityId id{};
  ClientId owner{};
  bool on_globe = true;
  /// The entity is gone, and this was its last state.
  bool removed = false;
  world::Identity identity;
  /// On the server's clock.
  Duration stamp{};
  Kinematics state;
  world::Controls controls;
  RecordedPayload custom{};
};

Bytes encode_record(EntityRecord record);
std::optional<EntityRecord> decode_record(ByteView datagram);

}  // namespace flockwire::native
