#pragma once

#include <flockwire/core/node.hpp>

#include "protocols/raknet/datagram.hpp"

namespace flockwire::raknet {

/// The ACKs and NAKs that a receiver owes.
///
/// RakNet's ACKs are not cumulative, so a lost one makes the sender repeat data that has arrived. Each of ours lists
/// again what the two before it did, which usually just widens a range.
class AckQueue {
 public:
  explicit AckQueue(Serial first) : expected_(first) {}

  void add(Serial number);
  bool pending() const { return !generations_[0].empty(); }
  /// It must be flushed before the next add(), so that one small datagram holds it.
  bool full() const { return generations_[0].size() >= max_fresh_ranges || missing_.size() >= max_fresh_ranges; }
  void flush(const Endpoint& to, DatagramSink& out);

 private:
  static constexpr std::size_t max_fresh_ranges = 24;

  /// Newest first.
  std::array<std::vector<Range>, 3> generations_;
  std::vector<Range> missing_;
  std::vector<Range> merged_;
  Serial expected_;
};

}  // namespace flockwire::raknet
