#pragma once

#include "base/reliability/sent_ring.hpp"

namespace flockwire::native {

/// A queue that reuses its items, and so the memory that they own.
template <class Item>
class Fifo {
 public:
  /// The new last item, which still holds what an earlier one left in it.
  Item& push() { return ring_.push(); }
  Item& front() { return *ring_.find(ring_.first()); }
  const Item& front() const { return *ring_.find(ring_.first()); }
  void pop() { ring_.erase(ring_.first()); }
  bool empty() const { return ring_.empty(); }
  std::size_t size() const { return ring_.span(); }

 private:
  reliability::SentRing<Item> ring_{SIZE_MAX};
};

}  // namespace flockwire::native
