#pragma once

// The messages of the control channel: one byte for the type, and then the fields that each struct lists.

#include "protocols/native/frames.hpp"
#include "protocols/native/parts.hpp"

#include <flockwire/native/keys.hpp>

#include <variant>

namespace flockwire::native::control {

inline constexpr std::uint32_t max_owned_entities = 32768;
inline constexpr std::uint32_t min_tick_period_us = 1'000'000 / 240;
inline constexpr std::uint32_t max_tick_period_us = 1'000'000;
inline constexpr std::size_t max_roster_entries = 1 << 18;

/// The server's first message to a client that it admits. It comes again, for its token, when the client changes
/// address.
struct Accept {
  ClientId client{};
  bool may_spawn = false;
  std::uint32_t max_entities = 0;
  std::optional<ResetToken> reset_token{};
  /// The rest is only for a client whose greeting was extended.
  bool extended = false;
  bool resumed = false;
  /// The highest that the session has used in an entity's id, so that a resumed client does not use one again.
  std::uint32_t last_serial = 0;
  /// Zero without ticks.
  std::uint32_t tick_period_us = 0;
  std::optional<ResumeToken> resume_token{};

  void fields(auto&& io) {
    io(client, may_spawn, Varint<std::uint32_t>{max_entities});
    io.optional(reset_token);
    io.require(max_entities <= max_owned_entities);
    if (!io.extension(extended)) return;
    io(Flags{&extended, &resumed}, Varint<std::uint32_t>{last_serial}, Varint<std::uint32_t>{tick_period_us});
    io.require(tick_period_us == 0 || (tick_period_us >= min_tick_period_us && tick_period_us <= max_tick_period_us));
    io.optional(resume_token);
  }
};

struct Refuse {
  std::string reason;

  void fields(auto&& io) { io(Text{reason, max_reason_bytes}); }
};

/// Refuses a client with another template, and gives it ours so that it can name the differences.
struct Mismatch {
  std::string template_text;

  void fields(auto&& io) { io(Text{template_text, schema::max_template_bytes}); }
};

/// Comes before the accept if the client's template is another, but the server allows added messages. The client
/// leaves, or else numbers its payloads as this template does.
struct Dictionary : Mismatch {};

/// Clients that have joined or left.
struct Roster {
  struct Entry {
    ClientId client{};
    bool joined = false;
    std::string name;

    void fields(auto&& io) {
      io(Varint<ClientId>{client}, joined);
      if (joined) io(Text{name, max_name_bytes});
    }
  };
  std::vector<Entry> entries;

  void fields(auto&& io) { io.list(entries, max_roster_entries); }
};

inline Error taken_away() {
  return {"the server took it away", ErrorCode::not_permitted};
}

/// Tells a client that an entity it spawned is no longer its own. The client ignores this once a snapshot has
/// introduced the entity, because snapshots then report the change.
struct Revoke {
  EntityId entity{};
  std::string reason;
  ErrorCode code = ErrorCode::other;

  void fields(auto&& io) {
    io(entity, Text{reason, max_reason_bytes});
    if (io.extension(code != ErrorCode::other)) io(code);
  }
};

/// A client removes an entity that was transferred to it. A snapshot cannot say so if none has yet named the entity.
struct Remove {
  EntityId entity{};
  std::uint32_t epoch = 0;

  void fields(auto&& io) { io(entity, epoch); }
};

/// An entity's private state, for the one client that may know it.
struct Private {
  EntityId entity{};
  /// An encoded payload. Empty tells the client to forget it.
  std::string payload;

  void fields(auto&& io) { io(entity, Text{payload, max_state_bytes + max_payload_tag_bytes}); }
};

/// The first byte is the alternative's index plus one. A client sends Interest and Remove; its first Interest says it
/// is ready.
using Message = std::variant<Accept, Refuse, Mismatch, Roster, Revoke, Interest, Remove, Dictionary, Private>;

Bytes encode(Message message);
std::optional<Message> decode(ByteView bytes);

Result<> check(const Interest& interest);

}  // namespace flockwire::native::control
