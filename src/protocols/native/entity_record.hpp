#pragma once

#include "protocols/native/motion.hpp"

#include <flockwire/core/bytes.hpp>
#include <flockwire/native/peer.hpp>

namespace flockwire::native {

/// One state of an entity, in a datagram that needs no key and no other datagram to be read. It is the form in which
/// recordings keep native entities. No server accepts it.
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
};

Bytes encode_record(const EntityRecord& record);
std::optional<EntityRecord> decode_record(ByteView datagram);

}  // namespace flockwire::native
