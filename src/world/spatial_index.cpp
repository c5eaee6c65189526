#include "world/spatial_index.hpp"

#include "base/core/random.hpp"

#include <algorithm>
#include <cmath>

namespace flockwire::world {
namespace {

/// Five along each edge, which holds any radius of up to two cells.
constexpr double max_cells_of_a_ball = 125;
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

SpatialIndex::Cell SpatialIndex::cell_of(const Vec3& position_m) const {
  const auto index = [this](double metres) {
    // Counting from the outermost cell keeps the number positive, so that the cast rounds down.
    const double cells = std::clamp(metres * cells_per_m_, -outermost_cell, outermost_cell) + outermost_cell;
    return std::isnan(cells) ? 0 : static_cast<std::int32_t>(cells);
  };
  return {index(position_m.x), index(position_m.y), index(position_m.z)};
}

void SpatialIndex::place_point(Slot point, const Vec3& position_m) {
  if (point >= points_.size()) points_.resize(point + 1);
  const Cell cell = cell_of(position_m);
  if (points_[point].contents != nullptr && points_[point].cell == cell) return;
  remove_point(point);
  points_[point] = {cell, &cells_[cell]};
  put_in(points_[point].contents->points, point);
}

void SpatialIndex::place_ball(Slot ball, const Vec3& centre_m, double radius_m) {
  if (ball >= boxes_.size()) boxes_.resize(ball + 1);
  const Box box = box_around(centre_m, radius_m);
  if (boxes_[ball] == box) return;
  remove_ball(ball);
  boxes_[ball] = box;
  if (box.cells() > max_cells_of_a_ball) return put_in(oversized_, ball);
  box.for_each([&](const Cell& cell) { put_in(cells_[cell].balls, ball); });
}

void SpatialIndex::remove_point(Slot point) {
  if (point >= points_.size() || points_[point].contents == nullptr) return;
  points_[point].contents = nullptr;
  leave(points_[point].cell, &Contents::points, point);
}

void SpatialIndex::remove_ball(Slot ball) {
  if (ball >= boxes_.size() || !boxes_[ball]) return;
  const Box box = *boxes_[ball];
  boxes_[ball].reset();
  if (box.cells() > max_cells_of_a_ball) return take_out(oversized_, ball);
  box.for_each([&](const Cell& cell) { leave(cell, &Contents::balls, ball); });
}

void SpatialIndex::leave(const Cell& cell, std::vector<Slot> Contents::*list, Slot slot) {
  Contents& contents = cells_[cell];
  take_out(contents.*list, slot);
  if (contents.points.empty() && contents.balls.empty()) cells_.erase(cell);
}

}  // namespace flockwire::world
