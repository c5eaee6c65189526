#pragma once

// The ring buffer in which senders keep what has not been acknowledged.

#include "base/reliability/sequence.hpp"

#include <algorithm>
#include <cassert>
#include <utility>
#include <vector>

namespace flockwire::reliability {

/// Items that await acknowledgement, under consecutive serials. It grows on demand and reuses its slots, so an item's
/// own buffers keep their capacity and the steady state does not allocate.
template <class Item>
class SentRing {
 public:
  /// At most `max_span` serials lie between the oldest item and the next one.
  explicit SentRing(std::size_t max_span, Serial first = 0) : max_span_(max_span), first_(first), next_(first) {}

  /// The slot for serial next(), still holding what an earlier item left in it. The ring must not be full.
  /// Pointers to other items do not survive this.
  Item& push() {
    assert(!full());
    if (span() == slots_.size()) grow();
    Slot& added = slot(next_++);
    added.live = true;
    return added.item;
  }

  /// Null if it was never sent or has been erased.
  Item* find(Serial serial) { return contains(serial) ? &slot(serial).item : nullptr; }
  const Item* find(Serial serial) const { return contains(serial) ? &slots_[index_of(serial)].item : nullptr; }

  /// The item itself stays untouched until the next push().
  void erase(Serial serial) {
    if (!contains(serial)) return;
    slot(serial).live = false;
    while (first_ < next_ && !slot(first_).live) ++first_;
  }

  /// Calls `visit(serial, item)`, which may erase, for the items from `low` to `high` inclusive. The work is bounded
  /// by what is outstanding, however wide the range.
  template <class Visit>
  void for_each(Serial low, Serial high, Visit&& visit) {
    high = std::min(high, next_ - 1);
    for (Serial serial = std::max(low, first_); serial <= high; ++serial) {
      if (Item* item = find(serial)) visit(serial, *item);
    }
  }

  /// The oldest item's serial; next() if there is none.
  Serial first() const { return first_; }
  Serial next() const { return next_; }
  std::size_t span() const { return static_cast<std::size_t>(next_ - first_); }
  bool empty() const { return first_ == next_; }
  bool full() const { return span() >= max_span_; }

 private:
  struct Slot {
    Item item{};
    bool live = false;
  };

  std::size_t index_of(Serial serial) const { return static_cast<std::size_t>(serial) & (slots_.size() - 1); }
  Slot& slot(Serial serial) { return slots_[index_of(serial)]; }
  bool contains(Serial serial) const { return serial >= first_ && serial < next_ && slots_[index_of(serial)].live; }

  void grow() {
    std::vector<Slot> larger(std::max<std::size_t>(4, 2 * slots_.size()));
    for (Serial serial = first_; serial < next_; ++serial) {
      larger[static_cast<std::size_t>(serial) & (larger.size() - 1)] = std::move(slot(serial));
    }
    slots_ = std::move(larger);
  }

  std::vector<Slot> slots_;
  std::size_t max_span_;
  Serial first_;
  Serial next_;
};

}  // namespace flockwire::reliability
