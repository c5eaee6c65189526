#include "protocols/xpmp2/tick_clock.hpp"

#include <glm/matrix.hpp>

#include <algorithm>

namespace flockwire::xpmp2 {
namespace {

constexpr double squared(double x) {
  return x * x;
}

constexpr int offset_state = 0;
constexpr int drift_state = 1;
constexpr int error_state = 2;
/// An arrival is late by the offset plus the stamp's error.
constexpr glm::dvec3 seen_in_arrival{1, 0, 1};
constexpr glm::dvec3 seen_in_position{0, 0, 1};

constexpr double first_jitter_s = 3e-3;
constexpr double least_jitter_s = 2e-4;
/// Stock intervals are rounded from single-precision times, which alone can look like 200 ppm.
constexpr double likely_drift = 3e-4;
constexpr double rounding_s = 5e-5;
constexpr double drift_wander = 1e-6;
/// Stock senders tick on simulator frames, so until we know better an interval may vary by half a frame.
constexpr double first_interval_spread_s = 8e-3;
constexpr double longest_delay_s = 2;
constexpr double averaged_records = 50;
constexpr double outlier_sigmas = 4;
/// No real clock is 1% off, so a larger estimate comes from bad input.
constexpr double greatest_drift = 0.01;

}  // namespace

TickClock::TickClock(Time first_arrival) : origin_(first_arrival), jitter_variance_(squared(first_jitter_s)) {
  covariance_[offset_state][offset_state] = jitter_variance_;
  covariance_[drift_state][drift_state] = squared(likely_drift);
}

TickClock::Step TickClock::advance(double interval_s, Time arrival, double known_gap_s) {
  learn_interval(interval_s);
  Step step{.gap_s = std::max(known_gap_s, 0.0)};
  const auto lateness = [&] { return to_seconds(arrival - origin_) - stamp_s_ - offset_s_; };
  stamp_s_ += interval_s + step.gap_s;
  if (stamp_s_ > unproven_until_s_) unproven_s_ = 0;
  if (known_gap_s < 0 && lateness() > std::max(interval_s_ / 2, 3 * jitter_s())) {
    step.gap_s = guess_gap(lateness());
    stamp_s_ += step.gap_s;
  }

  glm::dmat3 transition{1};
  transition[drift_state][offset_state] = interval_s + step.gap_s;
  offset_s_ += drift_ * (interval_s + step.gap_s);
  covariance_ = transition * covariance_ * glm::transpose(transition);
  covariance_[offset_state][offset_state] += squared(rounding_s);
  covariance_[drift_state][drift_state] += squared(drift_wander);

  if (lateness() < -outlier_sigmas * std::sqrt(arrival_variance())) step.revision_s = explain_early(lateness());
  const double late_s = lateness();
  const double surprise = squared(late_s) / arrival_variance();
  // Queues have long tails, so a very late arrival says little about the clock.
  step.revision_s += correct(seen_in_arrival, late_s, jitter_variance_ * std::max(1.0, surprise / 4));

  earliest_s_ = std::min(earliest_s_ * (1 - 1 / averaged_records), lateness());
  arrivals_ = std::min(arrivals_ + 1, averaged_records);
  jitter_variance_ *= 1 + (std::min(surprise, squared(outlier_sigmas)) - 1) / arrivals_;
  jitter_variance_ = std::clamp(jitter_variance_, squared(least_jitter_s), 1.0);
  return step;
}

double TickClock::observe_error(double error_s, double sigma_s) {
  double& variance = covariance_[error_state][error_state];
  if (squared(error_s / outlier_sigmas) > variance + squared(sigma_s)) {
    // Either a gap was really a delay, or the aircraft jumped.
    if (error_s > 0 || -error_s > unproven_s_ + outlier_sigmas * sigma_s) return 0;
    variance += squared(error_s);
    unproven_s_ = std::max(unproven_s_ + error_s, 0.0);
  }
  return correct(seen_in_position, error_s, squared(sigma_s));
}

double TickClock::jitter_s() const {
  return std::sqrt(jitter_variance_);
}

void TickClock::learn_interval(double interval_s) {
  intervals_ = std::min(intervals_ + 1, averaged_records);
  double deviation_s = interval_s - interval_s_;
  if (intervals_ == 1) {
    interval_s_ = interval_s;
    return;
  }
  // One slow frame of the simulator must not change the usual interval by much.
  deviation_s = std::min(deviation_s, interval_s_ / 2 + 1e-3);
  interval_s_ += deviation_s / intervals_;
  interval_variance_ += (squared(deviation_s) - interval_variance_) / intervals_;
}

double TickClock::guess_gap(double late_s) {
  const double lost = std::max(1.0, std::round(late_s / std::max(interval_s_, 1e-3)));
  double gap_s = lost * interval_s_;
  double variance = lost * (interval_variance_ + squared(first_interval_spread_s / intervals_));
  if (squared((late_s - gap_s) / outlier_sigmas) > variance + arrival_variance()) {
    variance = squared(late_s - gap_s);
    gap_s = late_s;
  }
  covariance_[error_state][error_state] += variance;
  unproven_s_ += gap_s;
  unproven_until_s_ = stamp_s_ + gap_s + longest_delay_s;
  return gap_s;
}

/// Nothing arrives before it is sent. So recent gaps were too long, or else the offset was taken from late arrivals.
double TickClock::explain_early(double late_s) {
  const double taken_back_s = std::min(-late_s, unproven_s_);
  unproven_s_ -= taken_back_s;
  stamp_s_ -= taken_back_s;
  if (taken_back_s > 0) covariance_[error_state][error_state] += jitter_variance_;
  covariance_[offset_state][offset_state] += squared(late_s + taken_back_s);
  return -taken_back_s;
}

double TickClock::correct(const glm::dvec3& sensitivity, double innovation_s, double noise_variance) {
  const glm::dvec3 spread = covariance_ * sensitivity;
  const glm::dvec3 gain = spread / (glm::dot(sensitivity, spread) + noise_variance);
  covariance_ -= glm::outerProduct(gain, spread);
  offset_s_ += gain[offset_state] * innovation_s;
  earliest_s_ = std::min(earliest_s_ - gain[offset_state] * innovation_s, 0.0);
  drift_ = std::clamp(drift_ + gain[drift_state] * innovation_s, -greatest_drift, greatest_drift);
  stamp_s_ += gain[error_state] * innovation_s;
  return gain[error_state] * innovation_s;
}

double TickClock::arrival_variance() const {
  return std::max(glm::dot(seen_in_arrival, covariance_ * seen_in_arrival), 0.0) + jitter_variance_;
}

}  // namespace flockwire::xpmp2
