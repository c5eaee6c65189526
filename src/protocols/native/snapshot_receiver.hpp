#pragma once

#include "protocols/native/listener.hpp"
#include "protocols/native/record_shape.hpp"

#include <memory>

namespace flockwire::native {

/// Keeps copies of the entities that a SnapshotSender describes, whatever the order in which its packets come.
class SnapshotReceiver {
 public:
  void limit_slots(std::size_t slots) { max_slots_ = slots; }
  /// It declines at a late record whose baselines are gone; the records before that one stand.
  FrameResult read(ByteView body, Listener& listener);

 private:
  struct Slot {
    std::unique_ptr<Replica> replica;
    /// The rounds of the introduction, and of the newest record.
    Round introduced = 0;
    Round round = 0;
    /// The entity that a finish last removed. That record is repeated until it is acknowledged.
    EntityId finished{};
  };
  struct Frame;

  void look_ahead(std::size_t number, const Listener& listener) const;
  FrameResult read_record(Frame& frame, Slot& slot, Listener& listener);
  void read_parts(Frame& frame, const Replica* patched);
  void apply(const Frame& frame, Slot& slot, const Version& version, Listener& listener);
  static void vacate(Slot& slot, Listener& listener);

  std::vector<Slot> slots_;
  std::size_t max_slots_ = 0;
  /// A record is read whole before any of it is applied.
  std::array<Bytes, part_count> parts_;
};

}  // namespace flockwire::native
