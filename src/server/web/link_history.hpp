#pragma once

#include "world/world.hpp"

#include <mutex>

namespace flockwire::server::web {

/// The last few minutes of each entity's link, so that an operator can look after the trouble has been reported.
class LinkHistory {
 public:
  static constexpr Duration interval = std::chrono::seconds{3};
  static constexpr std::size_t length = 100;
  /// Entities are noted a share at a time, since thousands at once would hold up forwarding.
  static constexpr int shares = 30;

  struct Point {
    /// NaN where it is unknown.
    float delay_s;
    float jitter_s;
    float drift_ppm;
    float loss;
  };

  /// On the loop's thread, `shares` times in each `interval`.
  void note(const world::World& world);
  /// From any thread; oldest first.
  std::vector<Point> of(world::EntityId id) const;

 private:
  struct Ring {
    std::vector<Point> points;
    std::size_t oldest = 0;
  };

  void note(const world::Entity& entity);

  std::size_t next_share_ = 0;
  mutable std::mutex mutex_;
  std::unordered_map<world::EntityId, Ring> rings_;
};

}  // namespace flockwire::server::web
