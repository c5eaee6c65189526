#pragma once

#include "protocols/raknet/protocol.hpp"

// The messages that need no connection: discovery, and the first half of the handshake.

namespace flockwire::raknet {

/// Which fields count depends on the id.
struct OfflineMessage {
  Id id = Id::unconnected_ping;
  /// The sender's.
  Guid guid{};
  /// A ping's, which its pong echoes.
  std::uint64_t time_ms = 0;
  std::uint8_t version = 0;
  std::uint16_t mtu = 0;
  /// Filled with zeros up to the MTU, to try the path. That is how request 1 states its MTU.
  bool padded = false;
  std::optional<std::uint32_t> cookie;
  /// The receiver, as the sender sees it.
  Endpoint address;
  bool encrypted = false;
  /// A pong's advertisement.
  ByteView data;
};

/// Whether the id is an offline one and the magic is in its place.
bool is_offline(ByteView datagram);
/// Nothing if it is not offline, or cut short.
std::optional<OfflineMessage> read_offline(ByteView datagram);
ByteView write_offline(const OfflineMessage& message, DatagramBuffer& buffer);

}  // namespace flockwire::raknet
