#include "world/spatial_index.hpp"

#include "base/core/random.hpp"

#include <algorithm>
#include <cmath>

namespace flockwire::world {

std::size_t SpatialIndex::CellHash::operator()(const Cell& cell) const noexcept {
  const auto bits = [&](std::size_t axis) { return std::uint64_t{static_cast<std::uint32_t>(cell[axis])}; };
  return static_cast<std::size_t>(mix_bits(mix_bits(bits(0) << 32 | bits(1)) ^ bits(2)));
}

SpatialIndex::Cell SpatialIndex::cell_of(const Vec3& position_m) const {
  // Absurd positions share the outermost cells, where the distance test still tells them apart.
  const auto index = [this](double metres) {
    const double cells = std::floor(metres / cell_m_);
    return std::isnan(cells) ? 0 : static_cast<std::int32_t>(std::clamp(cells, -1e9, 1e9));
  };
  return {index(position_m.x), index(position_m.y), index(position_m.z)};
}

double SpatialIndex::cells_between(const Cell& low, const Cell& high) {
  return std::abs((high[0] + 1.0 - low[0]) * (high[1] + 1.0 - low[1]) * (high[2] + 1.0 - low[2]));
}

void SpatialIndex::place(std::uint32_t key, const Vec3& position_m) {
  const Cell cell = cell_of(position_m);
  const auto [entry, added] = slots_.try_emplace(key);
  Slot& slot = entry->second;
  if (!added && slot.cell == cell) {
    cells_[cell][slot.index].position_m = position_m;
    return;
  }
  if (!added) take_out(slot);
  std::vector<Point>& points = cells_[cell];
  slot = {cell, points.size()};
  points.push_back({position_m, key});
}

void SpatialIndex::remove(std::uint32_t key) {
  const auto entry = slots_.find(key);
  if (entry == slots_.end()) return;
  take_out(entry->second);
  slots_.erase(entry);
}

void SpatialIndex::take_out(const Slot& slot) {
  std::vector<Point>& points = cells_[slot.cell];
  points[slot.index] = points.back();
  slots_[points.back().key].index = slot.index;
  points.pop_back();
  if (points.empty()) cells_.erase(slot.cell);
}

}  // namespace flockwire::world
