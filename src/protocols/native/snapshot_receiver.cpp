#include "protocols/native/snapshot_receiver.hpp"

namespace flockwire::native {
namespace {

/// False if the replica lacks a baseline that the record names.
bool find_baselines(const Replica& replica, const RecordShape& shape, Round version, Baselines& known) {
  if (shape.newer_gap == 0) return true;
  known.newer = replica.history.find(version - shape.newer_gap);
  if (shape.older_gap != 0) known.older = replica.history.find(version - shape.newer_gap - shape.older_gap);
  return known.newer != nullptr && (shape.older_gap == 0 || known.older != nullptr);
}

}  // namespace

struct SnapshotReceiver::Frame {
  Round round;
  wire::BitReader in;
  MotionCoder coder;
  RecordShape shape;
  std::size_t record_start_bits = 0;
};

FrameResult SnapshotReceiver::read(ByteView body, Listener& listener) {
  wire::ByteReader header(body);
  const auto round = static_cast<Round>(get_varint(header, max_round));
  const auto count = header.be<std::uint16_t>();
  if (!header.ok() || round == 0) return FrameResult::malformed;
  Frame frame{round, wire::BitReader(header.rest())};
  SlotNumber number = 0;
  for (unsigned i = 0; i < count; ++i, ++number) {
    frame.record_start_bits = frame.in.offset_bits();
    if (!frame.in.bit()) {
      number = static_cast<SlotNumber>(number + get_sized(frame.in, slot_gap_k));
      if (!frame.in.bit()) frame.shape = RecordShape::read(frame.in);
    }
    if (!frame.in.ok() || number >= max_slots_) return FrameResult::malformed;
    if (number >= slots_.size()) slots_.resize(std::size_t{number} + 1);
    look_ahead(number, listener);
    if (const FrameResult result = read_record(frame, slots_[number], listener); result != FrameResult::accepted)
      return result;
  }
  return FrameResult::accepted;
}

// Records nearly always go through the slots in order.
void SnapshotReceiver::look_ahead(std::size_t number, const Listener& listener) const {
  constexpr std::size_t distance = 4;
  if (number + 2 * distance < slots_.size() && slots_[number + 2 * distance].replica) {
    prefetch(slots_[number + 2 * distance].replica->history);
  }
  if (number + distance < slots_.size() && slots_[number + distance].replica) {
    slots_[number + distance].replica->history.prefetch_recent();
    listener.expect_change(*slots_[number + distance].replica);
  }
}

FrameResult SnapshotReceiver::read_record(Frame& frame, Slot& slot, Listener& listener) {
  using Kind = RecordShape::Kind;
  const RecordShape& shape = frame.shape;
  const bool fresh = frame.round > slot.round;
  if (shape.kind == Kind::remove) {
    if (fresh) vacate(slot, listener);
    slot.round = std::max(slot.round, frame.round);
    return FrameResult::accepted;
  }

  Version version{.round = frame.round - shape.age};
  Baselines known;
  EntityId id{};
  if (shape.introduces()) {
    const std::uint64_t creator = get_sized(frame.in, length_k);
    id = static_cast<EntityId>(creator << 32 | get_sized(frame.in, length_k));
  } else if (slot.replica && frame.round >= slot.introduced &&
             find_baselines(*slot.replica, shape, version.round, known)) {
    id = slot.replica->id;
  } else {
    return FrameResult::declined;
  }
  read_parts(frame, fresh && shape.kind == Kind::update ? slot.replica.get() : nullptr);
  if (shape.has_motion) version.motion = frame.coder.read(frame.in, version.round, known);
  if (!frame.in.ok() || version.round <= 0 || id == EntityId{}) return FrameResult::malformed;

  if (!slot.replica || slot.replica->id != id) {
    if (!fresh || id == slot.finished) return FrameResult::accepted;
    vacate(slot, listener);
    slot.replica = std::make_unique<Replica>(Replica{.id = id});
    slot.introduced = frame.round;
  }
  apply(frame, slot, version, listener);
  return FrameResult::accepted;
}

void SnapshotReceiver::read_parts(Frame& frame, const Replica* patched) {
  wire::BitReader& in = frame.in;
  for (std::size_t part = 0; frame.shape.parts >> part != 0; ++part) {
    if ((frame.shape.parts >> part & 1) == 0) continue;
    const std::uint64_t size = get_sized(in, length_k);
    const bool patch = in.bit();
    if (size > max_part_bytes[part]) return in.fail();
    Bytes& bytes = parts_[part];
    if (patch && patched != nullptr) {
      bytes = patched->parts[part];
      if (size != bytes.size()) return in.fail();
    } else {
      bytes.assign(static_cast<std::size_t>(size), 0);
    }
    for (std::uint8_t& byte : bytes) {
      if (!patch || in.bit()) byte = in.be<std::uint8_t>();
    }
  }
}

void SnapshotReceiver::apply(const Frame& frame, Slot& slot, const Version& version, Listener& listener) {
  Replica& replica = *slot.replica;
  ReplicaChange change{.bits = frame.in.offset_bits() - frame.record_start_bits};
  if (frame.shape.has_motion) {
    change.moved = replica.history.size() == 0 || version.round > replica.history[0].round;
    // A late version is kept too: once this packet is acknowledged, it may be named as a baseline.
    replica.history.put(version);
  }
  if (frame.round > slot.round) {
    slot.round = frame.round;
    for (std::size_t part = 0; frame.shape.parts >> part != 0; ++part) {
      if ((frame.shape.parts >> part & 1) == 0 || replica.parts[part] == parts_[part]) continue;
      replica.parts[part] = parts_[part];
      change.parts |= 1U << part;
    }
  }
  if (change.moved || change.parts != 0) listener.on_change(replica, change);
  if (frame.shape.kind != RecordShape::Kind::finish) return;
  replica.changed_last = change.moved || change.parts != 0;
  slot.finished = replica.id;
  vacate(slot, listener);
}

void SnapshotReceiver::vacate(Slot& slot, Listener& listener) {
  if (slot.replica) listener.on_remove(*slot.replica);
  slot.replica.reset();
}

}  // namespace flockwire::native
