#include "protocols/native/snapshot_sender.hpp"

#include "protocols/native/datagrams.hpp"
#include "protocols/native/usage_meter.hpp"

#include <algorithm>

namespace flockwire::native {
namespace {

// Estimates of the size of a record, for filling a packet before one has been written for the slot.
constexpr std::uint16_t usual_removal_bits = 4;
constexpr std::uint16_t usual_introduction_bits = 400;
/// A packet's header, acknowledgements and tag count against the budget too.
constexpr std::size_t usual_packet_overhead = packet_header_bytes + 6 + tag_bytes;
/// A budget that allows less than this in a round is saved up over several, or headers would use most of it.
constexpr double least_worthwhile_bytes = 160;
/// When what moves uses the whole budget, scenery still goes first once in this many rounds.
constexpr unsigned scenery_turn = 4;
constexpr std::size_t prefetch_distance = 6;

void write_part(wire::BitWriter& out, const Attribute& part, Round acked) {
  const auto is_new = [acked](Round changed) { return changed > acked; };
  const auto changes =
      static_cast<std::size_t>(std::count_if(part.byte_changed.begin(), part.byte_changed.end(), is_new));
  // A patch costs a bit for each byte, so it pays only if fewer than seven in eight have changed.
  const bool patch = part.resized <= acked && 8 * changes < 7 * part.bytes.size();
  put_sized(out, part.bytes.size(), length_k);
  out.bit(patch);
  if (!patch) return out.bytes(part.bytes);
  for (std::size_t i = 0; i < part.bytes.size(); ++i) {
    out.bit(is_new(part.byte_changed[i]));
    if (is_new(part.byte_changed[i])) out.be(part.bytes[i]);
  }
}

unsigned parts_to_send(const Source& source, Round acked) {
  if (acked == 0) return all_parts;
  unsigned parts = 0;
  for (std::size_t i = 0; source.parts_changed > acked && i < part_count; ++i) {
    if (source.parts[i].changed > acked) parts |= 1U << i;
  }
  return parts;
}

}  // namespace

struct SnapshotSender::Frame {
  wire::BitWriter out;
  MotionCoder coder;
  RecordShape shape;
  SlotNumber next_slot = 0;

