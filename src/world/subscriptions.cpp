#include "world/subscriptions.hpp"

#include "base/core/random.hpp"

#include <algorithm>
#include <utility>

namespace flockwire::world {
namespace {

Subscriptions::Entry take_entry(std::vector<Subscriptions::Entry>& entries, Slot other) {
  const auto found =
      std::find_if(entries.begin(), entries.end(), [&](const auto& entry) { return entry.other == other; });
  const Subscriptions::Entry taken = std::exchange(*found, entries.back());
  entries.pop_back();
  // A crowd that has gone should not leave its memory behind.
  if (entries.size() <= entries.capacity() / 4) entries.shrink_to_fit();
  return taken;
}

}  // namespace

void Subscriptions::replace(Slot receiver, std::span<const Entry> senders) {
  if (senders.empty() && of_receiver(receiver).empty()) return;
  if (receiver >= by_receiver_.size()) by_receiver_.resize(receiver + 1);
  std::vector<Entry>& own = by_receiver_[receiver];
  for (const Entry& former : own) former_tiers_[former.other] = former.tier;
  for (const Entry& wanted : senders) {
    if (wanted.other >= by_sender_.size()) {
      by_sender_.resize(wanted.other + 1);
      former_tiers_.resize(wanted.other + 1);
    }
    const std::optional<Tier> former = std::exchange(former_tiers_[wanted.other], std::nullopt);
    if (former == wanted.tier) continue;
    Subscribers& subscribers = by_sender_[wanted.other];
    // Unequal credits keep a sender's receivers from all being due the same message.
    const std::uint16_t credit =
        former ? take_entry(subscribers.in(*former), receiver).credit
               : static_cast<std::uint16_t>(mix_bits(std::uint64_t{receiver} << 32 | wanted.other));
    subscribers.in(wanted.tier).push_back({receiver, wanted.tier, credit});
  }
  for (const Entry& former : own) {
    if (std::exchange(former_tiers_[former.other], std::nullopt))
      take_entry(by_sender_[former.other].in(former.tier), receiver);
  }
  own.assign(senders.begin(), senders.end());
  if (own.capacity() > 2 * own.size()) own.shrink_to_fit();
}

void Subscriptions::remove_sender(Slot sender) {
  if (sender >= by_sender_.size()) return;
  const Subscribers subscribers = std::exchange(by_sender_[sender], {});
  for (const auto* entries : {&subscribers.at_full_rate, &subscribers.slower}) {
    for (const Entry& subscriber : *entries) take_entry(by_receiver_[subscriber.other], sender);
  }
}

}  // namespace flockwire::world
