#pragma once

#include "server/cluster/grid.hpp"
#include "server/cluster/wire.hpp"
#include "world/world.hpp"

#include <functional>
#include <map>

namespace flockwire::server::cluster {

/// The gateway by which entities cross the cluster at their full rate, unless their own gateway carries them.
class Mirror final : private world::Gateway {
 public:
  using Send = std::function<void(const Region& cube, const Record& record)>;

  /// `name_of` gives a server's name for an operator.
  Mirror(world::World& world, Send send, std::function<std::string(ServerId)> name_of)
      : Gateway(world, "cluster"), send_(std::move(send)), name_of_(std::move(name_of)) {}

  /// These say whether the record was sound.
  bool take_entity(const Arrival& arrival, ByteView bytes, Time now);
  bool take_removal(const Arrival& arrival, ByteView bytes);
  /// Call it a few times a second. An entity at rest may be silent, but a server that has only just begun to look that
  /// way must hear of it, and the others that it is still there.
  void tick(Time now);

 private:
  struct Imported {
    world::Key key = 0;
    Time heard_at{};
  };
  struct Exported {
    Region cube;
    Time sent_at{};
  };

  void on_update(const world::Track& entity) override;
  void on_remove(const world::Track& entity) override;
  void send_entity(const world::Track& entity, Time now);

  Send send_;
  std::function<std::string(ServerId)> name_of_;
  std::map<std::pair<ServerId, world::EntityId>, Imported> imported_;
  std::unordered_map<world::EntityId, Exported> exported_;
  world::Key last_key_ = 0;
};

}  // namespace flockwire::server::cluster
