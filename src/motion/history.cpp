#include "motion/history.hpp"

#include <cmath>

namespace flockwire::motion {
namespace {

/// The cubic that makes `change` in `span` seconds, with given rates at its ends.
class Hermite {
 public:
  Hermite(const Vec3& change, double span, const Vec3& start_rate, const Vec3& end_rate) {
    const Vec3 mean = change / span;
    linear_ = limited(start_rate, mean);
    const Vec3 end = limited(end_rate, mean);
    square_ = (3.0 * mean - 2.0 * linear_ - end) / span;
    cube_ = (linear_ + end - 2.0 * mean) / (span * span);
  }

  Vec3 value(double t) const { return (linear_ + (square_ + cube_ * t) * t) * t; }
  Vec3 rate(double t) const { return linear_ + (2.0 * square_ + cube_ * (3 * t)) * t; }
  Vec3 acceleration(double t) const { return 2.0 * square_ + cube_ * (6 * t); }

 private:
  /// Past three times the mean rate a cubic overshoots, which would show when something stops dead.
  static Vec3 limited(const Vec3& rate, const Vec3& mean) {
    const double most = 9 * glm::dot(mean, mean);
    const double own = glm::dot(rate, rate);
    return own <= most ? rate : rate * std::sqrt(most / own);
  }

  Vec3 linear_;
  Vec3 square_;
  Vec3 cube_;
};

Shown standing_at(const Kinematics& state) {
  return {.state = {state.position_m, state.attitude}, .basis = Basis::interpolated};
}

}  // namespace

std::size_t History::count_until(Duration stamp) const {
  std::size_t count = size_;
  while (count > 0 && entries_[slot(count - 1)].stamp > stamp) --count;
  return count;
}

bool History::contains(Duration stamp) const {
  const std::size_t count = count_until(stamp);
  return count > 0 && entries_[slot(count - 1)].stamp == stamp;
}

void History::insert(const Entry& entry) {
  std::size_t place = count_until(entry.stamp);
  if (contains(entry.stamp)) {
    entries_[slot(place - 1)] = entry;
    return;
  }
  if (size_ == entries_.size()) {
    if (place-- == 0) return;
    first_ = slot(1);
    --size_;
  }
  for (std::size_t i = size_++; i > place; --i) entries_[slot(i)] = entries_[slot(i - 1)];
  entries_[slot(place)] = entry;
}

Shown History::at(Duration stamp) const {
  const std::size_t count = count_until(stamp);
  if (count == 0) return standing_at(entries_[slot(0)].state);
  const Entry& from = entries_[slot(count - 1)];
  const Entry& to = entries_[slot(count)];
  const double t = to_seconds(stamp - from.stamp);
  if (to.teleported) {
    Shown shown{.state = from.state, .basis = Basis::interpolated};
    shown.state.position_m += from.state.velocity_mps * std::min(t, 1.0);
    return shown;
  }
  const double span = to_seconds(to.stamp - from.stamp);
  const Hermite path(to.state.position_m - from.state.position_m, span, from.state.velocity_mps, to.state.velocity_mps);
  const Hermite turn(geo::to_rotation_vector(glm::conjugate(from.state.attitude) * to.state.attitude), span,
                     from.state.body_rate_radps, to.state.body_rate_radps);
  return {.state = {from.state.position_m + path.value(t),
                    from.state.attitude * geo::from_rotation_vector(turn.value(t)), path.rate(t), turn.rate(t)},
          .acceleration_mps2 = path.acceleration(t),
          .basis = Basis::interpolated};
}

}  // namespace flockwire::motion
