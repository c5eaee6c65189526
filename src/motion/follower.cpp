#include <flockwire/motion/follower.hpp>

#include "motion/link_meter.hpp"

namespace flockwire::motion {

using namespace std::chrono_literals;
using detail::saturate;

namespace {

/// A longer gap between samples is an outage, which no buffer of a sensible size would cover.
constexpr double longest_wait_s = 2;
/// The usual long wait moves this share of the way toward a longer one, and forgets it over `wait_memory_s`.
constexpr double wait_rise = 0.3;
constexpr double wait_memory_s = 20;

/// A step of the sender's clock is looked for once the clock is known from this many samples, while the samples keep
/// coming, and only if the thing moves fast enough for its position to date a sample.
constexpr std::uint64_t samples_to_know_clock = 10;
constexpr Duration longest_gap_at_step = 1s;
constexpr double slowest_datable_mps = 10;
/// A stamp closer than this to what the arrival time suggests is within ordinary jitter.
constexpr double suspect_stamp_s = 0.03;
constexpr Duration smallest_step = 25ms;

/// A stamp further in the future than this is refused, as it would make every honest one after it look late.
constexpr Duration furthest_ahead = 500ms;
/// A stamp that keeps coming for this long is a stopped clock, as in FlightGear's replay.
constexpr Duration stopped_clock_after = 150ms;

}  // namespace

struct Follower::State {
  /// Tracks a high percentile of how old the newest sample gets before the next one comes. The first few waits
  /// replace the initial guess outright.
  void learn_wait(Time arrival, double pace) {
    if (meter.received() == 0) return;
    const double wait_s = std::min(to_seconds(clock.to_remote(arrival) - newest) / pace, longest_wait_s);
    const double interval_s = std::max(to_seconds(meter.interval()), 0.01);
    const double forgotten = std::min(1.0, interval_s / wait_memory_s);
    const double gain = meter.received() < 4 ? 1 : wait_rise;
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

/// How far a moving thing has come along its path shows when a sample was taken. If that agrees with the arrival time
/// but not with the stamp, the sender's clock has been stepped, and one packet is enough to know by how much.
std::optional<Duration> Follower::clock_step(const Sample& sample, Time arrival) const {
  const State& s = *state_;
  const Duration by_arrival = s.clock.to_remote(arrival);
  const double jitter_s = to_seconds(s.clock.estimate().jitter);
  const double stamp_miss_s = std::abs(to_seconds(by_arrival - sample.stamp) - jitter_s);
  const bool clock_known = s.meter.received() >= samples_to_know_clock && arrival - s.heard_at <= longest_gap_at_step;
  if (!clock_known || stamp_miss_s < suspect_stamp_s) return std::nullopt;
  Duration by_position = by_arrival;
  // The sample must lie within half a second's travel of the first guess, and within 5 ms of the refined one.
  for (const double tolerance_s : {0.5, 0.005}) {
    const Kinematics expected = tracker_.at(by_position - s.stepped).state;
    const Vec3 miss = sample.state.position_m - expected.position_m;
    const double speed = glm::length(expected.velocity_mps);
    if (speed < slowest_datable_mps || !(glm::length(miss) < speed * tolerance_s)) return std::nullopt;
    by_position += from_seconds(glm::dot(miss, expected.velocity_mps) / (speed * speed));
  }
  const bool moved_on = by_position - s.newest > 5ms;  // A repeat of the newest sample shows no step.
  const bool fits_better = std::abs(to_seconds(by_arrival - by_position) - jitter_s) < stamp_miss_s / 2;
  const Duration step = sample.stamp - by_position;
  constexpr Duration most = std::chrono::years{100};
  const bool representable = std::chrono::abs(step) < most && std::chrono::abs(s.stepped + step) < most;
  if (moved_on && fits_better && representable && std::chrono::abs(step) > smallest_step) return step;
  return std::nullopt;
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
  if (sample.stamp - s.clock.to_remote(arrival) > furthest_ahead) return;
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
  Sample bounded = sample;
  bounded.stamp = saturate(bounded.stamp);
  if (!s.clock.ready() || bounded.stamp != s.newest) {
    receive_fresh(bounded, arrival);
    return;
  }
  // One repeat may be a duplicate. With a stopped clock, arrival times stand in for the stamps.
  if (++s.repeats >= 2 && arrival - s.heard_at > stopped_clock_after) bounded.stamp = s.clock.to_remote(arrival);
  bounded.stamp -= s.stepped;
  tracker_.push(bounded);
}

void Follower::aim() {
  const State& s = *state_;
  const double pace = 1 + s.clock.estimate().drift_ppm * 1e-6;
  playhead_.aim(s.heard_at, saturate(s.clock.to_remote(s.heard_at + s.lead) - s.stepped), pace);
}

// Everything is inlined here, because passing states between functions would cost more than the arithmetic.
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
  // The margin is a tenth of the usual long wait, and 10 ms.
  return -from_seconds(state_->long_wait_s * 1.1 + 0.01);
}

Duration Follower::shown_stamp() const {
  return playhead_.shown_stamp() + state_->stepped;
}

const ClockEstimator& Follower::clock() const {
  return state_->clock;
}

}  // namespace flockwire::motion
