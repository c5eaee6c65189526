#pragma once

#include <algorithm>
#include <cstddef>

namespace flockwire::server::fg {

/// How many of their nearest aircraft each pilot may be shown in the present. It falls quickly under load, and rises
/// slowly.
class PresentAllowance {
 public:
  /// A simulator reads about 500 messages a second without trouble.
  static constexpr std::size_t max_for_one = 48;
  /// This bounds the memory.
  static constexpr std::size_t max_in_all = 8192;

  struct Load {
    /// The share of the time in which the forwarding thread was at work, and in which it could not keep up.
    double busy_share = 0;
    double behind_share = 0;
    /// Aircraft in the present: for all pilots together, and for the one who has most.
    std::size_t in_all = 0;
    std::size_t most_for_one = 0;
  };

  /// Call it four times a second.
  void review(const Load& load) {
    const bool overloaded = load.busy_share > overloaded_share || load.behind_share > most_behind_share;
    const bool has_room = load.busy_share < roomy_share && load.in_all < max_in_all * 4 / 5;
    if (overloaded || load.in_all >= max_in_all) for_one_ = std::min(for_one_, load.most_for_one) * 2 / 3;
    calm_reviews_ = has_room && !overloaded ? calm_reviews_ + 1 : 0;
    if (calm_reviews_ < reviews_before_rise) return;
    calm_reviews_ = 0;
    // If nobody uses all that is allowed, more costs nothing.
    for_one_ = load.most_for_one < for_one_ ? max_for_one : std::min(for_one_ + 1 + for_one_ / 8, max_for_one);
  }

  std::size_t for_one() const { return for_one_; }

 private:
  static constexpr double overloaded_share = 0.75;
  static constexpr double roomy_share = 0.55;
  static constexpr double most_behind_share = 0.25;
  static constexpr int reviews_before_rise = 8;

  std::size_t for_one_ = max_for_one;
  int calm_reviews_ = 0;
};

}  // namespace flockwire::server::fg
