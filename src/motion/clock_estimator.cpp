#include <flockwire/motion/clock_estimator.hpp>

#include "base/core/prefetch.hpp"
#include "motion/change_detector.hpp"

#include <flockwire/motion/detail/saturate.hpp>

#include <algorithm>
#include <utility>

namespace flockwire::motion {

using detail::saturate;

struct ClockEstimator::State {
  /// With fewer packets than this, the next may be far faster than all before it, so none counts as too early.
  static constexpr double few_packets = 8;
  /// How much less sure of the drift a restart leaves us: 20 ppm.
  static constexpr double restart_spread = 2e-5;
  static constexpr double slope_note_interval_s = 5;

  double seconds(Duration stamp) const { return to_seconds(saturate(stamp) - stamp_origin); }
  double seconds(Time time) const { return to_seconds(time - local_origin); }

  /// Returns whether the packet fitted the floor.
  bool observe(Duration stamp, Time arrival) {
    // The two floors come last and are large, and a packet touches little of them.
    prefetch(this, sizeof(State) - 2 * sizeof(DelayFloor));
    if (!ready) {
      stamp_origin = saturate(stamp);
      local_origin = arrival;
    }
    const Transit transit{seconds(stamp), seconds(arrival) - seconds(stamp)};
    // A repeated stamp is a duplicate or a stopped clock; neither says anything about the path.
    const bool first = !std::exchange(ready, true);
    if (!first && transit.stamp == latest_stamp) return true;
    latest_stamp = transit.stamp;

    const double lateness = transit.delay - fit.inbound_at(transit.stamp);
    // The floor is known to five standard errors, which grow with the time since the fit for up to ten minutes.
    const double unseen_s = std::min(std::abs(transit.stamp - fit.stamp), 600.0);
    const double error_s = std::sqrt(fit.variance) + fit.slope.spread * unseen_s;
    const double doubt = observed < few_packets ? 1e10 : 5 * error_s + changes.jitter_s() / 4;
    const auto verdict = changes.judge(transit, lateness, doubt);
    if (verdict.since_change > 0) {
      restart(verdict.since_change);
    } else if (verdict.fits) {
      ++observed;
      if (lateness < -clock_jump_s) inbound = outbound = {};
      // A fit is costly, and changes little unless a packet is near the floor or several buckets have closed.
      const bool grown =
          inbound.add(transit, fit.slope.mean) && ++buckets_unfitted >= (observed < 4 * few_packets ? 1 : 3);
      if (grown || lateness < 2 * std::sqrt(fit.variance)) refit();
    }
    if (std::abs(transit.delay - lateness - fit.inbound_at(transit.stamp)) > clock_jump_s) ++jumps;
    return verdict.fits || verdict.since_change > 0;
  }

  void restart(std::size_t packets) {
    // A new route or a reset clock leaves the drift as it was, since the sender's crystal is the same.
    const SlopeBelief before{past_slopes[0].mean, std::min(past_slopes[0].spread, prior.spread) + restart_spread};
    prior = changes.other_rate(fit.slope.mean).value_or(before);
    fit.slope = past_slopes[0] = past_slopes[1] = prior;
    inbound = outbound = {};
    const Transit newest = changes.latest(1)[0];
    for (const Transit& transit : changes.latest(packets)) {
      const double apart = transit.delay - newest.delay - prior.mean * (transit.stamp - newest.stamp);
      if (std::abs(apart) < clock_jump_s) inbound.add(transit, prior.mean);
    }
    changes.forget_runs();
    refit();
  }

  void refit() {
    buckets_unfitted = 0;
    fit = fit_floors(inbound, outbound, prior, fit.slope, latest_stamp);
    if (std::abs(latest_stamp - slope_noted_at) > slope_note_interval_s) {
      past_slopes = {past_slopes[1], fit.slope};
      slope_noted_at = latest_stamp;
    }
    if (!outbound.buckets().empty()) one_way_s = std::max(0.0, (fit.inbound + fit.outbound) / 2);
  }

  bool ready = false;
  Duration stamp_origin{};
  Time local_origin{};
  double latest_stamp = 0;
  double observed = 0;
  double round_trips = 0;
  std::uint32_t jumps = 0;
  int buckets_unfitted = 0;
  SlopeBelief prior;
  FloorFit fit;
  /// A change bends the fit before it is noticed. The older of these slopes dates from before that.
  std::array<SlopeBelief, 2> past_slopes;
  double slope_noted_at = 0;
  std::optional<double> one_way_s;
  ChangeDetector changes;
  DelayFloor inbound;
  DelayFloor outbound;
};

ClockEstimator::ClockEstimator() : state_(std::make_unique<State>()) {}
ClockEstimator::ClockEstimator(ClockEstimator&&) noexcept = default;
ClockEstimator& ClockEstimator::operator=(ClockEstimator&&) noexcept = default;
ClockEstimator::~ClockEstimator() = default;

void ClockEstimator::observe(Duration stamp, Time arrival) {
  state_->observe(stamp, arrival);
}

void ClockEstimator::observe_round_trip(Time sent, Duration stamp, Time arrival, Duration held) {
  State& s = *state_;
  if (arrival < sent || !s.observe(stamp, arrival)) return;
  const double asked_stamp = s.seconds(stamp) - to_seconds(std::clamp(held, Duration{}, arrival - sent));
  const Transit question{asked_stamp, asked_stamp - s.seconds(sent)};
  // A stamp that makes the least round trip clearly negative is wrong.
  if (question.delay + s.fit.inbound_at(asked_stamp) < -0.01) return;
  ++s.round_trips;
  const bool faster = question.delay < s.fit.outbound_at(asked_stamp) + 2 * std::sqrt(s.fit.variance);
  if (s.outbound.add(question, -s.fit.slope.mean) || faster) s.refit();
}

void ClockEstimator::observe_step(Duration step) {
  state_->stamp_origin = saturate(state_->stamp_origin + saturate(step));
}

bool ClockEstimator::ready() const {
  return state_->ready;
}

Time ClockEstimator::to_local(Duration stamp) const {
  const State& s = *state_;
  const double remote = s.seconds(stamp);
  return s.local_origin + from_seconds(remote + s.fit.inbound_at(remote) - s.one_way_s.value_or(0));
}

Duration ClockEstimator::to_remote(Time local) const {
  const State& s = *state_;
  const double since_fit = s.seconds(local) + s.one_way_s.value_or(0) - (s.fit.stamp + s.fit.inbound);
  return saturate(s.stamp_origin + from_seconds(s.fit.stamp + since_fit / (1 + s.fit.slope.mean)));
}

ClockEstimate ClockEstimator::estimate() const {
  const State& s = *state_;
  const Duration stamp = saturate(s.stamp_origin + from_seconds(s.fit.stamp));
  // A single round trip may have spent all its time in a queue, in either direction. Further ones soon rule that out.
  const double unproven_s = s.one_way_s.value_or(0) / std::max(1.0, s.round_trips * s.round_trips);
  return {.offset = stamp - saturate(to_local(stamp).time_since_epoch()),
          .drift_ppm = (1 / (1 + s.fit.slope.mean) - 1) * 1e6,
          .jitter = from_seconds(s.changes.jitter_s()),
          .uncertainty = from_seconds(std::sqrt(s.fit.variance + unproven_s * unproven_s)),
          .one_way_delay = s.one_way_s ? std::optional(from_seconds(*s.one_way_s)) : std::nullopt};
}

std::uint32_t ClockEstimator::jumps() const {
  return state_->jumps;
}

}  // namespace flockwire::motion
