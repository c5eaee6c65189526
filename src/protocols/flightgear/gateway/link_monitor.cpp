#include "protocols/flightgear/gateway/link_monitor.hpp"

#include "protocols/flightgear/utc_clock.hpp"

namespace flockwire::server::fg {

void LinkMonitor::observe(Duration stamp, Duration claimed_interval, Time arrival, bool may_skip_clock) {
  constexpr std::uint64_t messages_before_clock = 3;
  meter_.observe(stamp, claimed_interval);
  quality_.loss = meter_.recent_loss();
  sampled_at_ = arrival;
  if (meter_.received() < messages_before_clock) return;

  const double elapsed_s = to_seconds(stamp) - to_seconds(estimated_stamp_);
  const bool as_expected = std::abs(to_seconds(arrival - estimated_at_) - elapsed_s) < 0.5;
  if (may_skip_clock && (!clock_ || as_expected)) {
    if (clock_) sampled_at_ = std::min(arrival, estimated_at_ + from_seconds(elapsed_s));
    return;
  }
  if (!clock_) clock_.emplace();
  clock_->observe(stamp, arrival);
  const motion::ClockEstimate estimate = clock_->estimate();
  quality_.jitter = estimate.jitter;
  quality_.drift_ppm = estimate.drift_ppm;
  estimated_stamp_ = stamp;
  // A wild stamp must not date the sample far from its arrival.
  sampled_at_ = estimated_at_ = std::clamp(clock_->to_local(stamp), arrival - std::chrono::seconds{10}, arrival);
  quality_.delay = flightgear::delay_by_utc(stamp, sampled_at_.time_since_epoch(), {});
}

}  // namespace flockwire::server::fg
