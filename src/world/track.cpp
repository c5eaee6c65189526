#include "world/track.hpp"

#include <algorithm>

namespace flockwire::world {

void Track::take(const Update& update, Time now) {
  latest = update;
  heard_at = now;
  ++updates;
  if (tracker_) tracker_->push(dated_sample());
}

motion::Sample Track::dated_sample() const {
  motion::Sample sample = latest.sample;
  // A sample dated in the future would shut out the honest ones after it.
  sample.stamp = std::min(latest.sampled_at, heard_at).time_since_epoch();
  return sample;
}

motion::Tracker& Track::tracker() const {
  if (!tracker_) {
    tracker_ = std::make_unique<motion::Tracker>(traits.tracking);
    tracker_->push(dated_sample());
  }
  return *tracker_;
}

Kinematics Track::latest_state() const {
  const motion::Sample& sample = latest.sample;
  if (sample.has_velocity && sample.has_body_rate) return sample.state;
  const Kinematics derived = at(Time{dated_sample().stamp}).state;
  return {sample.state.position_m, sample.state.attitude, (sample.has_velocity ? sample.state : derived).velocity_mps,
          (sample.has_body_rate ? sample.state : derived).body_rate_radps};
}

Time Track::known_until(Time now) const {
  const Kinematics& state = latest.sample.state;
  const bool rests = traits.tracking.trust != motion::Trust::nothing && state.velocity_mps == Vec3{0} &&
                     state.body_rate_radps == Vec3{0};
  return rests ? latest.sampled_at + std::max(now - heard_at, Duration{}) : latest.sampled_at;
}

}  // namespace flockwire::world
