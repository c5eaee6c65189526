#pragma once

#include "protocols/native/history.hpp"
#include "protocols/native/straight_path.hpp"

#include <flockwire/motion/tracker.hpp>

#include <optional>

namespace flockwire::native {

inline motion::Sample to_sample(const Motion& motion, double position_step_m) {
  return {.stamp = motion.stamp(), .state = dequantise(motion, position_step_m)};
}

/// An entity's place in a view, from those of its versions for which `held(const Version&)`. A client draws with this
/// and the server rewinds with it, so they agree to the last bit. Nothing before the first of those versions.
template <class Held>
std::optional<Kinematics> pose_among(const History& history, Duration stamp, double position_step_m,
                                     Teleports teleports, const Held& held) {
  const Version* after = nullptr;
  for (std::size_t age = 0; age < history.size(); ++age) {
    const Version& version = history[age];
    if (!held(version)) continue;
    if (version.motion.stamp() > stamp) {
      after = &version;
      continue;
    }
    const motion::Sample before = to_sample(version.motion, position_step_m);
    if (after == nullptr) return extrapolate(before, stamp);
    return interpolate(before, to_sample(after->motion, position_step_m), stamp, teleports);
  }
  return std::nullopt;
}

/// Predicts an entity up to the present, and fades corrections in. A vehicle is followed round its curves by a tracker.
/// Whatever has lately moved abruptly is taken for a character, and is followed in straight lines.
class MotionFeed {
 public:
  /// Motions come in the order they were made, whatever their stamps say. `now` is when this one came.
  void push(const motion::Sample& sample, Duration now, Teleports teleports);
  /// Forgets everything, so that the next sample is shown as it is.
  void reset();
  /// Starts again with the versions of `history` from `oldest_age` to `newest_age`.
  void load(const History& history, std::size_t newest_age, std::size_t oldest_age, double position_step_m,
            Teleports teleports);

  /// What to draw. Asking about the past has no effect on what is drawn in the present.
  Kinematics show(Duration stamp);
  /// Whether that moment is too long ago for show().
  bool has_forgotten(Duration stamp) const { return stamp < (is_character_ ? previous_.stamp : teleported_); }

  /// The best estimate from `history` alone. Before the oldest motion that is kept, the entity stands there.
  Kinematics estimate(const History& history, Duration stamp, double position_step_m, Teleports teleports);

 private:
  Kinematics unfaded(Duration stamp);

  motion::Tracker tracker_{{.trust = motion::Trust::rest}};
  motion::Sample previous_;
  std::optional<motion::Sample> latest_;
  Duration character_until_ = Duration::min();
  bool is_character_ = false;
  /// The tracker knows nothing from before this.
  Duration teleported_ = Duration::min();
  ErrorFade fade_;
  /// The latest moment that has been drawn, which is where a correction starts to fade.
  std::optional<Duration> shown_;
};

}  // namespace flockwire::native
