#include "world/world.hpp"

namespace flockwire::world {

Result<EntityId> World::add(Owner owner, Identity identity, const Update& update, Time now) {
  if (entities_.size() >= max_entities_) {
    return Error{"the world is full: its limit is " + std::to_string(max_entities_) + " entities"};
  }
  if (!geo::is_finite(update.sample.state)) return Error{"the entity's state is not finite"};
  do {
    ++last_id_;
  } while (last_id_ == 0 || entities_.contains(EntityId{last_id_}));
  const EntityId id{last_id_};
  entities_[id] = {.id = id, .owner = std::move(owner), .identity = std::move(identity)};
  this->update(id, update, now);
  return id;
}

bool World::update(EntityId id, const Update& update, Time now) {
  const auto found = entities_.find(id);
  if (found == entities_.end() || !geo::is_finite(update.sample.state)) return false;
  Entity& entity = found->second;
  entity.latest = update;
  entity.heard_at = now;
  for (Observer* observer : observers_) observer->on_update(entity);
  return true;
}

bool World::remove(EntityId id) {
  const auto removed = entities_.extract(id);
  if (removed.empty()) return false;
  for (Observer* observer : observers_) observer->on_remove(removed.mapped());
  return true;
}

bool World::redefine(EntityId id, Owner owner, Identity identity) {
  const auto found = entities_.find(id);
  if (found == entities_.end()) return false;
  found->second.owner = std::move(owner);
  found->second.identity = std::move(identity);
  return true;
}

const Entity* World::find(EntityId id) const {
  const auto found = entities_.find(id);
  return found == entities_.end() ? nullptr : &found->second;
}

}  // namespace flockwire::world
