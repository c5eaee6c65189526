#include "world/world.hpp"

#include <chrono>

namespace flockwire::world {
namespace {

constexpr Duration expiry_interval = std::chrono::seconds{1};

/// Nearly every update repeats its description, and comparing is cheaper than copying.
void keep(std::string& kept, std::string_view text) {
  if (kept != text) kept = text;
}

}  // namespace

const Track* World::find(EntityId id) const {
  const auto found = entities_.find(id);
  return found == entities_.end() ? nullptr : &found->second;
}

Track* World::add() {
  if (entities_.size() >= max_entities_) {
    ++overflows_;
    return nullptr;
  }
  do {
    ++last_id_;
  } while (last_id_ == 0 || entities_.contains(EntityId{last_id_}));
  Track& track = entities_[EntityId{last_id_}];
  track.id = EntityId{last_id_};
  return &track;
}

void World::expire(Time now) {
  // The clock of a capture can go backwards.
  if (std::chrono::abs(now - expired_at_) < expiry_interval) return;
  expired_at_ = now;
  for (Gateway* gateway : gateways_) {
    for (auto next = gateway->own_.begin(); next != gateway->own_.end();) {
      const Track& track = *(next++)->second;
      if (track.traits.lifetime && now - track.heard_at > *track.traits.lifetime) gateway->withdraw(track.key);
    }
  }
}

Gateway::Gateway(World& world, std::string_view protocol) : world_(world), protocol_(protocol) {
  world_.gateways_.push_back(this);
}

Gateway::~Gateway() {
  std::erase(world_.gateways_, this);
  while (!own_.empty()) withdraw(own_.begin()->first);
}

Track* Gateway::publish(Key key, const Description& description, const Update& update, Time now) {
  if (!geo::is_finite(update.sample.state)) return nullptr;
  auto known = own_.find(key);
  if (known == own_.end()) {
    Track* added = world_.add();
    if (added == nullptr) return nullptr;
    added->origin = this;
    added->key = key;
    added->owner.protocol = description.protocol.empty() ? protocol_ : description.protocol;
    known = own_.emplace(key, added).first;
  }
  Track& track = *known->second;
  keep(track.identity.name, description.name);
  keep(track.identity.model, description.model);
  keep(track.identity.type, description.type);
  keep(track.identity.airline, description.airline);
  keep(track.owner.origin, description.source);
  keep(track.handle, description.handle);
  track.owner.relayable = description.relayable;
  track.traits = description.traits;
  publish(track, update, now);
  return &track;
}

void Gateway::publish(Track& own, const Update& update, Time now) {
  if (!geo::is_finite(update.sample.state)) return;
  own.take(update, now);
  if (own.traits.sharing == Sharing::outline) return;
  for (Gateway* other : world_.gateways_) {
    if (other != this) other->on_update(own);
  }
}

void Gateway::withdraw(Key key) {
  const auto own = own_.extract(key);
  if (own.empty()) return;
  const auto removed = world_.entities_.extract(own.mapped()->id);
  if (removed.mapped().traits.sharing == Sharing::outline) return;
  for (Gateway* other : world_.gateways_) {
    if (other != this) other->on_remove(removed.mapped());
  }
}

const Track* Gateway::published(Key key) const {
  const auto found = own_.find(key);
  return found == own_.end() ? nullptr : found->second;
}

void Gateway::review_visitors() {
  for (const auto& [id, track] : world_.entities_) {
    if (track.origin != this && track.traits.sharing != Sharing::outline) on_update(track);
  }
}

}  // namespace flockwire::world
