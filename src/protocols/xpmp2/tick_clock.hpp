#pragma once

#include <flockwire/core/time.hpp>

#include <glm/ext/matrix_double3x3.hpp>

namespace flockwire::xpmp2 {

/// Rebuilds one aircraft's clock from records that say only how long ago the previous one was made.
///
/// The time that lost records covered has to be judged from arrivals, which jitter. A Kalman filter holds the offset
/// and drift between the two clocks, and the error left in the stamp by past gaps. A gap starts out as a whole number
/// of usual intervals, and every later arrival and every full record sharpens it.
class TickClock {
 public:
  struct Step {
    /// Time that passed unreported before this record's own interval.
    double gap_s = 0;
    /// A correction to the gaps so far, this one included.
    double revision_s = 0;
  };

  explicit TickClock(Time first_arrival);

  /// `known_gap_s` is negative unless the sender stamps its messages.
  Step advance(double interval_s, Time arrival, double known_gap_s);
  /// A full record's position says that the stamp is short by `error_s`. Returns the correction made.
  double observe_error(double error_s, double sigma_s);

  double stamp_s() const { return stamp_s_; }
  /// When the newest record would have arrived with the least delay.
  Time sampled_at() const { return origin_ + from_seconds(stamp_s_ + offset_s_ + earliest_s_); }
  double jitter_s() const;
  double usual_interval_s() const { return interval_s_; }

 private:
  void learn_interval(double interval_s);
  double guess_gap(double late_s);
  double explain_early(double late_s);
  double correct(const glm::dvec3& sensitivity, double innovation_s, double noise_variance);
  double arrival_variance() const;

  Time origin_;
  double stamp_s_ = 0;
  double offset_s_ = 0;
  double drift_ = 0;
  /// The offset describes the average arrival. This is the lateness of the earliest recent one, so it is not positive.
  double earliest_s_ = 0;
  /// The covariance of the offset, the drift and the stamp's error.
  glm::dmat3 covariance_{0};
  double jitter_variance_;
  double arrivals_ = 2;
  double interval_s_ = 0;
  double interval_variance_ = 0;
  double intervals_ = 0;
  /// Recent gaps, which may yet turn out to have been delays.
  double unproven_s_ = 0;
  double unproven_until_s_ = 0;
};

}  // namespace flockwire::xpmp2
