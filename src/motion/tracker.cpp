#include <flockwire/motion/tracker.hpp>

#include "base/core/prefetch.hpp"
#include "base/geo/rotation.hpp"
#include "motion/history.hpp"
#include "motion/sample_reader.hpp"

#include <flockwire/motion/detail/saturate.hpp>

#include <algorithm>
#include <cmath>

namespace flockwire::motion {

using detail::Fade;
using detail::saturate;

namespace {

/// The limits are far beyond anything real, and small enough that squares of sums stay finite.
bool is_plausible(const Sample& sample) {
  const auto within = [](const Vec3& vector, double limit) { return glm::dot(vector, vector) < limit * limit; };
  const double norm = glm::dot(sample.state.attitude, sample.state.attitude);
  return within(sample.state.position_m, 1e15) && within(sample.state.velocity_mps, 1e9) &&
         within(sample.state.body_rate_radps, 1e6) && within(sample.acceleration_mps2.value_or(Vec3{0}), 1e9) &&
         norm > 1e-6 && norm < 1e6;
}

/// How long a correction of everyday size takes to fade. Larger ones take a little longer, so that none is a jolt.
struct FadePace {
  double usual_s;
  double usual_size;

  Fade<Vec3> start(const Vec3& offset, const Vec3& rate) const {
    // The time grows with the eighth root of the size, up to a second.
    const double size = glm::length(offset + rate * (usual_s / 2)) / usual_size;
    return {offset, rate, std::clamp(usual_s * std::sqrt(std::sqrt(std::sqrt(size))), usual_s / 2, 1.0)};
  }
};

constexpr FadePace position_pace{.usual_s = 0.2, .usual_size = 0.02};
/// Attitude fades faster, because a quick turn is less noticeable than a late one.
constexpr FadePace attitude_pace{.usual_s = 0.06, .usual_size = 0.005};

}  // namespace

struct Tracker::Correction {
  bool teleported = false;
  bool abrupt = false;
};

struct Tracker::State {
  explicit State(const TrackerOptions& given)
      : history(std::max<std::size_t>(given.history, 4), given.history_span), options(given), reader(given) {}

  /// A sender that was silent while at rest set off shortly before it spoke again. This adds an entry for the moment of
  /// departure, assuming an even acceleration, so that it does not creep all through the silence.
  void hold_until_departure(const History::Entry& rest, const History::Entry& next) {
    if (rest.state.velocity_mps != Vec3{0} || rest.state.body_rate_radps != Vec3{0}) return;
    const double speed = glm::length(next.state.velocity_mps);
    const double travel_s = speed > 0 ? 2 * glm::distance(next.state.position_m, rest.state.position_m) / speed : 0;
    const Duration departure = next.stamp - from_seconds(std::clamp(travel_s, 0.1, 1e6));
    if (departure > rest.stamp) history.insert({departure, rest.state});
  }

  /// Puts a sample that a newer one has overtaken into the history.
  void accept_late(Sample sample) {
    const Kinematics guess = history.segment_at(sample.stamp).at(sample.stamp).state;
    if (glm::distance(guess.position_m, sample.state.position_m) > options.teleport_m) return;
    // Its own rates have not been checked, so those of the path are kept.
    sample.state.velocity_mps = guess.velocity_mps;
    sample.state.body_rate_radps = guess.body_rate_radps;
    history.insert({sample.stamp, sample.state});
  }

