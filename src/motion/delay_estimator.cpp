#include "motion/delay_estimator.hpp"

#include <algorithm>
#include <cmath>

namespace flockwire::motion {
namespace {

using namespace std::chrono_literals;

/// A clock that implies a delay outside these bounds, beyond our own part, is wrong.
constexpr Duration least_likely_delay = -5ms;
constexpr Duration longest_likely_delay = 350ms;
/// A stamp this far from the expected one may be a step of the clock, and is never skipped.
constexpr double surprising_stamp_s = 0.5;
/// A wild stamp must not date a sample far from its arrival.
constexpr Duration longest_queueing = 10s;

}  // namespace

DelayEstimate weigh(const DelayEvidence& evidence) {
  using Basis = DelayEstimate::Basis;
  if (evidence.typed) return {*evidence.typed + evidence.own_part, Basis::typed};
  const Duration rest = evidence.by_clock.value_or(24h) - evidence.own_part;
  if (rest < least_likely_delay || rest > longest_likely_delay) return {2 * evidence.own_part, Basis::guess};
  return {evidence.own_part + std::max(rest, Duration{}), Basis::clock};
}

Duration lateness_by_utc(Duration stamp, Duration unix_arrival) {
  return from_seconds(std::remainder(to_seconds(unix_arrival % 24h - stamp % 24h), to_seconds(24h)));
}

void DelayEstimator::observe(Duration stamp, Duration claimed_interval, Time arrival, bool may_skip) {
  meter_.observe(stamp, claimed_interval);
  earliest_arrival_ = arrival;
  const double elapsed_s = to_seconds(stamp) - to_seconds(followed_stamp_);
  const bool as_expected = std::abs(to_seconds(arrival - followed_at_) - elapsed_s) < surprising_stamp_s;
  if (may_skip && (!clock_ || as_expected)) {
    if (clock_) earliest_arrival_ = std::min(arrival, followed_at_ + from_seconds(elapsed_s));
    return;
  }
  if (!clock_) clock_.emplace();
  clock_->observe(stamp, arrival);
  estimate_ = clock_->estimate();
  followed_stamp_ = stamp;
  earliest_arrival_ = followed_at_ = std::clamp(clock_->to_local(stamp), arrival - longest_queueing, arrival);
}

std::optional<Time> DelayEstimator::earliest_arrival(Duration stamp) const {
  return clock_ ? std::optional(clock_->to_local(stamp)) : std::nullopt;
}

}  // namespace flockwire::motion
