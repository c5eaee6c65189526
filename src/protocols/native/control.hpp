#pragma once

// The messages of the control channel.

#include <flockwire/native/peer.hpp>

#include <variant>

namespace flockwire::native::control {

/// The server's first word to a client that it lets in.
struct Accept {
  ClientId client{};
  bool may_spawn = false;
  std::uint32_t max_entities = 0;
};

struct Refuse {
  std::string reason;
};

/// Refuses a client with another template, and gives it ours so that it can name the differences.
struct Mismatch {
  std::string template_text;
};

struct Roster {
  struct Entry {
    ClientId client{};
    /// Nothing if it has left.
    std::optional<std::string> name;
  };
  std::vector<Entry> entries;
};

inline constexpr std::string_view taken_away = "the server took it away";

/// For an entity that the client spawned. If a snapshot has introduced it, snapshots will tell its fate instead.
struct Revoke {
  EntityId entity{};
  std::string reason;
};

/// A client removes an entity that was transferred to it. A snapshot cannot say so if none has yet named the entity.
struct Remove {
  EntityId entity{};
  std::uint32_t tenure = 0;
};

/// The first byte is the alternative's index plus one. A client sends the last two; its first Interest says it is
/// ready.
using Message = std::variant<Accept, Refuse, Mismatch, Roster, Revoke, Interest, Remove>;

Bytes encode(const Message& message);
std::optional<Message> decode(ByteView bytes);

Result<> check(const Interest& interest);

inline constexpr std::uint32_t max_owned_entities = 32768;
inline constexpr std::size_t max_roster_entries = 1 << 18;

}  // namespace flockwire::native::control
