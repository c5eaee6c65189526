#pragma once

// The packed motion inside ObjectUpdate and ImprovedTerseObjectUpdate.

#include <flockwire/core/bytes.hpp>
#include <flockwire/geo/kinematics.hpp>
#include <flockwire/schema/values.hpp>

#include <optional>

namespace flockwire::lludp {

/// As it is sent: in the region's axes (z is up), or the parent's if the object has one, and in the region's time.
struct ObjectMotion {
  /// Only an avatar has one: the surface under its feet.
  std::optional<schema::Vector4> foot_plane;
  Vec3 position_m{0};
  Vec3 velocity_mps{0};
  Vec3 acceleration_mps2{0};
  /// From a terse update, only roughly of unit length.
  Quat rotation{1, 0, 0, 0};
  Vec3 angular_velocity_radps{0};
};

struct TerseUpdate {
  std::uint32_t local_id = 0;
  /// An attachment's point.
  std::uint8_t state = 0;
  ObjectMotion motion;
};

/// ObjectUpdate's `ObjectData` variable. Reading gives nothing for a wrong length, or a value that is not finite.
std::optional<ObjectMotion> read_full_motion(std::string_view data);
void write_full_motion(const ObjectMotion& motion, std::string& data);

/// ImprovedTerseObjectUpdate's `Data` variable. Writing clamps velocity to 128 and the other rates to 64.
std::optional<TerseUpdate> read_terse_update(std::string_view data);
void write_terse_update(const TerseUpdate& update, std::string& data);

}  // namespace flockwire::lludp