  void begin_record(SlotNumber slot, const RecordShape& next) {
    const auto gap = static_cast<SlotNumber>(slot - next_slot);
    const bool same_shape = next == shape;
    next_slot = static_cast<SlotNumber>(slot + 1);
    out.bit(gap == 0 && same_shape);
    if (gap == 0 && same_shape) return;
    put_sized(out, gap, slot_gap_k);
    out.bit(same_shape);
    if (!same_shape) next.write(out);
    shape = next;
  }
};

void SnapshotSender::configure(std::optional<ClientId> receiver, std::size_t slots) {
  receiver_ = receiver;
  max_slots_ = std::min(slots, max_slots);
}

bool SnapshotSender::add(std::shared_ptr<Source> source, Round round, float nearness) {
  if (free_.empty()) {
    if (slots_.size() >= max_slots_) return false;
    free_.push(static_cast<SlotNumber>(slots_.size()));
    slots_.emplace_back();
  }
  slots_[free_.top()] = {
      .source = std::move(source), .since = round, .nearness = nearness, .last_bits = usual_introduction_bits};
  free_.pop();
  grew_ = true;
  return true;
}

void SnapshotSender::withdraw(Slot& slot, Round round) {
  slot.leaving = true;
  slot.since = round;
  slot.sent = slot.acked = slot.newer = slot.older = 0;
  slot.nearness = 1;
  slot.last_bits = usual_removal_bits;
}

void SnapshotSender::begin_removal(Slot& slot) const {
  const Source& source = *slot.source;
  const bool owed = source.ended && source.owner != receiver_ && source.changed > slot.acked && may_see(source);
  // Release 0.1 has no record for both, so its removal waits until the last state is acknowledged.
  if (owed && !extended_) return;
  withdraw(slot, round_);
  slot.finishing = owed;
  if (owed) slot.last_bits = usual_introduction_bits;
}

/// Something at rest that the receiver has yet to see. It does not go stale while it waits.
bool SnapshotSender::is_scenery(const Slot& slot) {
  return slot.unknown && slot.source->history[0].motion.at_rest();
}

bool SnapshotSender::is_due(const Slot& slot) const {
  if (slot.sent == 0) return true;
  if (slot.leaving) return false;
  const Source& source = *slot.source;
  return (source.owner == receiver_ ? source.handed_over : source.changed) > slot.sent;
}

void SnapshotSender::begin_round(Round round, double budget_bytes) {
  // While everything fits, slot order is both the quickest and the smallest.
  by_priority_ = std::exchange(grew_, false) || next_ < queue_.size();
  round_ = round;
  credit_bytes_ = std::min(credit_bytes_ + budget_bytes, 2 * budget_bytes);
  needs_round_ = false;
  queue_.clear();
  next_ = 0;
  for (std::size_t number = 0; number < slots_.size(); ++number) {
    Slot& slot = slots_[number];
    if (!slot.source) continue;
    if (slot.source->removed && !slot.leaving) begin_removal(slot);
    if (!is_due(slot)) continue;
    slot.priority += slot.nearness * slot.source->priority;
    queue_.push_back(static_cast<SlotNumber>(number));
  }
  if (by_priority_) sort_by_urgency();
}

void SnapshotSender::sort_by_urgency() {
  const bool scenery_first = scenery_waited_ + 1 >= scenery_turn;
  const auto border = std::partition(queue_.begin(), queue_.end(),
                                     [&](SlotNumber number) { return is_scenery(slots_[number]) == scenery_first; });
  border_ = static_cast<std::size_t>(border - queue_.begin());
  const bool has_scenery = scenery_first ? border_ > 0 : border_ < queue_.size();
  scenery_waited_ = has_scenery ? scenery_waited_ + 1 : 0;
  const auto more_urgent = [this](SlotNumber a, SlotNumber b) {
    return std::pair(slots_[b].priority, a) < std::pair(slots_[a].priority, b);
  };
  std::sort(queue_.begin(), border, more_urgent);
  std::sort(border, queue_.end(), more_urgent);
}

// Takes a little more than a packet's worth of the most urgent, and puts them in slot order, which codes smallest.
// That order wraps round from the most urgent of all, so it is never the one squeezed out.
std::size_t SnapshotSender::arrange_batch(std::size_t room_bits) {
  if (!by_priority_) return queue_.size();
  std::size_t end = next_;
  const std::size_t limit = next_ < border_ ? border_ : queue_.size();
  for (std::size_t bits = 0; end < limit && bits < room_bits + room_bits / 8; ++end) {
    bits += slots_[queue_[end]].last_bits;
  }
  const auto batch = std::span(queue_).subspan(next_, end - next_);
  const SlotNumber first = *std::max_element(batch.begin(), batch.end(), [this](SlotNumber a, SlotNumber b) {
    return slots_[a].priority < slots_[b].priority;
  });
  std::sort(batch.begin(), batch.end(), [first](SlotNumber a, SlotNumber b) {
    return static_cast<SlotNumber>(a - first) < static_cast<SlotNumber>(b - first);
  });
  return end;
}

Round SnapshotSender::write_record(Frame& frame, SlotNumber number) const {
  using Kind = RecordShape::Kind;
  const Slot& slot = slots_[number];
  if (slot.leaving && !slot.finishing) {
    frame.begin_record(number, {.kind = Kind::remove});
    return 0;
  }
  Source& source = *slot.source;
  const RoundMotion& motion = source.motion_for(round_, slot.newer, slot.older);
  const Kind whole = slot.finishing ? Kind::finish : Kind::introduce;
  const RecordShape shape{.kind = slot.acked == 0 ? whole : Kind::update,
                          .parts = parts_to_send(source, slot.acked),
                          .has_motion = motion.version != 0,
                          .age = motion.version != 0 ? round_ - motion.version : 0,
                          .newer_gap = motion.baselines > 0 ? motion.version - slot.newer : 0,
                          .older_gap = motion.baselines > 1 ? slot.newer - slot.older : 0};
  frame.begin_record(number, shape);
  if (shape.introduces()) {
    put_sized(frame.out, static_cast<std::uint64_t>(source.id) >> 32, length_k);
    put_sized(frame.out, static_cast<std::uint32_t>(source.id), length_k);
  }
  for (std::size_t i = 0; shape.parts >> i != 0; ++i) {
    if ((shape.parts >> i & 1) != 0) write_part(frame.out, source.parts[i], slot.acked);
  }
  if (shape.has_motion) frame.coder.write(frame.out, motion.coded);
  return motion.version;
}

void SnapshotSender::look_ahead(const Slot& slot) const {
  if (!slot.source) return;
  prefetch(slot.source->cache_entry(round_, slot.newer));
  slot.source->history.prefetch_recent();
}

bool SnapshotSender::write_batch(Frame& frame, std::size_t wanted_bits, CarriedRecords& carried) {
  const std::size_t end = arrange_batch(wanted_bits - frame.out.size_bits());
  for (; next_ < end && frame.out.size_bits() < wanted_bits; ++next_) {
    if (next_ + prefetch_distance < end) look_ahead(slots_[queue_[next_ + prefetch_distance]]);
    Slot& slot = slots_[queue_[next_]];
    // Since the round began, an acknowledgement may have freed the slot. A new owner must start from the state at the
    // handover, which only the next round has. What has just been hidden must not be sent at all.
    if (!slot.source || (!slot.leaving && (slot.source->handed_over > round_ || !may_see(*slot.source)))) continue;
    const wire::BitWriter before = frame.out;
    const Round version = write_record(frame, queue_[next_]);
    if (!frame.out.ok()) {
      frame.out = before;
      return false;
    }
    slot.last_bits = static_cast<std::uint16_t>(frame.out.size_bits() - before.size_bits());
    if (slot.source->usage != nullptr) count_sent(*slot.source->usage, slot.last_bits);
    slot.sent = round_;
    slot.priority = 0;
    if (is_scenery(slot)) scenery_waited_ = 0;
    if (sent_ && version != 0) sent_->on_sent(slot.source->id, {carried.packet, version});
    carried.records.push_back({queue_[next_], version});
  }
  return frame.out.size_bits() < wanted_bits;
}

std::size_t SnapshotSender::write(wire::ByteWriter& out, CarriedRecords& carried) {
  const std::size_t start = out.size();
  put_varint(out, static_cast<std::uint64_t>(round_));
  const ByteSpan count = out.reserve(2);
  std::array<std::uint8_t, max_datagram_bytes> buffer;
  Frame frame{wire::BitWriter(ByteSpan(buffer).first(out.remaining()))};
  carried.round = round_;
  const auto wanted_bits = 8 * static_cast<std::size_t>(std::min(std::max(credit_bytes_, least_worthwhile_bytes),
                                                                 static_cast<double>(out.remaining())));
  while (next_ < queue_.size() && write_batch(frame, wanted_bits, carried)) {
  }
  wire::ByteWriter(count).be(static_cast<std::uint16_t>(carried.records.size()));
  out.bytes(frame.out.written());
  if (!carried.records.empty()) credit_bytes_ -= static_cast<double>(out.size() - start + usual_packet_overhead);
  return carried.records.size();
}

void SnapshotSender::on_acked(const CarriedRecords& carried) {
  if (sent_ && !carried.records.empty()) sent_->on_acked(carried.packet);
  for (const auto& [number, version] : carried.records) {
    Slot& slot = slots_[number];
    if (!slot.source || carried.round < slot.since) continue;
    if (slot.leaving) {
      if (sent_) sent_->forget(slot.source->id);
      slot.source.reset();
      free_.push(number);
      continue;
    }
    slot.unknown = false;
    needs_round_ = needs_round_ || slot.source->removed;
    slot.acked = std::max(slot.acked, carried.round);
    slot.sent = std::max(slot.sent, slot.acked);
    if (version > slot.newer) {
      slot.older = std::exchange(slot.newer, version);
    } else if (version < slot.newer) {
      slot.older = std::max(slot.older, version);
    }
  }
}

void SnapshotSender::on_lost(const CarriedRecords& carried) {
  for (const auto& record : carried.records) {
    Slot& slot = slots_[record.slot];
    if (slot.sent != carried.round) continue;
    slot.sent = slot.acked;
    needs_round_ = true;
  }
}

}  // namespace flockwire::native
