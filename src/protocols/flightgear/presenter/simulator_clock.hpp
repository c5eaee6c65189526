#pragma once

#include "motion/link_meter.hpp"

#include <flockwire/motion/clock_estimator.hpp>
#include <flockwire/motion/detail/playhead.hpp>

namespace flockwire::presenter {

/// The clock and frame timing of the pilot's own simulator, learnt from the messages it sends.
class SimulatorClock {
 public:
  enum class Beat : std::uint8_t {
    steady,
    /// Its clock stands still in its messages, as during an instant replay.
    repeated,
    /// It hung, restarted or had its clock set, so what it has made of our messages meanwhile is unknown.
    disturbed,
  };

  Beat observe(Duration stamp, Time arrival);

  /// What its clock reads at `now`, changing smoothly.
  Duration reading(Time now) { return playhead_.advance(now); }
  /// The moment at which its aircraft was in the state with that stamp.
  Time to_local(Duration stamp) const { return clock_.to_local(stamp); }
  /// How long into a frame it usually gets to the network.
  Duration usual_lateness() const { return from_seconds(lateness_s_); }
  Time next_message_expected() const;
  Time heard_at() const { return heard_at_; }
  Time disturbed_at() const { return disturbed_at_; }

 private:
  motion::ClockEstimator clock_;
  motion::LinkMeter meter_;
  motion::detail::Playhead playhead_;
  Duration newest_{};
  Time heard_at_{};
  Time disturbed_at_{};
  double lateness_s_ = 0;
};

}  // namespace flockwire::presenter
