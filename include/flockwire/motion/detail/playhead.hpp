#pragma once

#include <flockwire/motion/detail/fade.hpp>
#include <flockwire/motion/detail/saturate.hpp>

#include <algorithm>
#include <optional>
#include <utility>

namespace flockwire::motion::detail {

/// The time on a sender's clock that is being shown. It closes in on its target by running a little fast or slow,
/// and never backwards.
class Playhead {
 public:
  /// The target reads `stamp` at `time`, and runs at `pace` times our clock.
  void aim(Time time, Duration stamp, double pace) {
    const double old_pace = std::exchange(pace_, pace);
    target_time_ = time;
    target_stamp_ = stamp;
    if (!shown_time_) return;
    const double rate = fade_.rate_at(to_seconds(*shown_time_ - faded_from_)) + old_pace - pace;
    const double error_s = to_seconds(shown_stamp_ - target(*shown_time_));
    // Fading over ten times the error keeps the speed within 15% of normal. That is cut to 3 s for large errors, but
    // never to less than twice the error, so that time still runs forward.
    const double size_s = std::abs(error_s) / pace;
    const double duration_s = std::max({0.6, std::min(10 * size_s, 3.0), 2 * size_s});
    faded_from_ = *shown_time_;
    fade_ = {error_s, std::clamp(rate, -pace / 2, pace / 2), duration_s};
  }

  Duration advance(Time now) {
    const double faded_s = std::max(0.0, to_seconds(now - faded_from_));
    const Duration stamp = saturate(target(now) + from_seconds(fade_.offset_at(faded_s)));
    steering_ = fade_.rate_at(faded_s);
    shown_stamp_ = shown_time_ ? std::max(stamp, shown_stamp_) : stamp;
    shown_time_ = now;
    return shown_stamp_;
  }

  Duration shown_stamp() const { return shown_stamp_; }
  double pace() const { return pace_; }
  /// The pace at the latest advance(), with the steering.
  double steered_pace() const { return std::max(0.0, pace_ + steering_); }

 private:
  Duration target(Time time) const {
    return saturate(target_stamp_ + from_seconds(to_seconds(time - target_time_) * pace_));
  }

  Time target_time_{};
  Duration target_stamp_{};
  double pace_ = 1;
  double steering_ = 0;
  std::optional<Time> shown_time_;
  Duration shown_stamp_{};
  Time faded_from_{};
  Fade<double> fade_;
};

}  // namespace flockwire::motion::detail
