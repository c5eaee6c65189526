#pragma once

#include "protocols/raknet/protocol.hpp"

// RakNet's own messages inside a connection: the second half of the handshake, pings and goodbye. Each is the payload
// of a frame. Times are big-endian u64 milliseconds.
//
//   connected ping           | 00 | time |
//   connected pong           | 03 | echoed time | time |
//   connection request       | 09 | guid | time | encrypted u8 | password |
//   request accepted         | 10 | client's address | player u16 | local addresses | echoed time | time |
//   new incoming connection  | 13 | server's address | local addresses | echoed time | time |
//   disconnect               | 15 |

namespace flockwire::raknet {

/// Which fields count depends on the id.
struct ControlMessage {
  Id id = Id::connected_ping;
  /// The sender's clock, and the reading of the receiver's that this answers.
  std::uint64_t time_ms = 0;
  std::uint64_t echoed_ms = 0;
  Guid guid{};
  ByteView password;
  /// The receiver, as the sender sees it.
  Endpoint address;
  PlayerId player = server_player;
  /// Slots for the sender's local addresses. We leave them unused: they only leak the LAN's layout.
  std::size_t address_count = 0;
};

inline constexpr std::size_t max_address_count = 20;

/// Nothing if the id is none of these, or the message is malformed.
std::optional<ControlMessage> read_control(ByteView message);
ByteView write_control(const ControlMessage& message, DatagramBuffer& buffer);

}  // namespace flockwire::raknet
