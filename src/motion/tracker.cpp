#include <flockwire/motion/tracker.hpp>

#include "motion/fade.hpp"
#include "motion/history.hpp"
#include "motion/prediction.hpp"
#include "motion/sample_reader.hpp"
#include "motion/saturate.hpp"

#include <cmath>

namespace flockwire::motion {
namespace {

/// Far beyond anything real, and small enough that squares of sums stay finite.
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
    const double size = glm::length(offset + rate * (usual_s / 2)) / usual_size;
    return {offset, rate, std::clamp(usual_s * std::pow(size, 0.125), usual_s / 2, 1.0)};
  }
};

constexpr FadePace position_pace{0.2, 0.02};
/// The eye forgives a quick turn more than a late one.
constexpr FadePace attitude_pace{0.06, 0.005};

}  // namespace

struct Tracker::State {
  explicit State(const TrackerOptions& given)
      : options(given), history(std::max<std::size_t>(given.history, 4)), reader(given.teleport_m) {}

  Shown estimate(Duration stamp) const {
    if (!started) return {};
    return stamp >= newest ? prediction.after(to_seconds(stamp - newest)) : history.at(stamp);
  }

  Shown faded(Duration stamp) const {
    Shown shown = estimate(stamp);
    const double t = to_seconds(stamp - faded_from);
    if (t < 0) return shown;
    shown.state.position_m += position_fade.offset_at(t);
    shown.state.velocity_mps += position_fade.rate_at(t);
    if (t < attitude_fade.duration_s) {
      shown.state.attitude *= geo::from_rotation_vector(attitude_fade.offset_at(t));
      shown.state.body_rate_radps += attitude_fade.rate_at(t);
    }
    return shown;
  }

  Reading accept_newest(const Sample& sample) {
    const Reading reading = started && sample.stamp > newest ? reader.next(sample) : reader.begin(sample);
    if (started) hold_until_departure(sample.stamp, reading);
    started = true;
    newest = sample.stamp;
    history.insert({newest, reading.state, reading.teleported});
    prediction = Prediction(reading.state, reading.acceleration_mps2, reading.acceleration_reported,
                            reading.angular_acceleration_radps2, std::max(to_seconds(options.coast), 1e-6));
    return reading;
  }

  /// A sender that was silent while at rest set off shortly before it spoke again, not all through the silence.
  void hold_until_departure(Duration stamp, const Reading& reading) {
    const Kinematics rest = prediction.after(0).state;
    if (stamp - newest < std::chrono::seconds{1} || rest.velocity_mps != Vec3{0}) return;
    const double speed = glm::length(reading.state.velocity_mps);
    const double travel_s = speed > 0 ? 2 * glm::distance(reading.state.position_m, rest.position_m) / speed : 0;
    const Duration departure = stamp - from_seconds(std::clamp(travel_s, 0.1, 1e6));
    if (departure > newest && rest.body_rate_radps == Vec3{0}) history.insert({departure, rest});
  }

  void accept_late(Sample sample) {
    const Kinematics guess = history.at(sample.stamp).state;
    if (glm::distance(guess.position_m, sample.state.position_m) > options.teleport_m) return;
    // Its own rates have not been checked, so those of the path are kept.
    sample.state.velocity_mps = guess.velocity_mps;
    sample.state.body_rate_radps = guess.body_rate_radps;
    history.insert({sample.stamp, sample.state});
  }

  void fade_from(const Kinematics& before, const Kinematics& expected, const Reading& reading) {
    const Kinematics after = estimate(*last_shown).state;
    // With nothing new to hide, a running fade is left to reach its end.
    if (after.position_m == expected.position_m && after.velocity_mps == expected.velocity_mps &&
        after.attitude == expected.attitude)
      return;
    const Vec3 offset = before.position_m - after.position_m;
    faded_from = *last_shown;
    position_fade = attitude_fade = {};
    const double speed = std::max(glm::length(before.velocity_mps), glm::length(after.velocity_mps));
    if ((reading.teleported && *last_shown >= newest) || glm::length(offset) > options.teleport_m + speed) return;
    // What stops dead should be seen to.
    position_fade = reading.abrupt
                        ? Fade<Vec3>{offset, Vec3{0}, std::clamp(0.2 * std::sqrt(glm::length(offset)), 0.15, 1.0)}
                        : position_pace.start(offset, before.velocity_mps - after.velocity_mps);
    attitude_fade = attitude_pace.start(geo::to_rotation_vector(glm::conjugate(after.attitude) * before.attitude),
                                        (before.body_rate_radps - after.body_rate_radps) / 3.0);
  }

  // What every frame reads comes first, to share cache lines.
  bool started = false;
  Duration newest{};
  std::optional<Duration> last_shown;
  Duration faded_from{};
  Prediction prediction;
  Fade<Vec3> position_fade;
  Fade<Vec3> attitude_fade;

  TrackerOptions options;
  History history;
  SampleReader reader;
};

Tracker::Tracker(const TrackerOptions& options) : state_(std::make_unique<State>(options)) {}
Tracker::Tracker(Tracker&&) noexcept = default;
Tracker& Tracker::operator=(Tracker&&) noexcept = default;
Tracker::~Tracker() = default;

void Tracker::push(const Sample& given) {
  State& s = *state_;
  if (!is_plausible(given)) return;
  Sample sample = given;
  sample.stamp = saturate(sample.stamp);
  sample.state.attitude = glm::normalize(sample.state.attitude);
  // Dividing by a shorter interval would turn rounding into speed.
  if (s.started && std::chrono::abs(sample.stamp - s.newest) < std::chrono::microseconds{500}) sample.stamp = s.newest;
  const bool late = s.started && sample.stamp < s.newest;
  const Kinematics& latest = s.reader.latest().state;
  const bool repeated = s.started && sample.stamp == s.newest && sample.state.position_m == latest.position_m &&
                        sample.state.attitude == latest.attitude && sample.state.velocity_mps == latest.velocity_mps;
  if (repeated || (late && s.history.contains(sample.stamp))) return;

  const bool on_screen = s.started && s.last_shown && !(late && *s.last_shown >= s.newest);
  const Kinematics before = on_screen ? s.faded(*s.last_shown).state : Kinematics{};
  const Kinematics expected = on_screen ? s.estimate(*s.last_shown).state : Kinematics{};
  Reading reading;
  if (late) {
    s.accept_late(sample);
  } else {
    reading = s.accept_newest(sample);
  }
  if (on_screen) s.fade_from(before, expected, reading);
}

Shown Tracker::show(Duration stamp) {
  state_->last_shown = saturate(stamp);
  return state_->faded(saturate(stamp));
}

Shown Tracker::at(Duration stamp) const {
  return state_->estimate(saturate(stamp));
}

void Tracker::reset() {
  State& s = *state_;
  s.started = false;
  s.last_shown.reset();
  s.position_fade = s.attitude_fade = {};
  s.history.clear();
  s.reader = SampleReader(s.options.teleport_m);
}

}  // namespace flockwire::motion
