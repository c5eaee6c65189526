#include <flockwire/motion/follower.hpp>

#include "motion/link_meter.hpp"

namespace flockwire::motion {

using namespace std::chrono_literals;
using detail::saturate;

struct Follower::State {
  /// Tracks a high percentile of how old the newest sample gets before the next one comes.
  void learn_wait(Time arrival, double pace) {
    if (meter.received() == 0) return;
    const double wait_s = std::min(to_seconds(clock.to_remote(arrival) - newest) / pace, 2.0);
    const double interval_s = std::max(to_seconds(meter.interval()), 0.01);
    const double forgotten = std::min(1.0, interval_s / 20);
    const double gain = meter.received() < 4 ? 1 : 0.3;
    long_wait_s += (wait_s - long_wait_s) * (wait_s > long_wait_s ? gain : forgotten);
  }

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

Follower::Follower(const TrackerOptions& options) : tracker_(options), state_(std::make_unique<State>()) {}
Follower::Follower(Follower&&) noexcept = default;
Follower& Follower::operator=(Follower&&) noexcept = default;
Follower::~Follower() = default;

/// A moving thing's place tells the time. If that and the arrival agree with each other but not with the stamp, the
/// sender's clock has been stepped, and one packet is enough to know by how much.
std::optional<Duration> Follower::clock_step(const Sample& sample, Time arrival) const {
  const State& s = *state_;
  const Duration by_arrival = s.clock.to_remote(arrival);
  const double jitter_s = to_seconds(s.clock.estimate().jitter);
  const double stamp_miss_s = std::abs(to_seconds(by_arrival - sample.stamp) - jitter_s);
  if (s.meter.received() < 10 || stamp_miss_s < 0.03 || arrival - s.heard_at > 1s) return std::nullopt;
  Duration by_place = by_arrival;
  for (int refinement = 0; refinement < 2; ++refinement) {
    const Kinematics expected = tracker_.at(by_place - s.stepped).state;
    const Vec3 miss = sample.state.position_m - expected.position_m;
    const double speed = glm::length(expected.velocity_mps);
    if (speed < 10 || !(glm::length(miss) < speed * (refinement == 0 ? 0.5 : 0.005))) return std::nullopt;
    by_place += from_seconds(glm::dot(miss, expected.velocity_mps) / (speed * speed));
  }
  const bool moved_on = by_place - s.newest > 5ms;
  const bool fits_better = std::abs(to_seconds(by_arrival - by_place) - jitter_s) < stamp_miss_s / 2;
  const Duration step = sample.stamp - by_place;
  constexpr Duration most = std::chrono::years{100};
  const bool representable = std::chrono::abs(step) < most && std::chrono::abs(s.stepped + step) < most;
  return moved_on && fits_better && representable && std::chrono::abs(step) > 25ms ? std::optional(step) : std::nullopt;
}

void Follower::receive_fresh(Sample sample, Time arrival) {
  State& s = *state_;
  if (const auto step = clock_step(sample, arrival)) {
    s.clock.observe_step(*step);
    s.stepped += *step;
    s.newest = saturate(s.newest + *step);
  }
  const std::uint32_t jumps = s.clock.jumps();
  s.clock.observe(sample.stamp, arrival);
  if (s.clock.jumps() != jumps || s.meter.received() == 0) {
    tracker_.reset();
    playhead_ = {};
    s.stepped = {};
    s.newest = sample.stamp;
  }
  // A stamp from the future would shut out every honest one after it.
  if (sample.stamp - s.clock.to_remote(arrival) > 500ms) return;
  if (sample.stamp >= s.newest) {
    s.learn_wait(arrival, playhead_.pace());
    s.newest = sample.stamp;
    s.heard_at = arrival;
    s.repeats = 0;
  }
  sample.stamp -= s.stepped;
  s.meter.observe(sample.stamp);
  tracker_.push(sample);
  aim();
}

void Follower::receive(const Sample& sample, Time arrival) {
  State& s = *state_;
  Sample tidy = sample;
  tidy.stamp = saturate(tidy.stamp);
  if (!s.clock.ready() || tidy.stamp != s.newest) {
    receive_fresh(tidy, arrival);
    return;
  }
  // A stamp that keeps coming is a stopped clock, as in FlightGear's replay. Arrival times then stand in for it.
  if (++s.repeats >= 2 && arrival - s.heard_at > 150ms) tidy.stamp = s.clock.to_remote(arrival);
  tidy.stamp -= s.stepped;
  tracker_.push(tidy);
}

void Follower::aim() {
  const State& s = *state_;
  const double pace = 1 + s.clock.estimate().drift_ppm * 1e-6;
  playhead_.aim(s.heard_at, saturate(s.clock.to_remote(s.heard_at + s.lead) - s.stepped), pace);
}

// Passing states between functions through memory would cost more than the arithmetic.
[[gnu::flatten]] Shown Follower::show(Time now) {
  Shown shown = tracker_.show(playhead_.advance(now));
  const double pace = playhead_.steered_pace();
  shown.state.velocity_mps *= pace;
  shown.state.body_rate_radps *= pace;
  shown.acceleration_mps2 *= pace * pace;
  return shown;
}

void Follower::set_lead(Duration lead) {
  lead = std::clamp<Duration>(lead, -24h, 24h);
  if (std::exchange(state_->lead, lead) != lead && state_->clock.ready()) aim();
}

Duration Follower::smooth_lead() const {
  return -from_seconds(state_->long_wait_s * 1.1 + 0.01);
}

Duration Follower::shown_stamp() const {
  return playhead_.shown_stamp() + state_->stepped;
}

const ClockEstimator& Follower::clock() const {
  return state_->clock;
}

}  // namespace flockwire::motion
