#pragma once

// The identifiers of peers, players, connections, shared objects and message types.

#include <cstdint>
#include <stdexcept>

namespace flockwire::raknet {

/// Names a peer for one run. It is no credential.
enum class Guid : std::uint64_t {};

/// The number that a server gives a client (RakNet's system index). Both ends of a connection know it.
enum class PlayerId : std::uint16_t {};
/// RakNet's "unassigned", which stands for the server itself.
inline constexpr PlayerId server_player{0xffff};

/// Names one object on every machine.
enum class NetworkId : std::uint64_t {};
inline constexpr NetworkId no_object{~std::uint64_t{0}};

/// A Peer's own name for one of its connections. It is never reused, so a stale one cannot reach a stranger.
enum class ConnectionId : std::uint64_t {};
inline constexpr ConnectionId no_connection{0};

/// The type id of an application message. One of RakNet's own ids does not compile.
struct UserId {
  static constexpr int first = 134;

  consteval explicit UserId(int wire_id) : value(static_cast<std::uint8_t>(wire_id)) {
    if (wire_id < first || wire_id > 255) throw std::out_of_range("application message ids run from 134 to 255");
  }

  std::uint8_t value;
};

/// RakNet's `ID_USER_PACKET_ENUM + index`, for an index from 0 to 121.
consteval UserId user_id(int index) {
  return UserId(UserId::first + index);
}

}  // namespace flockwire::raknet
