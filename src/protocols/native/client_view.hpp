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
  Interest interest(const Allowance& allowance) const {
    return {range_within(allowance), interest_.centre_m, interest_.around};
  }
  const Vec3& centre_m() const { return interest_.centre_m; }

  void own(EntityId id) { stale_ = owned_.insert(id).second || stale_; }
  void disown(EntityId id) { stale_ = owned_.erase(id) > 0 || stale_; }
  const std::set<EntityId>& owned() const { return owned_; }

  /// Whether the entity is near enough to be sent.
  bool covers(const Source& source, const ClientInfo& client) const {
    const auto range_m = range_within(client.allowance);
    return !range_m || source.belongs_to(client.id) || glm::distance(source.position_m, interest_.centre_m) <= *range_m;
  }

  /// Whether that entity has come since the last refresh.
  bool has_missed(const Source& source) const { return source.addition > additions_seen_; }
  /// For such an entity that is being removed, as a rocket fired at a wall is. It is still sent, with its last state.
  void note_removal(const std::shared_ptr<Source>& source, const ClientInfo& client) {
    const bool is_owed = source->owner != client.id && source->visible_to(client.id) && covers(*source, client);
    if (is_owed && short_lived_.size() < max_short_lived) short_lived_.push_back(source);
  }

  /// The entity that the client plays, or zero.
  EntityId character{};

  /// Brings the entities of `sender` up to date for `round`, if that is due.
  void refresh(const ClientInfo& client, EntityTable& table, InterestIndex& index, SnapshotSender& sender, Round round,
               Time now) {
    std::erase_if(short_lived_, [&](const auto& source) {
      if (source->changed <= round) sender.add(source, round);
      return source->changed <= round;
    });
    const std::optional<double> range_m = range_within(client.allowance);
    const bool due = range_m ? now - refreshed_at_ >= refresh_interval : additions_seen_ != index.additions();
    if (!due && !stale_) return;
    // What is near a hidden entity would give away where that is.
    const Entry* followed = table.find(interest_.around);
    if (followed != nullptr && (imposed_ || followed->source->visible_to(client.id)))
      interest_.centre_m = followed->entity.state.position_m;
    owned_keys_.clear();
    for (const EntityId id : owned_) owned_keys_.push_back(*table.find(id)->source->key);
    if (const Entry* played = table.find(character)) owned_keys_.push_back(*played->source->key);
    stale_ = !index.refresh({client.id, interest_.centre_m, range_m, owned_keys_}, sender, round) && !range_m;
    refreshed_at_ = now;
    additions_seen_ = index.additions();
  }

 private:
  /// A little under 100 ms, so that it is every round at 10 Hz.
  static constexpr Duration refresh_interval = std::chrono::milliseconds{90};

  static constexpr std::size_t max_short_lived = 256;

  std::optional<double> range_within(const Allowance& allowance) const {
    const auto& limit = allowance.max_range_m;
    return limit ? std::min(interest_.range_m.value_or(*limit), *limit) : interest_.range_m;
  }

  Interest interest_;
  std::vector<std::shared_ptr<Source>> short_lived_;
  bool imposed_ = false;
  std::set<EntityId> owned_;
  /// Kept only for its memory.
  std::vector<std::uint32_t> owned_keys_;
  bool stale_ = true;
  Time refreshed_at_{};
  std::uint64_t additions_seen_ = 0;
};

}  // namespace flockwire::native
