#pragma once

#include "protocols/native/history.hpp"
#include "protocols/native/straight_path.hpp"

#include <flockwire/motion/tracker.hpp>

#include <optional>

namespace flockwire::native {

inline motion::Sample to_sample(const Motion& motion, double position_step_m) {
  return {.stamp = motion.stamp(), .state = dequantise(motion, position_step_m)};
}

/// Predicts an entity up to the present, and fades corrections in. A vehicle is followed round its curves by a tracker.
/// Whatever has lately moved abruptly is taken for a character, and is followed in straight lines.
class MotionFeed {
 public:
  /// Motions come in the order they were made, whatever their stamps say. `now` is when this one came.
  void push(const motion::Sample& sample, Duration now);
  /// Forgets everything, so that the next sample is shown as it is.
  void reset();
  /// Starts again with the versions of `history` from `oldest_age` to `newest_age`.
  void load(const History& history, std::size_t newest_age, std::size_t oldest_age, double position_step_m);

  /// What to draw. Asking about the past has no effect on what is drawn in the present.
  Kinematics show(Duration stamp);
  /// Whether that moment is too long ago for show().
  bool has_forgotten(Duration stamp) const { return is_character_ && stamp < previous_.stamp; }

  /// The best estimate from `history` alone. Before the oldest motion that is kept, the entity stands there.
  Kinematics estimate(const History& history, Duration stamp, double position_step_m);

 private:
  Kinematics unfaded(Duration stamp);

  motion::Tracker tracker_{{.trust = motion::Trust::rest}};
  motion::Sample previous_;
  std::optional<motion::Sample> latest_;
  Duration character_until_ = Duration::min();
  bool is_character_ = false;
  ErrorFade fade_;
  /// The latest moment that has been drawn, which is where a correction starts to fade.
  std::optional<Duration> shown_;
};

}  // namespace flockwire::native
