#include "protocols/flightgear/presenter/steady_frames.hpp"

#include "protocols/flightgear/presenter/simulator_clock.hpp"

#include <algorithm>
#include <cmath>

namespace flockwire::presenter {
namespace {

constexpr int even_share_memory = 100;
/// After this many even gaps, the phase is no longer that of a late frame.
constexpr int settling_gaps = 3;
constexpr std::size_t remembered_phases = 8;
/// With frames of more than one step, at least every other late one would have shifted the phase.
constexpr std::int64_t telling_hiccups = 8;
/// A gap of more than this many intervals has lost a message.
constexpr double lossy_gap_intervals = 1.75;
/// After a longer gap the simulator may have started its timer afresh.
constexpr double longest_gap_intervals = 2.4;
/// The commonest rates, 60 and 30 frames a second, in steps of the clock.
constexpr std::int64_t steps_at_60_hz = 2;
constexpr std::int64_t steps_at_30_hz = 4;

}  // namespace

void SteadyFrames::observe(Duration gap, Duration interval) {
  const double intervals = to_seconds(gap) / to_seconds(interval);
  const double excess_s = to_seconds(gap) - to_seconds(interval) * (intervals > lossy_gap_intervals ? 2 : 1);
  const std::int64_t shift = std::llround(excess_s / SimulatorClock::step_s);
  gaps_ = std::min(gaps_ + 1, even_share_memory);
  even_share_ += ((shift == 0 ? 1 : 0) - even_share_) / gaps_;
  phase_ += shift;
  even_run_ = shift == 0 ? std::min(even_run_ + 1, settling_gaps + 1) : 0;
  if (intervals > longest_gap_intervals) {
    phases_.clear();
    even_run_ = 0;
  }
  if (even_run_ != settling_gaps) return;

  // A late frame lands on a phase that 60 frames a second allow only half as often at 30.
  if (!phases_.empty()) odds_of_30_hz_ /= 2;
  if (!phases_.empty() && phases_.back() == phase_) {
    if (++hiccups_ >= telling_hiccups) frame_steps_ = 1;
    return;
  }
  hiccups_ = 0;
  if (phases_.size() == remembered_phases) phases_.pop_front();
  phases_.push_back(phase_);
  const std::int64_t least_steps = std::ranges::max(phases_) - std::ranges::min(phases_) + 1;
  if (phases_.size() == remembered_phases) {
    frame_steps_ = least_steps;
  } else if (least_steps > frame_steps_.value_or(steps_at_60_hz)) {
    // A few phases seldom span the whole frame.
    frame_steps_ = least_steps > steps_at_60_hz ? std::max(least_steps, steps_at_30_hz) : least_steps;
  }
}

Duration SteadyFrames::frame() const {
  return from_seconds(static_cast<double>(frame_steps_.value_or(steps_at_60_hz)) * SimulatorClock::step_s);
}

double SteadyFrames::chance_of_30_hz() const {
  return frame_steps_ ? 0 : odds_of_30_hz_ / (1 + odds_of_30_hz_);
}

Duration SteadyFrames::expected_frame() const {
  return frame() + from_seconds(chance_of_30_hz() * (steps_at_30_hz - steps_at_60_hz) * SimulatorClock::step_s);
}

Duration SteadyFrames::uncertainty() const {
  const double spread_steps =
      std::sqrt(chance_of_30_hz() * (1 - chance_of_30_hz())) * (steps_at_30_hz - steps_at_60_hz);
  return std::max(from_seconds(spread_steps * SimulatorClock::step_s), frame() / 8);
}

}  // namespace flockwire::presenter
