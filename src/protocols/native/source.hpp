#pragma once

// An entity as replication holds it: a Source on the side that sends it, and a Replica on each side that receives it.

#include "protocols/native/motion_coder.hpp"

#include <flockwire/native/peer.hpp>

#include <algorithm>
#include <vector>

namespace flockwire::native {

/// The parts of an entity besides its motion. Replication treats each as plain bytes.
enum Part : std::uint8_t { description_part, controls_part, custom_part };
inline constexpr std::size_t part_count = 3;
inline constexpr unsigned all_parts = (1U << part_count) - 1;
/// With these, any record fits one datagram.
inline constexpr std::array<std::size_t, part_count> max_part_bytes{400, 9, 504};

/// Bytes that remember when each last changed, so a receiver can be sent just what it lacks without old copies kept.
struct Attribute {
  Bytes bytes;
  std::vector<Round> byte_changed;
  Round resized = 0;
  Round changed = 0;

  void assign(ByteView value, Round round) {
    if (value.size() != bytes.size()) {
      bytes.assign(value.begin(), value.end());
      byte_changed.assign(value.size(), round);
      resized = changed = round;
    }
    for (std::size_t i = 0; i < value.size(); ++i) {
      if (std::exchange(bytes[i], value[i]) != value[i]) byte_changed[i] = changed = round;
    }
  }
};

/// An entity's motion as one round sends it to any receiver that has acknowledged the same two versions.
struct RoundMotion {
  Round round = 0;
  Round acked_newer = 0;
  Round acked_older = 0;
  /// Zero if the receiver has the latest.
  Round version = 0;
  /// How many of the two are still in the history.
  unsigned baselines = 0;
  CodedMotion coded;
};

/// An entity as its sender holds it, once for all receivers. Changes carry the number of the next round.
struct Source {
  Round changed = 0;
  Round parts_changed = 0;
  /// Once it has acknowledged this round, the owner is sent nothing more, since its own copy is newer.
  Round handed_over = 0;
  ClientId owner{};
  float priority = 1;
  bool removed = false;
  /// It was removed from the world, and not merely from this sender, so receivers are owed its last state.
  bool ended = false;
  /// Whether it is `hidden` or has `exceptions`, which saves reading those for most entities.
  bool restricted = false;
  /// The client whose character it is, if that is not the server.
  ClientId player{};
  /// Null unless usage is being measured.
  Usage* usage = nullptr;
  /// Scratch for a pass over one receiver's entities.
  std::uint64_t mark = 0;
  Vec3 position_m{0};
  History history;
  EntityId id{};
  /// Its name in a server's InterestIndex.
  std::optional<std::uint32_t> key;
  /// That index's count of additions, with this one.
  std::uint64_t addition = 0;
  /// Receivers with similar round trips share these, which saves coding the motion again and reading the history.
  std::array<RoundMotion, 4> recently_coded;
  std::array<Attribute, part_count> parts;
  bool hidden = false;
  /// The clients for whom the opposite holds, in order.
  std::vector<ClientId> exceptions;

  /// Such a client sees it wherever it is, and whatever is hidden.
  bool belongs_to(ClientId client) const { return owner == client || player == client; }
  bool visible_to(ClientId client) const {
    return !restricted || belongs_to(client) ||
           hidden == std::binary_search(exceptions.begin(), exceptions.end(), client);
  }
  /// Who gets its private state.
  ClientId confidant() const { return player != ClientId::server ? player : owner; }

  RoundMotion& cache_entry(Round round, Round acked_newer) {
    return recently_coded[static_cast<std::size_t>(round - acked_newer) % recently_coded.size()];
  }

  const RoundMotion& motion_for(Round round, Round acked_newer, Round acked_older) {
    RoundMotion& entry = cache_entry(round, acked_newer);
    if (entry.round == round && entry.acked_newer == acked_newer && entry.acked_older == acked_older) return entry;
    const Version& version = *history.as_of(round);
    if (version.round <= acked_newer) return entry = {round, acked_newer, acked_older};
    const Baselines known{history.find_baseline(acked_newer), history.find_baseline(acked_older)};
    const unsigned baselines = (known.newer != nullptr ? 1U : 0U) + (known.older != nullptr ? 1U : 0U);
    return entry = {round, acked_newer, acked_older, version.round, baselines, {version, known}};
  }

  void move(const Motion& motion, Round round) {
    history.put({round, motion});
    changed = round;
  }

  void assign(Part part, ByteView bytes, Round round) {
    parts[part].assign(bytes, round);
    if (parts[part].changed == round) changed = parts_changed = round;
  }

  /// The last owner was not sent its own changes, so every part counts as new.
  void hand_over(ClientId to, Round round) {
    owner = to;
    changed = parts_changed = handed_over = round;
    for (Attribute& part : parts) part.resized = part.changed = round;
  }
};

struct Entry;

/// An entity as a receiver holds it.
struct Replica {
  EntityId id{};
  /// On a client, the entry that shows it, if any.
  Entry* entry = nullptr;
  History history;
  std::array<Bytes, part_count> parts;
  /// The latest ownership epoch that the Listener has acted on.
  std::optional<std::uint32_t> handled_epoch;
  /// Its removal came together with a change.
  bool changed_last = false;
};

}  // namespace flockwire::native
