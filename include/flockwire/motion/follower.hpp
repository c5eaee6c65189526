#pragma once

#include <flockwire/motion/clock_estimator.hpp>
#include <flockwire/motion/detail/playhead.hpp>
#include <flockwire/motion/tracker.hpp>

#include <memory>

namespace flockwire::motion {

/// Follows one remote thing whose clock is unknown: give it samples as they arrive and ask what to draw each frame.
/// It joins a ClockEstimator and a Tracker through a display time that is steered gently and never runs backwards.
class Follower {
 public:
  explicit Follower(const TrackerOptions& options = {});
  Follower(Follower&&) noexcept;
  Follower& operator=(Follower&&) noexcept;
  ~Follower();

  void receive(const Sample& sample, Time arrival);
  Shown show(Time now);

  /// How far ahead of the fastest-arriving packets to show. The one-way delay gives the present, a negative value the
  /// past. It starts at zero; a change after the first show() takes effect gradually.
  void set_lead(Duration lead);
  /// The lead that nearly always has a sample on either side, so that nothing is predicted. It adapts to the sender's
  /// interval and the link's jitter.
  Duration smooth_lead() const;

  /// The time on the sender's clock that the latest show() drew.
  Duration shown_stamp() const;
  const ClockEstimator& clock() const;

 private:
  struct State;

  std::optional<Duration> clock_step(const Sample& sample, Time arrival) const;
  void receive_fresh(Sample sample, Time arrival);
  void aim();

  detail::Playhead playhead_;
  Tracker tracker_;
  std::unique_ptr<State> state_;
};

}  // namespace flockwire::motion
