#pragma once

#include "base/reliability/sent_ring.hpp"
#include "protocols/raknet/protocol.hpp"

namespace flockwire::raknet {

/// Follows the messages that asked for a receipt, and settles each exactly once.
class Receipts {
 public:
  static constexpr Serial none = -1;

  struct Outcome {
    std::uint32_t tag = 0;
    bool acknowledged = false;
  };

  bool full() const { return open_.full(); }

  Serial open(std::uint32_t tag, std::size_t frames) {
    open_.push() = {tag, frames};
    return open_.next() - 1;
  }

  void acknowledge_frame(Serial receipt) {
    if (Open* open = open_.find(receipt); open != nullptr && --open->frames_left == 0) settle(receipt, true);
  }
  void lose(Serial receipt) { settle(receipt, false); }
  void lose_all() {
    while (!open_.empty()) lose(open_.first());
  }

  /// Outcomes wait here, so that the application is not called in the middle of the sender's work.
  void report(auto&& report_one) {
    for (std::size_t i = 0; i < settled_.size(); ++i) report_one(Outcome{settled_[i]});
    settled_.clear();
  }

 private:
  struct Open {
    std::uint32_t tag = 0;
    std::size_t frames_left = 0;
  };

  void settle(Serial receipt, bool acknowledged) {
    if (const Open* open = open_.find(receipt)) settled_.push_back({open->tag, acknowledged});
    open_.erase(receipt);
  }

  reliability::SentRing<Open> open_{65536};
  std::vector<Outcome> settled_;
};

}  // namespace flockwire::raknet
