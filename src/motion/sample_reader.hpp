#pragma once

#include "motion/trend_estimator.hpp"

#include <flockwire/motion/tracker.hpp>

namespace flockwire::motion {

/// What a sample really means, in the light of those before it.
struct Reading {
  Kinematics state;
  Vec3 acceleration_mps2{0};
  Vec3 angular_acceleration_radps2{0};
  bool acceleration_reported = false;
  bool teleported = false;
  bool abrupt = false;
};

/// Reads a sender's samples in order of time.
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
  std::optional<Vec3> latest_pace_;
  // A parked thing wanders by less than this, in metres and radians.
  TrendEstimator position_{0.05};
  TrendEstimator attitude_{geo::radians(0.3)};
};

}  // namespace flockwire::motion
