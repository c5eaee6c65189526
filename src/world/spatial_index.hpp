#pragma once

#include <flockwire/geo/kinematics.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

namespace flockwire::world {

/// A small number that stands for a thing in an index, and is reused after the thing has left.
using Slot = std::uint32_t;

/// A hashed grid of points and balls, in any Cartesian frame. A ball is listed in every cell that it may touch, so the
/// answers err on the wide side. Choose cells about as wide as the usual radius. Memory follows the number of things,
/// however they crowd together, and a move that stays in the same cells allocates nothing.
class SpatialIndex {
 public:
  explicit SpatialIndex(double cell_m) : cells_per_m_(1 / cell_m) {}
  SpatialIndex(const SpatialIndex&) = delete;
  SpatialIndex& operator=(const SpatialIndex&) = delete;

  /// These add or move. Points and balls each have slots of their own.
  void place_point(Slot point, const Vec3& position_m);
  void place_ball(Slot ball, const Vec3& centre_m, double radius_m);
  void remove_point(Slot point);
  void remove_ball(Slot ball);

  /// Two lists that together have each ball that may hold that point, once. They are valid until the next change.
  std::array<std::span<const Slot>, 2> balls_at(Slot point) const {
    return {points_[point].contents->balls, oversized_};
  }

  /// Calls `visit(point)` for each that may be within that distance. It must not change the index.
  template <class Visit>
  void for_each_point_near(const Vec3& centre_m, double radius_m, Visit visit) const {
    const auto visit_all = [&](const Contents& contents) {
      for (const Slot point : contents.points) visit(point);
    };
    const Box box = box_around(centre_m, radius_m);
    if (box.cells() > static_cast<double>(cells_.size())) {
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

  struct Contents {
    std::vector<Slot> points;
    std::vector<Slot> balls;
  };
  struct Point {
    Cell cell{};
    /// Null while the slot is free. A cell stays where it is for as long as it holds anything.
    Contents* contents = nullptr;
  };

  Cell cell_of(const Vec3& position_m) const;
  Box box_around(const Vec3& centre_m, double radius_m) const {
    return {cell_of(centre_m - radius_m), cell_of(centre_m + radius_m)};
  }
  void leave(const Cell& cell, std::vector<Slot> Contents::*list, Slot slot);

  double cells_per_m_;
  std::unordered_map<Cell, Contents, CellHash> cells_;
  /// The balls that would fill too many cells, and so are part of every answer.
  std::vector<Slot> oversized_;
  std::vector<Point> points_;
  std::vector<std::optional<Box>> boxes_;
};

}  // namespace flockwire::world
