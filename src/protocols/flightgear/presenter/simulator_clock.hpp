#pragma once

#include <flockwire/motion/clock_estimator.hpp>
#include <flockwire/motion/detail/playhead.hpp>

#include <chrono>
#include <cstdint>

namespace flockwire::presenter {

/// The clock of the pilot's own simulator, learnt from the messages that it sends.
class SimulatorClock {
 public:
  enum class Beat : std::uint8_t {
    steady,
    /// Its clock stands still in its messages, as during an instant replay.
    repeated,
    /// It hung, restarted or had its clock set, so what it has made of our messages meanwhile is unknown.
    disturbed,
  };

  /// A simulator that has said nothing for this long, beyond its usual interval, has hung.
  static constexpr Duration hang = std::chrono::seconds{1};

  Beat observe(Duration stamp, Duration interval, Time arrival);

  /// What its clock reads at `now`, changing smoothly.
  Duration reading(Time now) { return playhead_.advance(now); }
  /// Its stamps are taken to be of the moment when the most prompt of its messages would have arrived.
  Time to_local(Duration stamp) const { return clock_.to_local(stamp); }
  Duration to_stamp(Time moment) const { return clock_.to_remote(moment); }
  /// How much later than that it usually gets to the network.
  Duration usual_lateness() const { return from_seconds(lateness_s_); }
  /// Between its messages, as it claims.
  Duration interval() const { return interval_; }
  Time heard_at() const { return heard_at_; }
  Time hung_at() const { return heard_at_ + interval_ + hang; }

 private:
  motion::ClockEstimator clock_;
  motion::detail::Playhead playhead_;
  Duration newest_{};
  Duration interval_{};
  Time heard_at_{};
  double lateness_s_ = 0;
  int lateness_count_ = 0;
};

}  // namespace flockwire::presenter
