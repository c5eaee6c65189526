#pragma once

// What the server and the clients both run. The floor is the plane z = 0, with x to the east and y to the north.

#include <arena.hpp>
#include <flockwire/native/client.hpp>

#include <algorithm>
#include <cmath>

namespace arena {

using namespace flockwire;

inline constexpr double half_width_m = 12;
inline constexpr double radius_m = 0.5;
inline constexpr double speed_mps = 7;
inline constexpr double range_m = 40;
inline constexpr int full_health = 5;
inline constexpr std::int64_t reload_ticks = 20;

inline Vec3 facing(double aim_rad) {
  return {std::cos(aim_rad), std::sin(aim_rad), 0};
}

inline void run(Kinematics& body, const Move& move, double seconds) {
  const Vec3 way{move.stick.east, move.stick.north, 0};
  const Vec3 from = body.position_m;
  if (way != Vec3{0}) body.position_m += glm::normalize(way) * speed_mps * seconds;
  for (double* axis : {&body.position_m.x, &body.position_m.y}) {
    *axis = std::clamp(*axis, radius_m - half_width_m, half_width_m - radius_m);
  }
  body.velocity_mps = (body.position_m - from) / seconds;
  body.attitude = geo::from_rotation_vector({0, 0, move.stick.aim});
}

/// Whether the gun goes off.
inline bool pull_trigger(Gun& gun, const Move& move, std::int64_t tick) {
  if (!move.stick.fire || tick < gun.state.ready_at) return false;
  gun.state.ready_at = tick + reload_ticks;
  return true;
}

struct Impact {
  Vec3 place_m;
  /// Zero for a miss.
  native::EntityId target{};
};

/// The first fighter in the line of fire, as `view` shows them. A client gets the answer that the server will.
inline Impact trace(native::Peer& peer, const native::View& view, native::EntityId shooter, const Vec3& from,
                    double aim_rad) {
  const Vec3 ahead = facing(aim_rad);
  double nearest_m = range_m;
  native::EntityId target{};
  for (const native::Entity* entity : peer.entities()) {
    const auto seen = entity->id != shooter ? peer.pose_in(view, entity->id) : std::nullopt;
    if (!seen) continue;
    const double along_m = glm::dot(seen->position_m - from, ahead);
    if (along_m < 0 || along_m >= nearest_m || glm::distance(from + ahead * along_m, seen->position_m) > radius_m)
      continue;
    nearest_m = along_m;
    target = entity->id;
  }
  return {from + ahead * nearest_m, target};
}

}  // namespace arena
