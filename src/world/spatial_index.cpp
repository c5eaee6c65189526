#include "world/spatial_index.hpp"

#include "base/core/random.hpp"

#include <algorithm>
#include <cmath>

namespace flockwire::world {
namespace {

/// Five along each edge, which holds any radius of up to two cells.
constexpr double max_cells_of_a_thing = 125;
/// Absurd positions share the outermost cells.
constexpr double outermost_cell = 1e9;

// Lists are kept in order, so that one is quick to search and its readers go through their own tables in order too.
void put_in(std::vector<Slot>& slots, Slot slot) {
  slots.insert(std::lower_bound(slots.begin(), slots.end(), slot), slot);
}

void take_out(std::vector<Slot>& slots, Slot slot) {
  slots.erase(std::lower_bound(slots.begin(), slots.end(), slot));
}

}  // namespace

std::size_t SpatialIndex::CellHash::operator()(const Cell& cell) const noexcept {
  const auto bits = [&](std::size_t axis) { return std::uint64_t{static_cast<std::uint32_t>(cell[axis])}; };
  return static_cast<std::size_t>(mix_bits(mix_bits(bits(0) << 32 | bits(1)) ^ bits(2)));
}

SpatialIndex::Box SpatialIndex::box_around(const Vec3& centre_m, double radius_m) const {
  const auto index = [this](double metres) {
    // Counting from the outermost cell keeps the number positive, so that the cast rounds down.
    const double cells = std::clamp(metres / cell_m_, -outermost_cell, outermost_cell) + outermost_cell;
    return std::isnan(cells) ? 0 : static_cast<std::int32_t>(cells);
  };
  const auto cell_of = [&](const Vec3& point_m) { return Cell{index(point_m.x), index(point_m.y), index(point_m.z)}; };
  const Cell low = cell_of(centre_m - radius_m);
  return {low, radius_m == 0 ? low : cell_of(centre_m + radius_m)};
}

void SpatialIndex::place(Slot slot, const Vec3& centre_m, double radius_m) {
  if (slot >= boxes_.size()) boxes_.resize(slot + 1);
  const Box box = box_around(centre_m, radius_m);
  if (boxes_[slot] == box) return;
  remove(slot);
  boxes_[slot] = box;
  if (box.cells() > max_cells_of_a_thing) return put_in(oversized_, slot);
  box.for_each([&](const Cell& cell) { put_in(cells_[cell], slot); });
}

void SpatialIndex::remove(Slot slot) {
  if (slot >= boxes_.size() || !boxes_[slot]) return;
  const Box box = *boxes_[slot];
  boxes_[slot].reset();
  if (box.cells() > max_cells_of_a_thing) return take_out(oversized_, slot);
  box.for_each([&](const Cell& cell) {
    take_out(cells_[cell], slot);
    if (cells_[cell].empty()) cells_.erase(cell);
  });
}

}  // namespace flockwire::world
