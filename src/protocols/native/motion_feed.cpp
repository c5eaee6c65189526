#include "protocols/native/motion_feed.hpp"

#include <algorithm>
#include <utility>

namespace flockwire::native {
namespace {

/// An entity counts as a character for this long after it last moved abruptly.
constexpr Duration character_memory = std::chrono::seconds{5};
/// Enough on either side of a moment for the tracker to see acceleration.
constexpr std::size_t versions_around = 4;

/// By its own word, or by the way that it has come if it claims to be at rest.
double speed_between(const motion::Sample& from, const motion::Sample& to) {
  const double claimed_mps = std::max(glm::length(from.state.velocity_mps), glm::length(to.state.velocity_mps));
  if (claimed_mps > 0 || to.stamp == from.stamp) return claimed_mps;
  return glm::distance(from.state.position_m, to.state.position_m) / to_seconds(to.stamp - from.stamp);
}

}  // namespace

void MotionFeed::push(const motion::Sample& sample, Duration now, Teleports teleports) {
  if (latest_ && sample.stamp < latest_->stamp) reset();
  if (latest_ && teleports.between(latest_->stamp, sample.stamp)) {
    reset();
    teleported_ = sample.stamp;
  }
  // The tracker fades from the moment that it showed last, and that must not be one that was merely asked about.
  if (shown_) tracker_.show(*(shown_ = std::min(*shown_, now)));
  if (latest_ && is_abrupt(*latest_, sample)) character_until_ = sample.stamp + character_memory;
  const bool is_character = sample.stamp < character_until_;
  const bool fades = shown_ && latest_ && (is_character || is_character_);
  const Kinematics before = fades ? fade_.apply(unfaded(*shown_), *shown_) : Kinematics{};

  tracker_.push(sample);
  previous_ = latest_.value_or(sample);
  latest_ = sample;
  is_character_ = is_character;
  if (fades) fade_ = {before, unfaded(*shown_), *shown_, speed_between(previous_, sample)};
}

void MotionFeed::reset() {
  tracker_.reset();
  latest_.reset();
  shown_.reset();
  character_until_ = teleported_ = Duration::min();
  is_character_ = false;
  fade_ = {};
}

void MotionFeed::load(const History& history, std::size_t newest_age, std::size_t oldest_age, double position_step_m,
                      Teleports teleports) {
  reset();
  for (std::size_t age = std::min(oldest_age + 1, history.size()); age-- > newest_age;) {
    push(to_sample(history[age].motion, position_step_m), {}, teleports);
  }
}

Kinematics MotionFeed::unfaded(Duration stamp) {
  if (!is_character_ || !latest_) return tracker_.show(stamp).state;
  return stamp < latest_->stamp ? interpolate(previous_, *latest_, stamp) : extrapolate(*latest_, stamp);
}

Kinematics MotionFeed::show(Duration stamp) {
  shown_ = std::max(shown_.value_or(stamp), stamp);
  return fade_.apply(unfaded(stamp), stamp);
}

Kinematics MotionFeed::estimate(const History& history, Duration stamp, double position_step_m, Teleports teleports) {
  std::size_t age = 0;
  while (age + 1 < history.size() && history[age].motion.stamp() > stamp) ++age;
  const motion::Sample before = to_sample(history[age].motion, position_step_m);
  if (age == 0 && history[0].motion.at_rest()) return before.state;
  load(history, age - std::min(age, versions_around), age + versions_around, position_step_m, teleports);
  if (!is_character_ && stamp >= teleported_) return tracker_.at(stamp).state;
  if (age == 0) return extrapolate(before, stamp);
  return interpolate(before, to_sample(history[age - 1].motion, position_step_m), stamp, teleports);
}

}  // namespace flockwire::native
