#pragma once

#include "world/spatial_index.hpp"

#include <flockwire/core/address.hpp>

#include <optional>
#include <unordered_map>
#include <utility>
#include <vector>

namespace flockwire::server::fg {

/// The endpoints of the local pilots. One socket can speak for many callsigns, as a traffic feeder's does, and then
/// needs only one copy of each message.
class Outlets {
 public:
  /// If that pilot is the second at the endpoint, this gives the first.
  std::optional<world::Slot> join(world::Slot pilot, const Endpoint& at) {
    if (pilot >= by_pilot_.size()) by_pilot_.resize(pilot + 1);
    by_pilot_[pilot] = &*by_endpoint_.try_emplace(at, Outlet{.alone = pilot}).first;
    Outlet& outlet = by_pilot_[pilot]->second;
    return ++outlet.pilots == 1 ? std::nullopt : std::exchange(outlet.alone, std::nullopt);
  }

  void leave(world::Slot pilot) {
    auto* entry = std::exchange(by_pilot_[pilot], nullptr);
    if (--entry->second.pilots == 0) by_endpoint_.erase(Endpoint(entry->first));
  }

  std::size_t sharers(world::Slot pilot) const { return by_pilot_[pilot]->second.pilots; }
  /// `other` may be anyone.
  bool are_together(world::Slot pilot, world::Slot other) const {
    return other < by_pilot_.size() && by_pilot_[other] == by_pilot_[pilot];
  }
  /// False if that pilot's endpoint already has the message of this number.
  bool take_copy(world::Slot pilot, std::uint64_t message) {
    return std::exchange(by_pilot_[pilot]->second.last_message, message) != message;
  }

 private:
  struct Outlet {
    /// The first pilot, until a second has joined.
    std::optional<world::Slot> alone;
    std::size_t pilots = 0;
    std::uint64_t last_message = 0;
  };

  std::unordered_map<Endpoint, Outlet> by_endpoint_;
  std::vector<std::pair<const Endpoint, Outlet>*> by_pilot_;
};

}  // namespace flockwire::server::fg