  History history;
  TrackerOptions options;
  SampleReader reader;
};

Tracker::Tracker(const TrackerOptions& options) : state_(std::make_unique<State>(options)) {}
Tracker::Tracker(Tracker&&) noexcept = default;
Tracker& Tracker::operator=(Tracker&&) noexcept = default;
Tracker::~Tracker() = default;

Shown Tracker::at(Duration stamp) const {
  if (!newest_) return {};
  stamp = saturate(stamp);
  if (stamp >= *newest_) return prediction_.after(to_seconds(stamp - *newest_));
  return segment_.covers(stamp) ? segment_.at(stamp) : state_->history.segment_at(stamp).at(stamp);
}

Shown Tracker::faded(Duration stamp) const {
  Shown shown = at(stamp);
  const double t = to_seconds(stamp - faded_from_);
  if (t < 0) return shown;
  shown.state.position_m += position_fade_.offset_at(t);
  shown.state.velocity_mps += position_fade_.rate_at(t);
  if (t < attitude_fade_.duration_s) {
    shown.state.attitude *= geo::rotation_by(attitude_fade_.offset_at(t));
    shown.state.body_rate_radps += attitude_fade_.rate_at(t);
  }
  return shown;
}

[[gnu::flatten]] Shown Tracker::show(Duration stamp) {
  last_shown_ = stamp = saturate(stamp);
  if (stamp < newest_ && !segment_.covers(stamp)) segment_ = state_->history.segment_at(stamp);
  return faded(stamp);
}

Tracker::Correction Tracker::accept_newest(const Sample& sample) {
  State& s = *state_;
  const Reading reading = newest_ && sample.stamp > *newest_ ? s.reader.next(sample) : s.reader.begin(sample);
  const History::Entry entry{sample.stamp, reading.state, reading.teleported};
  if (newest_ && (sample.stamp - *newest_ >= std::chrono::seconds{1} || s.options.trust != Trust::nothing)) {
    s.hold_until_departure({*newest_, prediction_.after(0).state}, entry);
  }
  newest_ = sample.stamp;
  s.history.insert(entry);
  prediction_ = {reading.state, reading.acceleration_mps2, reading.acceleration_reported,
                 reading.angular_acceleration_radps2, std::max(to_seconds(s.options.coast), 1e-6)};
  return {reading.teleported && last_shown_ >= newest_, reading.abrupt};
}

/// `before` was on screen when the sample came, and `expected` is the same without the fade that was running.
void Tracker::fade_from(const Kinematics& before, const Kinematics& expected, const Correction& correction) {
  const Duration stamp = last_shown_.value_or(Duration{});
  const Kinematics after = at(stamp).state;
  // With nothing new to hide, a running fade is left to reach its end.
  if (after.position_m == expected.position_m && after.velocity_mps == expected.velocity_mps &&
      after.attitude == expected.attitude) {
    return;
  }
  const Vec3 offset = before.position_m - after.position_m;
  faded_from_ = stamp;
  position_fade_ = attitude_fade_ = {};
  const double speed = std::max(glm::length(before.velocity_mps), glm::length(after.velocity_mps));
  if (correction.teleported || glm::length(offset) > state_->options.teleport_m + speed) return;
  // After a sudden stop the old velocity is not carried into the fade, so that the stop looks sudden too.
  position_fade_ = correction.abrupt
                       ? Fade<Vec3>{offset, Vec3{0}, std::clamp(0.2 * std::sqrt(glm::length(offset)), 0.15, 1.0)}
                       : position_pace.start(offset, before.velocity_mps - after.velocity_mps);
  attitude_fade_ = attitude_pace.start(geo::to_rotation_vector(glm::conjugate(after.attitude) * before.attitude),
                                       (before.body_rate_radps - after.body_rate_radps) / 3.0);
}

void Tracker::push(const Sample& sample) {
  prefetch(state_.get(), sizeof(State));
  if (!is_plausible(sample)) return;
  Sample cleaned = sample;
  cleaned.stamp = saturate(cleaned.stamp);
  cleaned.state.attitude = glm::normalize(cleaned.state.attitude);
  // Closer stamps count as equal, since dividing by their difference would turn rounding errors into speed.
  constexpr Duration least_interval = std::chrono::microseconds{500};
  if (newest_ && std::chrono::abs(cleaned.stamp - *newest_) < least_interval) cleaned.stamp = *newest_;
  const bool late = cleaned.stamp < newest_;
  const Kinematics& latest = state_->reader.latest().state;
  const bool repeated = cleaned.stamp == newest_ && cleaned.state.position_m == latest.position_m &&
                        cleaned.state.attitude == latest.attitude && cleaned.state.velocity_mps == latest.velocity_mps;
  if (repeated || (late && state_->history.contains(cleaned.stamp))) return;

  const bool on_screen = newest_ && last_shown_ && !(late && last_shown_ >= newest_);
  const Kinematics before = on_screen ? faded(*last_shown_).state : Kinematics{};
  const Kinematics expected = on_screen ? at(*last_shown_).state : Kinematics{};
  if (cleaned.stamp <= newest_) segment_ = {};
  if (late) state_->accept_late(cleaned);
  const Correction correction = late ? Correction{} : accept_newest(cleaned);
  if (on_screen) fade_from(before, expected, correction);
}

void Tracker::reset() {
  newest_ = last_shown_ = std::nullopt;
  position_fade_ = attitude_fade_ = {};
  segment_ = {};
  state_->history.clear();
  state_->reader = SampleReader(state_->options);
}

}  // namespace flockwire::motion
