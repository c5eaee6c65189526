#pragma once

#include "base/core/prefetch.hpp"

#include <flockwire/geo/kinematics.hpp>

#include <bit>
#include <cstdint>
#include <vector>

namespace flockwire::server::fg {

/// A small number that stands for a pilot, and is reused after they leave.
using Slot = std::uint32_t;

/// Remembers, for each sender, who might have it in range, so that a message costs nothing for those far away.
///
/// The answer is kept as one bit for each pair, which bounds the memory however pilots crowd together. It errs on the
/// wide side, and so stays good until someone has moved `slack_m`; only then are that pilot's bits worked out again.
class Neighbours {
 public:
  static constexpr double slack_m = 5000;

  /// Adds or moves. A negative range is for one who only sends.
  void place(Slot slot, const Vec3& position_m, double range_m);
  void remove(Slot slot);

  void prefetch_for(Slot sender) const {
    if (sender >= anchors_.size()) return;
    prefetch(anchors_[sender]);
    prefetch(&bits_[sender * row_words_], anchors_.size() / 8);
  }

  /// Visits all who have `sender` in range, some who nearly do, and never `sender` itself.
  template <class Visit>
  void for_each_candidate(Slot sender, Visit visit) const {
    const std::uint64_t* row = &bits_[sender * row_words_];
    for (std::size_t word = 0, words = (anchors_.size() + 63) / 64; word < words; ++word) {
      for (std::uint64_t rest = row[word]; rest != 0; rest &= rest - 1) {
        visit(static_cast<Slot>(64 * word + static_cast<unsigned>(std::countr_zero(rest))));
      }
    }
  }

 private:
  struct Anchor {
    Vec3 position_m{0};
    /// The square of the range with the slack of both ends; negative for one who hears nothing.
    double reach_m2 = -1;
    bool present = false;

    bool listens() const { return reach_m2 >= 0; }
    bool hears(const Anchor& other) const {
      const Vec3 apart = position_m - other.position_m;
      return other.present && apart.x * apart.x + apart.y * apart.y + apart.z * apart.z < reach_m2;
    }
  };

  void grow_to_hold(Slot slot);
  void move_anchor(Slot slot, const Anchor& to);
  void set_bit(std::size_t sender, std::size_t listener, bool value);

  std::vector<Anchor> anchors_;
  std::vector<Slot> listeners_;
  std::vector<std::uint64_t> bits_;
  std::size_t row_words_ = 0;
};

}  // namespace flockwire::server::fg
