#include <flockwire/motion/follower.hpp>

#include <flockwire/motion/link_meter.hpp>

#include "motion/playhead.hpp"

namespace flockwire::motion {

using namespace std::chrono_literals;

struct Follower::State {
  explicit State(const TrackerOptions& options) : tracker(options) {}

  /// A moving thing's place tells the time. If that and the arrival agree with each other but not with the stamp, the
  /// sender's clock has been stepped, and one packet is enough to know by how much.
  std::optional<Duration> clock_step(const Sample& sample, Time arrival) const {
    const Duration by_arrival = clock.to_remote(arrival);
    const double jitter_s = to_seconds(clock.estimate().jitter);
    const double stamp_miss_s = std::abs(to_seconds(by_arrival - sample.stamp) - jitter_s);
    if (meter.received() < 10 || stamp_miss_s < 0.03 || arrival - heard_at > 1s) return std::nullopt;
    Duration by_place = by_arrival;
    for (int refinement = 0; refinement < 2; ++refinement) {
      const Kinematics expected = tracker.at(by_place - stepped).state;
      const Vec3 miss = sample.state.position_m - expected.position_m;
      const double speed = glm::length(expected.velocity_mps);
      if (speed < 10 || !(glm::length(miss) < speed * (refinement == 0 ? 0.5 : 0.005))) return std::nullopt;
      by_place += from_seconds(glm::dot(miss, expected.velocity_mps) / (speed * speed));
    }
    const bool moved_on = by_place - newest > 5ms;
    const bool fits_better = std::abs(to_seconds(by_arrival - by_place) - jitter_s) < stamp_miss_s / 2;
    const Duration step = sample.stamp - by_place;
    constexpr Duration most = std::chrono::years{100};
    const bool representable = std::chrono::abs(step) < most && std::chrono::abs(stepped + step) < most;
    return moved_on && fits_better && representable && std::chrono::abs(step) > 25ms ? std::optional(step)
                                                                                     : std::nullopt;
  }

  /// A stamp that keeps coming is a stopped clock, as in FlightGear's replay. Arrival times then stand in for it.
  void receive_repeat(Sample sample, Time arrival) {
    if (++repeats >= 2 && arrival - heard_at > 150ms) sample.stamp = clock.to_remote(arrival);
    push(sample);
  }

  void receive_fresh(const Sample& sample, Time arrival) {
    if (const auto step = clock_step(sample, arrival)) {
      clock.observe_step(*step);
      stepped = stepped + *step;
      newest = saturate(newest + *step);
    }
    const std::uint32_t jumps = clock.jumps();
    clock.observe(sample.stamp, arrival);
    if (clock.jumps() != jumps || meter.received() == 0) {
      tracker.reset();
      playhead = {};
      stepped = {};
      newest = sample.stamp;
    }
    // A stamp from the future would shut out every honest one after it.
    if (sample.stamp - clock.to_remote(arrival) > 500ms) return;
    if (sample.stamp >= newest) {
      learn_wait(arrival);
      newest = sample.stamp;
      heard_at = arrival;
      repeats = 0;
    }
    meter.observe(sample.stamp - stepped);
    push(sample);
    aim();
  }

  void push(Sample sample) {
    sample.stamp -= stepped;
    tracker.push(sample);
  }

  /// Tracks a high percentile of how old the newest sample gets before the next one comes.
  void learn_wait(Time arrival) {
    if (meter.received() == 0) return;
    const double wait_s = std::min(to_seconds(clock.to_remote(arrival) - newest) / playhead.pace(), 2.0);
    const double interval_s = std::max(to_seconds(meter.interval()), 0.01);
    const double forgotten = std::min(1.0, interval_s / 20);
    const double gain = meter.received() < 4 ? 1 : 0.3;
    long_wait_s += wait_s > long_wait_s ? (wait_s - long_wait_s) * gain : (wait_s - long_wait_s) * forgotten;
  }

  void aim() {
    const double pace = 1 + clock.estimate().drift_ppm * 1e-6;
    playhead.aim(heard_at, saturate(clock.to_remote(heard_at + lead) - stepped), pace);
  }

  Playhead playhead;
  Tracker tracker;
  ClockEstimator clock;
  LinkMeter meter;
  Duration lead{};
  /// The sum of the clock steps that were bridged. The tracker and playhead use the sender's clock minus this.
  Duration stepped{};
  Duration newest{};
  Time heard_at{};
  unsigned repeats = 0;
  double long_wait_s = 0.1;
};

Follower::Follower(const TrackerOptions& options) : state_(std::make_unique<State>(options)) {}
Follower::Follower(Follower&&) noexcept = default;
Follower& Follower::operator=(Follower&&) noexcept = default;
Follower::~Follower() = default;

void Follower::receive(const Sample& given, Time arrival) {
  Sample sample = given;
  sample.stamp = saturate(sample.stamp);
  if (state_->clock.ready() && sample.stamp == state_->newest) {
    state_->receive_repeat(sample, arrival);
  } else {
    state_->receive_fresh(sample, arrival);
  }
}

Shown Follower::show(Time now) {
  Shown shown = state_->tracker.show(state_->playhead.advance(now));
  const double pace = state_->playhead.steered_pace();
  shown.state.velocity_mps *= pace;
  shown.state.body_rate_radps *= pace;
  shown.acceleration_mps2 *= pace * pace;
  return shown;
}

void Follower::set_lead(Duration lead) {
  lead = std::clamp<Duration>(lead, -24h, 24h);
  if (std::exchange(state_->lead, lead) != lead && state_->clock.ready()) state_->aim();
}

Duration Follower::smooth_lead() const {
  return -from_seconds(state_->long_wait_s * 1.1 + 0.01);
}

Duration Follower::shown_stamp() const {
  return state_->playhead.shown_stamp() + state_->stepped;
}

const ClockEstimator& Follower::clock() const {
  return state_->clock;
}

}  // namespace flockwire::motion
