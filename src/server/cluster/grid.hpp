// Geographic subjects. Space is cut into cubes of 128 km, in blocks of 8 by 8 by 8, and what is in a cube is published
// under `flockwire.1.at.BLOCK.CUBE`. Cubes, unlike degrees, are the same at the poles and the date line.
#pragma once

#include "world/interest.hpp"

#include <set>
#include <span>
#include <string>

namespace flockwire::server::cluster {

/// All subjects start with this, so servers whose wires differ do not hear each other.
inline constexpr std::string_view subject_prefix = "flockwire.1";

/// A cube, a block, or all of space.
struct Region {
  enum class Size : std::uint8_t { cube, block, everywhere };

  /// The outermost cubes hold whatever is beyond them.
  static Region cube_at(const Vec3& position_m);
  auto operator<=>(const Region&) const = default;

  /// With wildcards, unless it is a cube.
  std::string subject() const;
  /// The next larger region. That of all space is itself.
  Region parent() const;

  Size size = Size::everywhere;
  std::array<std::uint8_t, 3> index{};
};

/// Regions that hold all that those views will see in the next second or two. None of them is inside another.
std::set<Region> cover(std::span<const world::View> views);

}  // namespace flockwire::server::cluster
