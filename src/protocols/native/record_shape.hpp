#pragma once

// The layout of a snapshot frame, which SnapshotSender writes and SnapshotReceiver reads.
//
//     frame:   varint round | u16 number of records | records, as bits
//     record:  1 if it has the next slot and the same shape, or else 0 | slot gap | 1 or else 0 and a shape
//              | entity id, in an introduction | parts | motion (see motion_coder.hpp)
//     shape:   2 bits kind | 3 bits parts | 1 bit motion | age | newer gap | older gap

#include "protocols/native/codes.hpp"
#include "protocols/native/source.hpp"

namespace flockwire::native {

/// Each direction of a connection numbers the entities it carries densely, so naming one takes a bit or a few.
using SlotNumber = std::uint16_t;
inline constexpr std::size_t max_slots = 65536;
inline constexpr Round max_round = Round{1} << 60;

// Parameters of the sized codes in a snapshot.
inline constexpr unsigned slot_gap_k = 0;
inline constexpr unsigned round_gap_k = 1;
inline constexpr unsigned length_k = 2;

/// What a snapshot's record holds. Neighbours nearly always agree, so it is written only when it changes.
struct RecordShape {
  /// The last is an extension: an introduction with an entity's final state, and its removal, in one.
  enum class Kind : std::uint8_t { update, introduce, remove, finish };

  Kind kind = Kind::update;
  /// A bit for each Part.
  unsigned parts = 0;
  bool has_motion = true;
  /// Rounds from the motion's version to the snapshot, from the newer baseline to the version, and from the older
  /// baseline to the newer. Zero gaps mean no such baseline.
  Round age = 0;
  Round newer_gap = 0;
  Round older_gap = 0;

  bool operator==(const RecordShape&) const = default;
  bool introduces() const { return kind == Kind::introduce || kind == Kind::finish; }

  void write(wire::BitWriter& out) const {
    out.bits(static_cast<unsigned>(kind), 2);
    if (kind == Kind::remove) return;
    out.bits(parts, part_count);
    out.bit(has_motion);
    if (!has_motion) return;
    for (const Round rounds : {age, newer_gap, older_gap})
      put_sized(out, static_cast<std::uint64_t>(rounds), round_gap_k);
  }

  static RecordShape read(wire::BitReader& in) {
    RecordShape shape{.kind = static_cast<Kind>(in.bits(2))};
    if (shape.kind == Kind::remove) return shape;
    shape.parts = static_cast<unsigned>(in.bits(part_count));
    shape.has_motion = in.bit();
    if (shape.has_motion) {
      for (Round* rounds : {&shape.age, &shape.newer_gap, &shape.older_gap}) {
        *rounds = static_cast<Round>(std::min<std::uint64_t>(get_sized(in, round_gap_k), max_round));
      }
    }
    const bool complete = shape.parts == all_parts && shape.has_motion && shape.newer_gap == 0;
    if (shape.introduces() && !complete) in.fail();
    return shape;
  }
};

}  // namespace flockwire::native
