#pragma once

// ObjectUpdateCompressed, as far as a Scene needs it. object_motion.cpp reads it and draws its layout.

#include <flockwire/lludp/object_motion.hpp>

namespace flockwire::lludp {

/// What a scene needs of an update that creates or replaces an object.
struct FullUpdate {
  std::uint32_t local_id = 0;
  schema::Uuid full_id;
  std::uint32_t parent_id = 0;
  /// `PCode`.
  std::uint8_t kind = 0;
  ObjectMotion motion;
  std::string_view name_values;
};

/// The start of ObjectUpdateCompressed's `Data`; the object's shape and looks follow it.
std::optional<FullUpdate> read_compressed_update(std::string_view data);

}  // namespace flockwire::lludp
