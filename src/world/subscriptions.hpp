#pragma once

#include "world/ration.hpp"
#include "world/spatial_index.hpp"

#include <optional>
#include <span>
#include <vector>

namespace flockwire::world {

/// Which senders each receiver on a ration hears of, kept from both ends. A message then costs as much as its sender
/// has subscribers, however large the crowd around it.
class Subscriptions {
 public:
  struct Entry {
    /// The receiver in a sender's list, and the sender in a receiver's.
    Slot other = 0;
    Tier tier = Tier::slow;
    /// In a sender's list: what is saved up towards the next message, for a receiver that gets only a share of them.
    std::uint16_t credit = 0;
  };

  /// Most messages go only to the few in the first list, so the many in the second are then not even read.
  struct Subscribers {
    std::vector<Entry>& in(Tier tier) { return tier <= Tier::full ? at_full_rate : slower; }

    std::vector<Entry> at_full_rate;
    std::vector<Entry> slower;
  };

  /// Null if it has none.
  Subscribers* of_sender(Slot sender) {
    if (sender >= by_sender_.size()) return nullptr;
    Subscribers& subscribers = by_sender_[sender];
    return subscribers.at_full_rate.empty() && subscribers.slower.empty() ? nullptr : &subscribers;
  }
  std::span<const Entry> of_receiver(Slot receiver) const {
    return receiver < by_receiver_.size() ? std::span(by_receiver_[receiver]) : std::span<const Entry>();
  }

  /// It touches only the senders whose entries change.
  void replace(Slot receiver, std::span<const Entry> senders);
  void remove_sender(Slot sender);

 private:
  std::vector<Subscribers> by_sender_;
  std::vector<std::vector<Entry>> by_receiver_;
  /// By sender, and empty between calls.
  std::vector<std::optional<Tier>> former_tiers_;
};

}  // namespace flockwire::world
