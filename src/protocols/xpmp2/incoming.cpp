#include "protocols/xpmp2/incoming.hpp"

namespace flockwire::xpmp2 {

IncomingAircraft::IncomingAircraft(const Details& first, const Arrival& arrival, const ReceiverOptions& options)
    : estimator(first, arrival), waiting(options.wait_for_velocity), lead_(options.lead) {
  remote.reported.id = first.id;
  if (options.track_motion) tracker_.emplace(tracker_options);
}

void IncomingAircraft::describe(const Details& details) {
  remote.reported.description = details.description;
  animate({.present = std::bitset<part_count>().set(), .codes = details.animation});
}

void IncomingAircraft::animate(const AnimationChange& change) {
  const auto& table = parts();
  for (std::size_t index = 0; index < part_count; ++index) {
    if (change.present[index]) remote.reported.animation.values[index] = table[index].decode(change.codes[index]);
  }
}

void IncomingAircraft::moved(Time now, Duration least_spacing) {
  present = !waiting;
  remote.reported.pose = estimator.pose();
  remote.sample = estimator.sample();
  remote.sampled_at = estimator.clock().sampled_at();
  remote.heard_at = now;
  remote.jitter = from_seconds(estimator.clock().jitter_s());
  remote.loss = estimator.loss();
  if (!tracker_ || waiting || now < tracked_at_ + least_spacing) return;
  tracked_at_ = now;
  motion::Sample local = remote.sample;
  local.stamp = remote.sampled_at.time_since_epoch();
  tracker_->push(local);
}

std::optional<ShownAircraft> IncomingAircraft::show(Time now) {
  if (!present || !remote.reported.description.visible) return std::nullopt;
  ShownAircraft shown{.aircraft = &remote,
                      .pose = remote.reported.pose,
                      .motion = {.state = remote.sample.state, .basis = motion::Basis::stale},
                      .animation = remote.reported.animation};
  if (tracker_) {
    shown.motion = tracker_->show((now + lead_).time_since_epoch());
    shown.pose.place = geo::to_geodetic(shown.motion.state.position_m);
    shown.pose.angles = geo::to_euler(shown.pose.place, shown.motion.state.attitude);
  }

  const double frame_s = to_seconds(now - shown_at_.value_or(now));
  const auto& table = parts();
  for (std::size_t index = 0; index < part_count; ++index) {
    if (table[index].turned_by == 0) continue;
    float& angle_deg = shown.animation.values[index];
    // One revolution a minute is 6 degrees a second.
    const double rpm = shown.animation.values[table[index].turned_by];
    if (rpm > 1 && shown_at_) angle_deg = static_cast<float>(std::fmod(turned_.values[index] + rpm * 6 * frame_s, 360));
    turned_.values[index] = angle_deg;
  }
  shown_at_ = now;
  return shown;
}

}  // namespace flockwire::xpmp2
