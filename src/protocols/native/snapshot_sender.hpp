#pragma once

#include "protocols/native/motion_coder.hpp"
#include "protocols/native/record_shape.hpp"
#include "protocols/native/sent_versions.hpp"

#include <memory>
#include <queue>

namespace flockwire::native {

/// What one packet carried, kept until it is acknowledged or lost.
struct CarriedRecords {
  struct Record {
    SlotNumber slot = 0;
    /// Zero without motion.
    Round version = 0;
  };
  Round round = 0;
  Serial packet = 0;
  std::vector<Record> records;
};

/// Brings one receiver's copies of a set of entities up to date. Nothing is resent as it was: after a loss, the next
/// round sends the entity's present state against what the receiver has acknowledged.
class SnapshotSender {
 public:
  /// `receiver` is not sent the changes of entities that it owns.
  void configure(std::optional<ClientId> receiver, std::size_t slots);
  /// The receiver knows the extensions to release 0.1.
  void extend() { extended_ = true; }

  /// Starts remembering what was sent in that many rounds.
  void remember(std::size_t rounds) { sent_ = std::make_unique<SentVersions>(rounds); }
  const SentVersions* sent() const { return sent_.get(); }

  /// These two take effect in the round that must follow. add() fails when no slot is free.
  bool add(std::shared_ptr<Source> source, Round round, float nearness = 1);
  /// Sets each entity's `mark`, and asks `judge(const Source&)` for its nearness: zero withdraws it. False if
  /// any is still being withdrawn, and so cannot be added again yet.
  template <class Judge>
  bool review(Round round, std::uint64_t mark, const Judge& judge) {
    bool settled = true;
    for (Slot& slot : slots_) {
      if (!slot.source) continue;
      slot.source->mark = mark;
      settled = settled && !slot.leaving;
      if (slot.leaving) continue;
      slot.nearness = judge(*slot.source);
      if (slot.nearness == 0) withdraw(slot, round);
    }
    return settled;
  }

  /// Replaces what is left of the last round. The round may spend `budget_bytes`, less any debt.
  void begin_round(Round round, double budget_bytes);
  bool pending() const { return next_ < queue_.size() && credit_bytes_ > 0; }
  /// Whether something was lost, or has become ready for removal, since the last round began.
  bool needs_round() const { return needs_round_; }
  /// Writes a frame's body with as many records as fit, and returns their number.
  std::size_t write(wire::ByteWriter& out, CarriedRecords& carried);

  void on_acked(const CarriedRecords& carried);
  void on_lost(const CarriedRecords& carried);

 private:
  struct Slot {
    std::shared_ptr<Source> source;
    /// Packets of rounds before this one are about an earlier use of the slot.
    Round since = 0;
    Round sent = 0;
    Round acked = 0;
    /// The two newest acknowledged versions.
    Round newer = 0;
    Round older = 0;
    float nearness = 1;
    /// Grows with each round that the entity waits, so the least important is sent in the end.
    float priority = 0;
    std::uint16_t last_bits = 0;
    bool leaving = false;
    /// It is leaving, with its last state.
    bool finishing = false;
    /// The receiver has never acknowledged it.
    bool unknown = true;
  };
  struct Frame;

  static void withdraw(Slot& slot, Round round);
  void begin_removal(Slot& slot) const;
  bool may_see(const Source& source) const { return !receiver_ || source.visible_to(*receiver_); }
  bool is_due(const Slot& slot) const;
  static bool is_scenery(const Slot& slot);
  void sort_by_urgency();
  /// False once the frame is full.
  bool write_batch(Frame& frame, std::size_t wanted_bits, CarriedRecords& carried);
  std::size_t arrange_batch(std::size_t room_bits);
  void look_ahead(const Slot& slot) const;
  Round write_record(Frame& frame, SlotNumber number) const;

  std::vector<Slot> slots_;
  std::priority_queue<SlotNumber, std::vector<SlotNumber>, std::greater<>> free_;
  std::size_t max_slots_ = 0;
  std::optional<ClientId> receiver_;
  std::unique_ptr<SentVersions> sent_;

  Round round_ = 0;
  std::vector<SlotNumber> queue_;
  std::size_t next_ = 0;
  /// Where the queue changes from scenery to the rest, or the other way.
  std::size_t border_ = 0;
  /// Rounds in a row in which scenery has waited without any being sent.
  unsigned scenery_waited_ = 0;
  bool extended_ = false;
  bool by_priority_ = false;
  bool grew_ = false;
  bool needs_round_ = false;
  double credit_bytes_ = 0;
};

}  // namespace flockwire::native
