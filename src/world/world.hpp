// The one place that knows where everything is now, and the contract by which entities enter and leave it.
#pragma once

#include "world/track.hpp"

#include <cstddef>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace flockwire::world {

/// The entities of every protocol, in one frame and on one clock. Gateways change it; anyone may read it.
class World {
 public:
  static constexpr std::size_t default_max_entities = 65536;

  explicit World(std::size_t max_entities = default_max_entities) : max_entities_(max_entities) {}
  World(const World&) = delete;
  World& operator=(const World&) = delete;

  /// Valid until that entity is removed.
  const Track* find(EntityId id) const;
  const std::unordered_map<EntityId, Track>& entities() const { return entities_; }
  /// Removes the entities that have outlived their lifetime. It looks only once a second, however often it is called.
  void expire(Time now);
  /// Updates that were turned away because the world was full.
  std::uint64_t overflows() const { return overflows_; }

 private:
  friend class Gateway;

  /// Null if the world is full.
  Track* add();

  std::size_t max_entities_;
  std::uint32_t last_id_ = 0;
  std::uint64_t overflows_ = 0;
  Time expired_at_{};
  std::unordered_map<EntityId, Track> entities_;
  std::vector<Gateway*> gateways_;
};

/// What a gateway says of an entity with each update. The text need only live for the call.
struct Description {
  /// These four are those of Identity.
  std::string_view name;
  std::string_view model;
  std::string_view type;
  std::string_view airline;
  /// These two are Owner's `origin` and `relayable`.
  std::string_view source;
  bool relayable = false;
  /// For Track::handle.
  std::string_view handle;
  Traits traits;
  /// If it is not the gateway's own.
  std::string_view protocol;
};

/// One way into and out of a World, which must outlive it: a protocol in the server, a capture being read, or a screen.
///
/// A gateway publishes its own entities under keys of its choice, and they leave with it. Those of all other gateways
/// are its visitors. It hears of those and never of its own, so nothing echoes, even between two of one protocol.
class Gateway {
 public:
  Gateway(World& world, std::string_view protocol);
  virtual ~Gateway();
  Gateway(const Gateway&) = delete;
  Gateway& operator=(const Gateway&) = delete;

  /// Adds or updates an entity. Gives null, and changes nothing, if the world is full or the state is not finite.
  Track* publish(Key key, const Description& description, const Update& update, Time now);
  /// The same for one of its own whose description has not changed, at less cost.
  void publish(Track& own, const Update& update, Time now);
  void withdraw(Key key);
  /// Null unless it is one of this gateway's own.
  const Track* published(Key key) const;
  std::size_t published_count() const { return own_.size(); }
  const World& world() const { return world_; }

 protected:
  /// A visitor has appeared or moved. Neither call may publish or withdraw.
  virtual void on_update(const Track& /*visitor*/) {}
  virtual void on_remove(const Track& /*visitor*/) {}
  /// Calls on_update() for every visitor, since one that is at rest would send no update to be noticed by.
  void review_visitors();

 private:
  friend class World;

  World& world_;
  std::string protocol_;
  std::unordered_map<Key, Track*> own_;
};

}  // namespace flockwire::world
