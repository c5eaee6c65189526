#pragma once

#include <flockwire/motion/sample.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>

namespace flockwire::motion {

struct TrackerOptions {
  /// How long to carry on past the newest sample before coming to rest. Raise it for senders that stay silent while
  /// their motion is predictable.
  Duration coast = std::chrono::seconds{3};
  /// A sample this far from where the thing could have moved is a teleport, and is shown at once.
  double teleport_m = 10;
  /// Samples kept for looking into the past; at least 4.
  std::size_t history = 32;
};

enum class Basis : std::uint8_t {
  /// No sample yet.
  none,
  interpolated,
  predicted,
  /// Coasting has ended, and the thing is held where it came to rest.
  stale,
};

struct Shown {
  Kinematics state;
  Vec3 acceleration_mps2{0};
  Basis basis = Basis::none;
};

/// The motion of one thing at any time on its sender's clock. Follower adds the clock; use a Tracker directly when
/// the clocks are already in step. It allocates only when constructed.
class Tracker {
 public:
  explicit Tracker(const TrackerOptions& options = {});
  Tracker(Tracker&&) noexcept;
  Tracker& operator=(Tracker&&) noexcept;
  ~Tracker();

  /// Samples may come late or twice. One with the newest stamp replaces it. One that is not finite is ignored.
  void push(const Sample& sample);

  /// What to draw this frame. Where new samples change the picture, the change fades in from the previous call's.
  Shown show(Duration stamp);
  /// The best estimate, with no fading and no effect on show(). Use it for hit checks.
  Shown at(Duration stamp) const;

  /// Forgets everything, so that the next sample is shown as it is.
  void reset();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace flockwire::motion
