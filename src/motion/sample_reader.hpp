#pragma once

#include "motion/trend_estimator.hpp"

#include <flockwire/motion/tracker.hpp>

namespace flockwire::motion {

/// The motion at a sample, after its reported rates have been checked against the samples before it.
struct Reading {
  Kinematics state;
  Vec3 acceleration_mps2{0};
  Vec3 angular_acceleration_radps2{0};
  bool acceleration_reported = false;
  bool teleported = false;
  bool abrupt = false;
};

/// Turns a sender's samples, in order of time, into the motion that they show, and notices teleports.
class SampleReader {
 public:
  explicit SampleReader(const TrackerOptions& options) : teleport_m_(options.teleport_m), trust_(options.trust) {}

  /// Starts from this sample alone.
  Reading begin(const Sample& sample);
  Reading next(const Sample& sample);
  const Sample& latest() const { return latest_; }

 private:
  bool is_teleport(const Sample& sample, const Step& step) const;
  Reading reading() const;

  double teleport_m_;
  Trust trust_;
  Sample latest_;
  /// The mean velocity that the latest step implies; nothing at the start.
  std::optional<Vec3> step_velocity_;
  // The arguments are how far a parked thing may wander, in metres and in radians.
  TrendEstimator position_{0.05};
  TrendEstimator attitude_{geo::radians(0.3)};
};

}  // namespace flockwire::motion
