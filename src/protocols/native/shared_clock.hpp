#pragma once

#include "protocols/native/listener.hpp"

#include <flockwire/motion/clock_estimator.hpp>

#include <algorithm>

namespace flockwire::native {

/// A client's view of the server's clock. Its pings also keep the connection alive.
class SharedClock {
 public:
  /// Whether to ping now.
  bool take_ping(Time now) {
    if (now < next_ping_) return false;
    next_ping_ = now + (settling() ? settling_interval : retry_interval);
    return true;
  }
  Time next_ping() const { return next_ping_; }

  void observe(const ClockReading& reading, Time now) {
    estimator_.observe_round_trip(reading.asked, reading.stamp, now, std::min(reading.held, now - reading.asked));
    if (settling()) ++readings_;
    if (!settling()) next_ping_ = std::max(next_ping_, reading.asked + steady_interval);
  }
  bool ready() const { return readings_ > 0; }

  /// The server's clock minus ours. Once settled it moves smoothly, since a step would make every moving entity jump.
  Duration steer(Time now) {
    if (!ready()) return offset_;
    constexpr Duration limit = std::chrono::microseconds{Motion::max_stamp_us};
    const Duration error = std::clamp(estimator_.to_remote(now) - now.time_since_epoch(), -limit, limit) - offset_;
    const double share = std::min(to_seconds(now - std::exchange(steered_, now)) / steering_time_s, 1.0);
    const bool snap = settling() || std::chrono::abs(error) > largest_steered_error;
    return offset_ += snap ? error : from_seconds(to_seconds(error) * share);
  }

 private:
  static constexpr unsigned settling_readings = 10;
  static constexpr Duration settling_interval = std::chrono::milliseconds{100};
  /// Soon enough that a server learns of a new address, or of the end of an outage, without a noticeable wait.
  static constexpr Duration retry_interval = std::chrono::milliseconds{250};
  static constexpr Duration steady_interval = std::chrono::seconds{1};
  static constexpr Duration largest_steered_error = std::chrono::milliseconds{100};
  static constexpr double steering_time_s = 1;

  bool settling() const { return readings_ < settling_readings; }

  motion::ClockEstimator estimator_;
  unsigned readings_ = 0;
  Time next_ping_ = Time::min();
  Time steered_{};
  Duration offset_{};
};

}  // namespace flockwire::native
