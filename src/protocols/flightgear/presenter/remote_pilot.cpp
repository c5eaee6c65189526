#include "protocols/flightgear/presenter/remote_pilot.hpp"
#include "protocols/flightgear/link_claim.hpp"

#include <algorithm>
#include <utility>

namespace flockwire::presenter {
namespace {

/// Long enough for pilots behind a relay that passes on one message in two seconds.
constexpr Duration coast = std::chrono::milliseconds{4500};
/// Each message reaches a little past the next one's sending, so that FlightGear seldom has to predict.
constexpr Duration overlap = std::chrono::milliseconds{4};
/// A stamp that is older by more than this comes from a clock that was set back, and was not just overtaken.
constexpr Duration longest_reordering = std::chrono::seconds{1};
/// Enough to reach back over the longest likely delay at the close interval.
constexpr std::size_t max_showings = 24;
/// The prediction's error is the mean over about this many messages.
constexpr double miss_memory = 50;

}  // namespace

RemotePilot::RemotePilot(const SharedMessage& first, Time arrival, bool follows_frames)
    : follower_({.coast = coast, .history = 64}),
      sample_(first->sample),
      heard_at_(arrival),
      next_message_(arrival),
      follows_frames_(follows_frames) {
  receive(first, arrival);
}

void RemotePilot::receive(const SharedMessage& message, Time arrival) {
  const motion::Sample& sample = message->sample;
  follower_.receive(sample, flightgear::prompt_arrival(message->motion, arrival));
  meter_.observe(sample.stamp, from_seconds(message->motion.lag_s));
  heard_at_ = arrival;
  if (std::exchange(resting_, false)) realign(arrival);
  if (sample.stamp < sample_.stamp && sample_.stamp - sample.stamp < longest_reordering) return;
  sample_ = sample;
  properties_.push(message, sample.stamp);
  note_miss(sample);
}

void RemotePilot::note_miss(const motion::Sample& sample) {
  const double stamp_s = to_seconds(sample.stamp);
  const double latest_s = stamp_s + to_seconds(std::min(interval_, usual_interval)) / 2;
  const auto nearest = std::find_if(showings_.rbegin(), showings_.rend(),
                                    [&](const Showing& shown) { return to_seconds(shown.stamp) <= latest_s; });
  if (nearest == showings_.rend() || stamp_s - to_seconds(nearest->stamp) > to_seconds(usual_interval) / 2) return;
  const Vec3 shown_m = nearest->position_m + nearest->velocity_mps * to_seconds(sample.stamp - nearest->stamp);
  // A teleport says nothing of how well flight is predicted.
  const double miss_m = std::min(glm::distance(shown_m, sample.state.position_m), motion::TrackerOptions{}.teleport_m);
  squared_miss_m2_ += (miss_m * miss_m - squared_miss_m2_) / miss_memory;
}

Duration RemotePilot::stamp_lead() const {
  return std::min(interval_, usual_interval) + overlap;
}

void RemotePilot::set_lead(std::optional<Duration> lead) {
  lead_ = lead;
  follower_.set_lead(lead.value_or(-past_lag()));
}

void RemotePilot::set_interval(Duration interval) {
  if (steering_.is_aligned()) next_message_ -= std::max(interval_ - interval, Duration{});
  interval_ = interval;
}

void RemotePilot::realign(Time now) {
  steering_.realign(now);
  next_message_ = now;
}

void RemotePilot::on_frame(const Frame& frame, Release release, Time next_sure_moment) {
  steering_.on_frame(frame, release);
  if (steering_.is_pulled_down()) next_message_ = next_sure_moment;
}

flightgear::Packet RemotePilot::take_message(Time now, Duration reading, std::optional<Duration> read_to_draw) {
  // The offset falls quickly between messages that are far apart, which would spoil an alignment.
  const Duration interval = read_to_draw && !steering_.is_aligned() ? std::min(interval_, usual_interval) : interval_;
  next_message_ = now + interval;
  // 2020.3 drops a message that is older than the last, as one would be when the interval has just been shortened.
  Duration stamp = reading + stamp_lead();
  if (last_stamp_ && *last_stamp_ - stamp < usual_interval) stamp = std::max(stamp, *last_stamp_ + overlap);
  last_stamp_ = stamp;

  const Time moment = now + (stamp - reading);
  const motion::Shown shown = follower_.show(moment);
  resting_ = shown.basis == motion::Basis::stale || shown.basis == motion::Basis::none;
  if (showings_.size() == max_showings) showings_.pop_front();
  showings_.push_back({follower_.shown_stamp(), shown.state.position_m, shown.state.velocity_mps});

  flightgear::Motion motion = flightgear::to_motion(
      {.stamp = stamp, .state = shown.state, .acceleration_mps2 = shown.acceleration_mps2}, interval);
  if (shown.basis == motion::Basis::none) motion.ecef_m = sample_.state.position_m;
  if (read_to_draw) motion.lag_s = to_seconds(stamp - steering_.take_target({reading, interval, *read_to_draw}, now));
  // Properties cannot be predicted, so they are taken from where there is a message on either side.
  flightgear::Packet packet =
      properties_.take(std::min(follower_.shown_stamp(), clock().to_remote(now + follower_.smooth_lead())));
  packet.set_motion(motion);
  return packet;
}

}  // namespace flockwire::presenter
