#pragma once

// What follows the texts of an entity's description, if it has any of this. Release 0.1 ignores it, and still draws the
// entity well enough, because motion is always sent in the world's frame.
//
//     u8 flags | i64 stamp of the teleport | u64 parent, i64 stamp, 7 f32 | varint client, i64 tick

#include "protocols/native/fields.hpp"
#include "protocols/native/motion.hpp"

#include <flockwire/native/peer.hpp>

#include <array>
#include <cmath>
#include <optional>

namespace flockwire::native {

/// An entity with longer texts than this, taken together, has no room for marks.
inline constexpr std::size_t max_marked_text_bytes = 300;
inline constexpr unsigned max_attachment_depth = 8;

struct Attachment {
  static constexpr float max_offset_m = 1e6;
  static constexpr double unit_tolerance = 1e-3;

  EntityId parent{};
  std::int64_t since_us = 0;
  std::array<float, 3> offset_m{};
  /// w, x, y, z.
  std::array<float, 4> attitude{};

  Quat turn() const { return {attitude[0], attitude[1], attitude[2], attitude[3]}; }
  /// False for NaN too.
  bool usable() const {
    const auto in_reach = [](float part) { return std::abs(part) <= max_offset_m; };
    return std::all_of(offset_m.begin(), offset_m.end(), in_reach) &&
           std::abs(glm::length(turn()) - 1) < unit_tolerance;
  }

  /// The state of the attached entity, given its parent's.
  Kinematics carried_by(const Kinematics& carrier) const {
    const Vec3 arm_m{offset_m[0], offset_m[1], offset_m[2]};
    const Quat rotation = glm::normalize(turn());
    return {carrier.position_m + carrier.attitude * arm_m, carrier.attitude * rotation,
            carrier.velocity_mps + carrier.attitude * glm::cross(carrier.body_rate_radps, arm_m),
            glm::conjugate(rotation) * carrier.body_rate_radps};
  }
};

/// Says which client has predicted a spawn, and at which tick.
struct SpawnKey {
  ClientId client{};
  std::int64_t tick = 0;
};

struct Marks {
  /// The stamp of the first motion after the latest teleport.
  std::optional<std::int64_t> teleported_us;
  std::optional<Attachment> attachment;
  std::optional<SpawnKey> spawn_key;

  bool any() const { return teleported_us || attachment || spawn_key; }

  void fields(auto&& io) {
    bool teleported = teleported_us.has_value();
    bool attached = attachment.has_value();
    bool predicted = spawn_key.has_value();
    io(Flags{&teleported, &attached, &predicted});
    if (teleported) io(present(teleported_us));
    if (attached) {
      Attachment& link = present(attachment);
      io(link.parent, link.since_us);
      for (float& part : link.offset_m) io(part);
      for (float& part : link.attitude) io(part);
      io.require(link.usable());
    }
    if (predicted) io(Varint<ClientId>{present(spawn_key).client}, present(spawn_key).tick);
  }

 private:
  template <class T>
  static T& present(std::optional<T>& field) {
    return field ? *field : field.emplace();
  }
};

}  // namespace flockwire::native
