#pragma once

#include <flockwire/geo/kinematics.hpp>

#include <array>
#include <cstdint>
#include <unordered_map>
#include <vector>

namespace flockwire::world {

/// Finds the points near a place, in any Cartesian frame. A hashed grid: choose cells about as wide as the usual
/// search radius. Moving a point within its cell allocates nothing.
class SpatialIndex {
 public:
  explicit SpatialIndex(double cell_m) : cell_m_(cell_m) {}

  /// Adds the point or moves it.
  void place(std::uint32_t key, const Vec3& position_m);
  void remove(std::uint32_t key);

  /// Calls `visit(key)` for each point closer than `radius_m`. It must not change the index.
  template <class Visit>
  void for_each_within(const Vec3& centre_m, double radius_m, Visit visit) const {
    const auto search = [&](const std::vector<Point>& points) {
      for (const Point& point : points) {
        const Vec3 apart = point.position_m - centre_m;
        if (glm::dot(apart, apart) < radius_m * radius_m) visit(point.key);
      }
    };
    const Cell low = cell_of(centre_m - radius_m);
    const Cell high = cell_of(centre_m + radius_m);
    if (cells_between(low, high) > static_cast<double>(cells_.size())) {
      for (const auto& cell : cells_) search(cell.second);
      return;
    }
    for (auto x = low[0]; x <= high[0]; ++x) {
      for (auto y = low[1]; y <= high[1]; ++y) {
        for (auto z = low[2]; z <= high[2]; ++z) {
          if (const auto cell = cells_.find({x, y, z}); cell != cells_.end()) search(cell->second);
        }
      }
    }
  }

 private:
  using Cell = std::array<std::int32_t, 3>;
  struct CellHash {
    std::size_t operator()(const Cell& cell) const noexcept;
  };
  struct Point {
    Vec3 position_m;
    std::uint32_t key;
  };
  struct Slot {
    Cell cell;
    std::size_t index;
  };

  Cell cell_of(const Vec3& position_m) const;
  static double cells_between(const Cell& low, const Cell& high);
  void take_out(const Slot& slot);

  double cell_m_;
  std::unordered_map<Cell, std::vector<Point>, CellHash> cells_;
  std::unordered_map<std::uint32_t, Slot> slots_;
};

}  // namespace flockwire::world
