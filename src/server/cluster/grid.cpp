#include "server/cluster/grid.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace flockwire::server::cluster {
namespace {

constexpr double cube_m = 128e3;
constexpr int cubes_in_block = 8;
constexpr int cubes_across = 128;
constexpr double grid_radius_m = cube_m * cubes_across / 2;

/// Views whose centres are in one cube of this size are taken together.
constexpr double view_step_m = 8e3;
/// It allows for that, and for flying on until the next cover is in force.
constexpr double view_margin_m = 10e3;
/// A longer view is covered with blocks, and one longer still with all of space.
constexpr double longest_view_in_cubes_m = 500e3;
constexpr double longest_view_in_blocks_m = 6000e3;
/// Each region is a subscription, so past this many only blocks are used.
constexpr std::size_t most_regions = 40'000;
/// Nothing flies in a cube that lies wholly within this of the earth's centre.
constexpr double underground_radius_m = 6340e3;

/// This never brings two points farther apart.
Vec3 within_grid(const Vec3& position_m) {
  return geo::is_finite(position_m) ? glm::clamp(position_m, -grid_radius_m, grid_radius_m - 1) : Vec3{0};
}

std::array<std::uint8_t, 3> index_at(const Vec3& position_m, double edge_m) {
  const Vec3 index = (within_grid(position_m) + grid_radius_m) / edge_m;
  return {static_cast<std::uint8_t>(index.x), static_cast<std::uint8_t>(index.y), static_cast<std::uint8_t>(index.z)};
}

void add_regions(std::set<Region>& regions, Region::Size size, const Vec3& centre_m, double reach_m) {
  const double edge_m = size == Region::Size::cube ? cube_m : cube_m * cubes_in_block;
  // A native game may use a frame of its own, whose origin is where the earth's centre would be.
  const bool is_above_ground = glm::length(centre_m) > underground_radius_m;
  const auto add_if_seen = [&](std::uint8_t x, std::uint8_t y, std::uint8_t z) {
    const Vec3 low_m = Vec3{x, y, z} * edge_m - grid_radius_m;
    const Vec3 high_m = low_m + edge_m;
    const bool is_underground = glm::length(glm::max(glm::abs(low_m), glm::abs(high_m))) < underground_radius_m;
    if (glm::distance(glm::clamp(centre_m, low_m, high_m), centre_m) <= reach_m && !(is_above_ground && is_underground))
      regions.insert({size, {x, y, z}});
  };
  const auto low = index_at(centre_m - reach_m, edge_m);
  const auto high = index_at(centre_m + reach_m, edge_m);
  for (auto x = low[0]; x <= high[0]; ++x) {
    for (auto y = low[1]; y <= high[1]; ++y) {
      for (auto z = low[2]; z <= high[2]; ++z) add_if_seen(x, y, z);
    }
  }
}

}  // namespace

Region Region::cube_at(const Vec3& position_m) {
  return {Size::cube, index_at(position_m, cube_m)};
}

Region Region::parent() const {
  if (size != Size::cube) return {};
  Region block{Size::block, index};
  for (std::uint8_t& along : block.index) along /= cubes_in_block;
  return block;
}

std::string Region::subject() const {
  if (size == Size::everywhere) return fmt::format("{}.at.>", subject_prefix);
  if (size == Size::block) return fmt::format("{}.at.{}.*", subject_prefix, fmt::join(index, "_"));
  const Region block = parent();
  return fmt::format("{}.at.{}.{}", subject_prefix, fmt::join(block.index, "_"), fmt::join(index, "_"));
}

std::set<Region> cover(std::span<const world::View> views) {
  std::map<std::array<double, 3>, double> longest_ranges_m;
  for (const world::View& view : views) {
    if (!(view.range_m <= longest_view_in_blocks_m)) return {Region{}};
    const Vec3 centre_m = glm::round(within_grid(view.centre_m) / view_step_m) * view_step_m;
    double& range_m = longest_ranges_m[{centre_m.x, centre_m.y, centre_m.z}];
    range_m = std::max(range_m, view.range_m);
  }
  std::set<Region> regions;
  for (const auto& [centre_m, range_m] : longest_ranges_m) {
    const bool in_cubes = range_m <= longest_view_in_cubes_m && regions.size() < most_regions;
    add_regions(regions, in_cubes ? Region::Size::cube : Region::Size::block, {centre_m[0], centre_m[1], centre_m[2]},
                range_m + view_margin_m);
  }
  std::erase_if(regions, [&](const Region& region) { return regions.contains(region.parent()); });
  return regions;
}

}  // namespace flockwire::server::cluster
