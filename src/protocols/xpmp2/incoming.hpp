#pragma once

#include "protocols/xpmp2/motion_estimator.hpp"

#include <flockwire/xpmp2/receiver.hpp>

namespace flockwire::xpmp2 {

/// How a new aircraft's motion is followed, here and by `flockwire track`.
inline constexpr motion::TrackerOptions tracker_options{.history = 16};

/// One aircraft of a Receiver.
class IncomingAircraft {
 public:
  IncomingAircraft(const Details& first, const Arrival& arrival, const ReceiverOptions& options);

  /// Takes the description and animation of a full record.
  void describe(const Details& details);
  void animate(const AnimationChange& change);
  /// Takes the estimator's newest sample. The tracker skips it if it had one within `least_spacing`.
  void moved(Time now, Duration least_spacing);
  std::optional<ShownAircraft> show(Time now);

  RemoteAircraft remote;
  MotionEstimator estimator;
  /// Whether the program has been told of the aircraft, and has not since been told that it is gone.
  bool present = false;
  /// It is new, and its velocity is not known yet.
  bool waiting;

 private:
  /// It runs on the local clock, because the estimator has already converted the sender's times.
  std::optional<motion::Tracker> tracker_;
  Duration lead_;
  Time tracked_at_ = Time::min();
  std::optional<Time> shown_at_;
  /// Only the angles that we turn ourselves are used.
  Animation turned_;
};

}  // namespace flockwire::xpmp2
