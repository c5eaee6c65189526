#pragma once

#include "protocols/native/history.hpp"

#include <flockwire/motion/tracker.hpp>

namespace flockwire::native {

inline motion::Sample to_sample(const Motion& motion, double position_step_m) {
  return {.stamp = motion.stamp(), .state = dequantise(motion, position_step_m)};
}

/// Feeds an entity's motions to a tracker. They come in the order they were made, whatever their stamps say.
class MotionFeed {
 public:
  void push(const motion::Sample& sample) {
    if (sample.stamp < std::exchange(newest_, sample.stamp)) tracker_.reset();
    tracker_.push(sample);
  }

  /// Starts again with the versions of `history` from `oldest_age` to `newest_age`.
  void load(const History& history, std::size_t newest_age, std::size_t oldest_age, double position_step_m) {
    tracker_.reset();
    for (std::size_t age = std::min(oldest_age + 1, history.size()); age-- > newest_age;) {
      push(to_sample(history[age].motion, position_step_m));
    }
  }

  /// What to draw, with corrections faded in.
  Kinematics show(Duration stamp) { return tracker_.show(stamp).state; }

  /// The best estimate from `history` alone. Before the oldest motion that is kept, the entity stands there.
  Kinematics estimate(const History& history, Duration stamp, double position_step_m) {
    std::size_t age = 0;
    while (age + 1 < history.size() && history[age].motion.stamp() > stamp) ++age;
    if (age == 0 && history[0].motion.at_rest()) return dequantise(history[0].motion, position_step_m);
    load(history, age - std::min(age, versions_around), age + versions_around, position_step_m);
    return tracker_.at(stamp).state;
  }

 private:
  /// Enough on either side of a moment for the tracker to see acceleration.
  static constexpr std::size_t versions_around = 4;

  motion::Tracker tracker_{{.trust = motion::Trust::rest}};
  Duration newest_ = Duration::min();
};

}  // namespace flockwire::native
