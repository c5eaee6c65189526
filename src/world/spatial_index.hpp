#pragma once

#include <flockwire/geo/kinematics.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

namespace flockwire::world {

/// A small number that stands for a thing in an index, and is reused after the thing has left.
using Slot = std::uint32_t;

/// A hashed grid, in any Cartesian frame, of things that are points or balls. Each is listed in every cell that it may
/// touch, so its answers err on the wide side. Choose cells about as wide as the usual radius. Memory follows the
/// number of things, however they crowd together, and a move that stays in the same cells allocates nothing.
class SpatialIndex {
 public:
  explicit SpatialIndex(double cell_m) : cell_m_(cell_m) {}

  /// Adds or moves.
  void place(Slot slot, const Vec3& centre_m, double radius_m);
  void remove(Slot slot);

  /// Calls `visit(slot)` for all that may touch this ball, and must not change the index. A thing comes only once if
  /// either it or this ball is a point.
  template <class Visit>
  void for_each_near(const Vec3& centre_m, double radius_m, Visit visit) const {
    const auto visit_all = [&](const std::vector<Slot>& slots) {
      for (const Slot slot : slots) visit(slot);
    };
    visit_all(oversized_);
    const Box box = box_around(centre_m, radius_m);
    if (box.cells() > static_cast<double>(cells_.size()) && box.low != box.high) {
      for (const auto& cell : cells_) visit_all(cell.second);
      return;
    }
    box.for_each([&](const Cell& cell) {
      if (const auto found = cells_.find(cell); found != cells_.end()) visit_all(found->second);
    });
  }

 private:
  using Cell = std::array<std::int32_t, 3>;
  struct CellHash {
    std::size_t operator()(const Cell& cell) const noexcept;
  };
  /// The cells from `low` to `high`, both included.
  struct Box {
    double cells() const { return (high[0] + 1.0 - low[0]) * (high[1] + 1.0 - low[1]) * (high[2] + 1.0 - low[2]); }
    template <class Visit>
    void for_each(Visit visit) const {
      for (auto x = low[0]; x <= high[0]; ++x) {
        for (auto y = low[1]; y <= high[1]; ++y) {
          for (auto z = low[2]; z <= high[2]; ++z) visit(Cell{x, y, z});
        }
      }
    }
    bool operator==(const Box&) const = default;

    Cell low;
    Cell high;
  };

  Box box_around(const Vec3& centre_m, double radius_m) const;

  double cell_m_;
  std::unordered_map<Cell, std::vector<Slot>, CellHash> cells_;
  /// Those that would fill too many cells, and so are part of every answer.
  std::vector<Slot> oversized_;
  std::vector<std::optional<Box>> boxes_;
};

}  // namespace flockwire::world
