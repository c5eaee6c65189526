#include "protocols/flightgear/presenter/display_steering.hpp"

#include <algorithm>

namespace flockwire::presenter {
namespace {

using namespace std::chrono_literals;

constexpr Duration series_interval = 2ms;
/// The series starts this long before the simulator's message is due, and is given up this long after it started.
constexpr Duration series_head_start = 20ms;
constexpr Duration longest_series = 120ms;
/// Each message reaches a little past the next one's sending, so that FlightGear always interpolates.
constexpr Duration overlap = 4ms;
constexpr double hour_s = 3600;

/// Seconds per second by which FlightGear moves its offset when that is `error_s` short of its target.
double creep(double error_s) {
  return error_s < 0 ? 0.1 * std::max(error_s, -1.5) : std::min(0.5 * error_s * error_s, 0.05);
}

}  // namespace

DisplaySteering::Cue DisplaySteering::take_cue(Time now, Duration interval, SimulatorClock& simulator) {
  const Duration lateness = simulator.usual_lateness();
  if (series_ && now > series_->from + longest_series) series_.reset();
  if (series_ && now >= series_->from) {
    series_->started = true;
    ++hours_;
    offset_s_ = 0;
    next_ = now + series_interval;
    return stamped(now, simulator.reading(now) - lateness, 0s, now - lateness);
  }
  next_ = now + interval;
  const Duration ahead = interval + overlap;
  const Duration reading = simulator.reading(now) + ahead;
  // The creep settles where about 30% of frames ask for less. That lag makes it settle near zero.
  Duration lag = overlap + lateness + interval * 3 / 10;
  // The frame that ends a series may be slow enough to read this message too. It must then come to the same offset.
  if (std::exchange(just_aligned_, false) && target_) lag = std::clamp<Duration>(reading - *target_, 0s, 1s);
  return stamped(now, reading, lag, now + ahead - from_seconds(offset_s_));
}

DisplaySteering::Cue DisplaySteering::stamped(Time now, Duration reading, Duration lag, Time moment) {
  // FlightGear drops a message that is older than the one before, as ours would be after its clock was set back.
  const double behind_s = last_time_s_ - (to_seconds(reading) + hours_ * hour_s);
  if (target_ && behind_s > 0.5) hours_ += std::ceil(behind_s / hour_s) + 1;
  last_time_s_ = to_seconds(reading) + hours_ * hour_s;
  target_ = reading - lag;
  sent_at_ = now;
  return {last_time_s_, to_seconds(lag), moment};
}

void DisplaySteering::on_own_message(Duration stamp, Time arrival, SimulatorClock::Beat beat) {
  const auto previous = std::exchange(own_stamp_, stamp);
  if (beat == SimulatorClock::Beat::disturbed && alignments_ > 0) lose_track();
  if (series_ && series_->started) {
    end_series(stamp, arrival, beat);
  } else if (beat == SimulatorClock::Beat::steady && previous && target_) {
    // This frame stands for all since the simulator's last message.
    offset_s_ += creep(to_seconds(*target_ - stamp) - offset_s_) * std::clamp(to_seconds(stamp - *previous), 0.0, 2.0);
    offset_s_ = std::clamp(offset_s_, -0.5, 0.5);
  }
  series_.reset();
}

void DisplaySteering::end_series(Duration stamp, Time arrival, SimulatorClock::Beat beat) {
  next_ = arrival;
  just_aligned_ = true;
  if (beat != SimulatorClock::Beat::steady || !target_) return;
  offset_s_ = std::clamp(to_seconds(*target_ - stamp), -0.1, 0.1);
  // Sent any later, the last message may have missed this frame; any earlier, the frame before may have read it.
  if (arrival - sent_at_ < 700us || arrival - sent_at_ > 2 * series_interval) return;
  attempts_left_ = 0;
  // The first is spoilt if the simulator still remembered this aircraft from an earlier run of ours.
  if (alignments_++ == 0) confirm_at_ = arrival + 2s;
}

bool DisplaySteering::wants_to_align(Time now, const SimulatorClock& simulator) const {
  const bool calm = now - simulator.disturbed_at() > 1s;
  return (attempts_left_ > 0 || now >= confirm_at_) && calm;
}

void DisplaySteering::align(const SimulatorClock& simulator) {
  if (attempts_left_ == 0) {
    attempts_left_ = max_attempts;
    confirm_at_ = never;
  }
  --attempts_left_;
  series_ = {simulator.next_message_expected() - series_head_start};
}

}  // namespace flockwire::presenter
