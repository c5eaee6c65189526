#pragma once

#include <flockwire/motion/detail/fade.hpp>
#include <flockwire/motion/detail/prediction.hpp>
#include <flockwire/motion/detail/segment.hpp>

#include <cstddef>
#include <memory>

namespace flockwire::motion {

/// Which of a sender's reported rates are believed without a check against its positions. A sender that falls silent
/// for as long as its last report holds needs this, since no later sample would correct a wrong guess.
enum class Trust : std::uint8_t {
  nothing,
  /// Zero velocity together with zero body rate.
  rest,
  everything,
};

struct TrackerOptions {
  /// How long to carry on past the newest sample before coming to rest. Raise it for senders that stay silent while
  /// their motion is predictable.
  Duration coast = std::chrono::seconds{3};
  /// A sample this far from where the thing could have moved is a teleport, and is shown at once.
  double teleport_m = 10;
  /// Samples kept for looking into the past; at least 4.
  std::size_t history = 32;
  Trust trust = Trust::nothing;
  /// More samples than `history` are kept if it takes more to reach this far into the past.
  Duration history_span{};
};

/// The motion of one thing at any time on its sender's clock. Follower adds the clock; use a Tracker directly when
/// the clocks are already in step. It allocates only when constructed, unless it has a `history_span`.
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
  struct Correction;

  Shown faded(Duration stamp) const;
  Correction accept_newest(const Sample& sample);
  void fade_from(const Kinematics& before, const Kinematics& expected, const Correction& correction);

  // What every frame reads is held here and not behind the pointer, so that an array of trackers is read in order.
  std::optional<Duration> newest_;
  std::optional<Duration> last_shown_;
  Duration faded_from_{};
  detail::Prediction prediction_;
  detail::Fade<Vec3> position_fade_;
  detail::Fade<Vec3> attitude_fade_;
  /// The part of the past that was shown last.
  detail::Segment segment_;
  std::unique_ptr<State> state_;
};

}  // namespace flockwire::motion
