#pragma once

#include <flockwire/core/result.hpp>
#include <flockwire/world/entity.hpp>

#include <unordered_map>
#include <vector>

namespace flockwire::world {

/// Hears of changes as they happen. It must not add or remove entities or observers from inside a call.
class Observer {
 public:
  virtual ~Observer() = default;
  /// The first call for an id is its appearance.
  virtual void on_update(const Entity& entity) = 0;
  virtual void on_remove(const Entity& entity) = 0;
};

/// The entities of every protocol, in one frame. A protocol publishes its own here and observes the others'.
class World {
 public:
  explicit World(std::size_t max_entities = 65536) : max_entities_(max_entities) {}

  /// Fails when the world is full or the state is not finite.
  Result<EntityId> add(Owner owner, Identity identity, const Update& update, Time now);
  /// These return false if the entity is gone, and update() also if the state is not finite.
  bool update(EntityId id, const Update& update, Time now);
  bool remove(EntityId id);
  /// Observers see the change with the next update.
  bool redefine(EntityId id, Owner owner, Identity identity);

  /// Valid until that entity is removed.
  const Entity* find(EntityId id) const;
  const std::unordered_map<EntityId, Entity>& entities() const { return entities_; }

  void add_observer(Observer& observer) { observers_.push_back(&observer); }
  void remove_observer(Observer& observer) { std::erase(observers_, &observer); }

 private:
  std::size_t max_entities_;
  std::uint32_t last_id_ = 0;
  std::unordered_map<EntityId, Entity> entities_;
  std::vector<Observer*> observers_;
};

}  // namespace flockwire::world
