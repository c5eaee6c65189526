#pragma once

#include "protocols/xpmp2/tick_clock.hpp"

#include <flockwire/motion/sample.hpp>
#include <flockwire/xpmp2/codec.hpp>

namespace flockwire::xpmp2 {

/// How a record reached us.
struct Arrival {
  Time time{};
  /// From an extended sender.
  std::optional<std::uint16_t> stamp;
  /// Of the whole datagram.
  std::size_t hash = 0;
};

/// Turns one aircraft's records into samples: sums the differences, fills in those that were lost, and works out the
/// velocity and rates that the wire lacks.
class MotionEstimator {
 public:
  MotionEstimator(const Details& first, const Arrival& arrival);

  /// These refuse a record that came twice or was overtaken.
  bool apply(const Details& details, const Arrival& arrival);
  bool apply(const PositionChange& change, const Arrival& arrival);

  const Pose& pose() const { return pose_; }
  const motion::Sample& sample() const { return sample_; }
  const TickClock& clock() const { return clock_; }
  /// Whether records were missing before the latest.
  bool bridged_gap() const { return bridged_gap_; }
  double loss() const { return loss_; }

 private:
  struct Timing {
    double interval_s = 0;
    double gap_s = 0;
    double revision_s = 0;

    double span_s() const { return interval_s + gap_s + revision_s; }
  };

  std::optional<Timing> time_record(std::uint16_t elapsed_steps, const Arrival& arrival);
  Vec3 velocity_after(double seconds) const;
  Vec3 velocity_in_gap(const Vec3& next_mps, const Timing& timing) const;
  bool learn_velocity(const Vec3& mean_mps, double over_s, double span_s);
  void finish(const Attitude& attitude, double span_s, bool continuous);

  TickClock clock_;
  Arrival previous_;
  Pose pose_;
  motion::Sample sample_;
  /// The latest mean velocity, and how long before the sample it held.
  Vec3 measured_mps_{0};
  double measured_age_s_ = 0;
  Vec3 acceleration_mps2_{0};
  int measurements_ = 0;
  bool just_jumped_ = false;
  /// How the position moves when the gaps since the last full record are revised.
  Vec3 gap_velocity_mps_{0};
  bool place_is_exact_ = true;
  bool bridged_gap_ = false;
  double loss_ = 0;
};

}  // namespace flockwire::xpmp2
