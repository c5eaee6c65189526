#include "protocols/flightgear/presenter/simulator_clock.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace flockwire::presenter {
namespace {

/// FlightGear lets the pilot choose a rate within these.
constexpr Duration shortest_own_interval = std::chrono::milliseconds{10};
constexpr Duration longest_own_interval = std::chrono::seconds{1};
/// Its clock ignores speed-up, so a greater drift is an illusion, as when a stalled link delivers its backlog at once.
constexpr double most_drift_ppm = 2000;
/// The usual lateness is the mean of about this many messages, in which a rare late one counts only so much.
constexpr int lateness_memory = 32;
constexpr double lateness_outlier_s = 0.02;
constexpr double step_tolerance_s = 1e-5;
/// A frame that sends nothing gets to the network up to this much sooner than the promptest that does.
constexpr double sending_time_s = 0.002;
constexpr Duration promptness_memory = std::chrono::seconds{30};
/// A message is no longer a guide if the estimate of the clock puts it this far off, as after a step of that clock.
constexpr Duration stale_promptness = std::chrono::milliseconds{5};

}  // namespace

SimulatorClock::Beat SimulatorClock::observe(Duration stamp, Duration interval, Time arrival) {
  const bool first = !clock_.ready();
  heard_at_ = arrival;
  interval_ = std::clamp(interval, shortest_own_interval, longest_own_interval);
  const Duration gap = stamp - std::exchange(newest_, stamp);
  has_stopped_ = !first && gap == Duration{};
  if (has_stopped_) return Beat::repeated;

  const std::uint32_t jumps = clock_.jumps();
  clock_.observe(stamp, arrival);
  const bool jumped = clock_.jumps() != jumps;
  if (jumped) playhead_ = {};
  pace_ = on_this_computer_ ? 1 : 1 + std::clamp(clock_.estimate().drift_ppm, -most_drift_ppm, most_drift_ppm) * 1e-6;
  if (first) promptest_.clear();
  note_promptness({stamp, arrival});
  playhead_.aim(arrival, to_stamp(arrival), pace_);

  const double lateness_s = to_seconds(arrival - to_local(stamp));
  const bool disturbed =
      first || jumped || gap < Duration{} || gap > interval_ + hang || std::abs(lateness_s) > to_seconds(hang) / 2;
  if (disturbed) return Beat::disturbed;
  lateness_count_ = std::min(lateness_count_ + 1, lateness_memory);
  const auto follow = [this](double& mean_s, double value_s) {
    mean_s += std::clamp(value_s - mean_s, -lateness_outlier_s, lateness_outlier_s) / lateness_count_;
  };
  follow(lateness_s_, lateness_s);
  follow(step_error_s_, to_seconds(last_step_before(arrival) - stamp));
  has_steps_ = std::abs(std::remainder(to_seconds(gap), step_s)) < step_tolerance_s;
  return Beat::steady;
}

// The estimator's own floor would do for one computer, but it wanders below the promptest message. Other proxies are
// told how late each message is against this floor, and would keep its lowest moment for minutes.
void SimulatorClock::note_promptness(const Message& message) {
  const auto is_stale = [&](const Message& old) {
    return message.arrival - old.arrival > promptness_memory ||
           old.arrival < clock_.to_local(old.stamp) - stale_promptness;
  };
  while (!promptest_.empty() && is_stale(promptest_.front())) promptest_.pop_front();
  // A wild stamp would seem prompter than any true one.
  if (is_stale(message) && !promptest_.empty()) return;
  while (!promptest_.empty() && later_s(promptest_.back(), message) >= 0) promptest_.pop_back();
  promptest_.push_back(message);
}

Duration SimulatorClock::last_step_before(Time read_at) const {
  const double since_s = to_seconds(to_stamp(read_at) - newest_) + sending_time_s;
  return motion::detail::saturate(newest_ + from_seconds(std::floor(since_s / step_s) * step_s));
}

Duration SimulatorClock::frame_clock(Time read_at) const {
  // Frames that start on a step, as under the frame rate throttle, get their exact clock this way.
  return has_steps_ ? last_step_before(read_at) - from_seconds(step_error_s_) : to_stamp(read_at - usual_lateness());
}

double SimulatorClock::later_s(const Message& message, const Message& other) const {
  return to_seconds(message.arrival - other.arrival) - to_seconds(message.stamp - other.stamp) / pace_;
}

Time SimulatorClock::to_local(Duration stamp) const {
  return promptest_.front().arrival + from_seconds(to_seconds(stamp - promptest_.front().stamp) / pace_);
}

Duration SimulatorClock::to_stamp(Time moment) const {
  return motion::detail::saturate(promptest_.front().stamp +
                                  from_seconds(to_seconds(moment - promptest_.front().arrival) * pace_));
}

}  // namespace flockwire::presenter
