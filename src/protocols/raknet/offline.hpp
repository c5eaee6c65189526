#pragma once

#include "protocols/raknet/protocol.hpp"

// The messages that need no connection: discovery, and the first half of the handshake. Numbers are big-endian, the
// magic is 16 fixed bytes, and a guid has 8. An address takes 7 bytes for IPv4 and 29 for IPv6.
//
//   unconnected ping      | 01 or 02 | time u64 | magic | guid |
//   unconnected pong      | 1c | time u64 | guid | magic | advertisement |
//   open request 1        | 05 | magic | version u8 | zeros up to the MTU |
//   open reply 1          | 06 | magic | guid | has cookie u8 | [cookie u32] | MTU u16 | [zeros up to the MTU] |
//   open request 2        | 07 | magic | [cookie u32 | 00] | server's address | MTU u16 | guid |
//   open reply 2          | 08 | magic | guid | client's address | MTU u16 | encrypted u8 |
//   incompatible version  | 19 | version u8 | magic | guid |
//   other refusals        | id | magic | guid |

namespace flockwire::raknet {

/// Which fields count depends on the id.
struct OfflineMessage {
  Id id = Id::unconnected_ping;
  /// The sender's guid.
  Guid guid{};
  /// The time of a ping, which its pong echoes.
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
