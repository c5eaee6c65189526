#pragma once

#include "protocols/native/entity_table.hpp"
#include "protocols/native/interest_index.hpp"

#include <flockwire/native/server.hpp>

#include <set>

namespace flockwire::native {

/// Which entities one client is sent: those in its Interest, within its allowance, and those that it owns.
class ClientView {
 public:
  /// Once the server has `imposed` an interest, the client's own wishes are ignored.
  void set_interest(const Interest& interest, bool imposed) {
    if (imposed_ && !imposed) return;
    imposed_ = imposed;
    stale_ = stale_ || interest.range_m != interest_.range_m;
    interest_ = interest;
  }
  /// The next round must look at everything again.
  void invalidate() { stale_ = true; }
  const Vec3& centre_m() const { return interest_.centre_m; }

  void own(EntityId id) { stale_ = owned_.insert(id).second || stale_; }
  void disown(EntityId id) { owned_.erase(id); }
  const std::set<EntityId>& owned() const { return owned_; }

  /// Brings the entities of `sender` up to date for `round`, if that is due.
  void refresh(const ClientInfo& client, EntityTable& table, InterestIndex& index, SnapshotSender& sender, Round round,
               Time now) {
    std::optional<double> range_m = interest_.range_m;
    if (const auto limit = client.allowance.max_range_m) range_m = std::min(range_m.value_or(*limit), *limit);
    const bool due = range_m ? now - refreshed_at_ >= refresh_interval : additions_seen_ != index.additions();
    if (!due && !stale_) return;
    if (const Entry* followed = table.find(interest_.around)) interest_.centre_m = followed->entity.state.position_m;
    owned_keys_.clear();
    for (const EntityId id : owned_) owned_keys_.push_back(*table.find(id)->source->key);
    stale_ = !index.refresh({client.id, interest_.centre_m, range_m, owned_keys_}, sender, round) && !range_m;
    refreshed_at_ = now;
    additions_seen_ = index.additions();
  }

 private:
  /// A little under 100 ms, so that it is every round at 10 Hz.
  static constexpr Duration refresh_interval = std::chrono::milliseconds{90};

  Interest interest_;
  bool imposed_ = false;
  std::set<EntityId> owned_;
  /// Kept only for its memory.
  std::vector<std::uint32_t> owned_keys_;
  bool stale_ = true;
  Time refreshed_at_{};
  std::uint64_t additions_seen_ = 0;
};

}  // namespace flockwire::native
