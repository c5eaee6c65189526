#pragma once

#include "motion/link_meter.hpp"

#include <flockwire/motion/clock_estimator.hpp>
#include <flockwire/world/entity.hpp>

namespace flockwire::server::fg {

/// A pilot's clock and the quality of their link.
class LinkMonitor {
 public:
  /// Estimating the clock costs more than forwarding does, so a crowded server skips that for most messages.
  void observe(Duration stamp, Duration claimed_interval, Time arrival, bool may_skip_clock);

  /// When the latest stamp was read, on our clock.
  Time sampled_at() const { return sampled_at_; }
  const world::LinkQuality& quality() const { return quality_; }

 private:
  motion::LinkMeter meter_;
  /// Made once the pilot has stayed a moment, since it is most of a pilot's memory.
  std::optional<motion::ClockEstimator> clock_;
  Time estimated_at_{};
  Duration estimated_stamp_{};
  Time sampled_at_{};
  world::LinkQuality quality_;
};

}  // namespace flockwire::server::fg
