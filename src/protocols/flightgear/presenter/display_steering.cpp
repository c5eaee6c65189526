#include "protocols/flightgear/presenter/display_steering.hpp"

#include <algorithm>
#include <cmath>

namespace flockwire::presenter {
namespace {

// FlightGear's rule, by the error of its offset: the target less the offset, in seconds.
constexpr double reset_error_s = 10;
constexpr double large_error_s = 1.5;
constexpr double falling_gain = 0.1;
constexpr double fastest_rise = 0.05;

/// Seconds per second by which FlightGear moves the offset.
double creep(double error_s) {
  if (error_s <= -large_error_s) return 10 * error_s;
  if (error_s >= large_error_s) return std::min(0.1 * error_s * error_s, 0.5);
  return error_s < 0 ? falling_gain * error_s : std::min(0.5 * error_s * error_s, fastest_rise);
}

/// One frame with a target this far down is enough. We wait for three, in case one of them did not move the clock.
constexpr Duration pull_down = std::chrono::hours{3};
constexpr int frames_to_pull_down = 3;
/// The offset is always being moved at least this fast, one way or the other. At that rate FlightGear's rule wears away
/// what our model has wrong in about ten seconds, which near rest would take far longer.
constexpr double least_rate = 0.005;
/// A larger offset is taken away in about this time, or in a few messages if that is longer.
constexpr double correction_s = 0.3;
constexpr double correction_messages = 3;
/// These keep the error clear of `large_error_s`, even in a stall.
constexpr double lowest_error_s = -0.6;
constexpr double highest_error_s = 0.35;
/// Beyond this, aligning afresh is quicker than steering back.
constexpr double lost_offset_s = 0.3;
constexpr std::size_t max_unread = 128;
/// More frames between two messages would not change the outcome.
constexpr Duration::rep most_assumed_frames = 8;

/// The error that takes the offset back to zero.
double steering_error_s(double offset_s, Duration interval) {
  const double time_s = std::max(correction_s, correction_messages * to_seconds(interval));
  const double rate = std::max(std::abs(offset_s) / time_s, least_rate);
  return offset_s > 0 ? std::max(-rate / falling_gain, lowest_error_s) : std::min(std::sqrt(2 * rate), highest_error_s);
}

}  // namespace

Duration DisplaySteering::take_target(const Outlook& outlook, Time now) {
  first_drawn_ = outlook.reading + outlook.read_to_draw;
  // On average, frames draw by this message at this clock.
  Duration target = first_drawn_ + outlook.interval / 2;
  if (phase_ == Phase::aligned) {
    target += from_seconds(offset_s_ + steering_error_s(offset_s_, outlook.interval));
  } else if (phase_ == Phase::unknown || phase_ == Phase::pulling_down) {
    phase_ = Phase::pulling_down;
    target -= pull_down;
  } else if (phase_ == Phase::pulled_down) {
    phase_ = Phase::resetting;
    target -= outlook.interval / 2;
  }
  if (unread_.size() == max_unread) unread_.erase(unread_.begin());
  unread_.push_back({now, target});
  return target;
}

void DisplaySteering::realign(Time now) {
  *this = {};
  realigned_at_ = now;
}

void DisplaySteering::on_frame(const Frame& frame, Release release) {
  if (release == Release::v2020_3) read(frame);
  draw(frame);
  if (release == Release::v2024_1) read(frame);
}

void DisplaySteering::assume_frames(Time now, Duration usual_frame) {
  if (unread_.empty()) return;
  const Duration span = now - unread_.back().at;
  const auto count = std::clamp<Duration::rep>((span + usual_frame / 2) / usual_frame, 1, most_assumed_frames);
  const Duration length = span / count;
  // The outlook has already allowed for the frame by which 2024.1 is late.
  for (Duration::rep i = 0; i < count; ++i) {
    on_frame({first_drawn_ + length * i + length / 2, length, now}, Release::v2020_3);
  }
}

void DisplaySteering::read(const Frame& frame) {
  const auto first_unread = std::ranges::find_if(unread_, [&](const Sent& sent) { return sent.at >= frame.read_at; });
  if (first_unread != unread_.begin()) target_ = std::prev(first_unread)->target;
  unread_.erase(unread_.begin(), first_unread);
}

void DisplaySteering::draw(const Frame& frame) {
  if (!target_ || frame.length == Duration{}) return;
  const double target_s = to_seconds(*target_) - to_seconds(frame.clock);
  if (phase_ == Phase::aligned) {
    const double error_s = target_s - offset_s_;
    const double step_s = creep(error_s) * to_seconds(frame.length);
    offset_s_ += std::abs(step_s) < std::abs(error_s) ? step_s : error_s;
  } else if (phase_ == Phase::pulling_down && ++frames_pulled_down_ == frames_to_pull_down) {
    phase_ = Phase::pulled_down;
  } else if (phase_ == Phase::resetting && target_s > -reset_error_s) {
    phase_ = Phase::aligned;
    offset_s_ = target_s;
  }
  if (phase_ == Phase::aligned && std::abs(offset_s_) > lost_offset_s) realign(frame.read_at);
}

}  // namespace flockwire::presenter
