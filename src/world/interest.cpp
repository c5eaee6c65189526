#include "world/interest.hpp"

#include <algorithm>

namespace flockwire::world {
namespace {

/// As a multiple of the range.
constexpr double leaving_distance = 1.1;
/// Under a tight budget, a sender at the centre of a view is heard this many times as often as one at its edge.
constexpr double centre_to_edge = 5;

}  // namespace

void Interest::place_sender(Slot sender, const Vec3& position_m) {
  if (sender >= senders_.size()) senders_.resize(sender + 1);
  senders_[sender].position_m = position_m;
  index_.place_point(sender, position_m);
}

void Interest::place_receiver(Slot receiver, const View& view) {
  if (receiver >= receivers_.size()) receivers_.resize(receiver + 1);
  receivers_[receiver] = view;
  index_.place_ball(receiver, view.centre_m, view.range_m);
}

void Interest::remove_sender(Slot sender) {
  if (sender < senders_.size()) senders_[sender] = {};
  index_.remove_point(sender);
}

double Interest::take_reach_m(Slot sender, Time now) {
  Time& due = senders_[sender].distant_at;
  if (now < due) return thinning_.beyond_m;
  // Counting from the schedule keeps the rate, whichever message happens to come first after it.
  due =
      due == Time::min() ? now + thinning_.interval : std::max(due + thinning_.interval, now + thinning_.interval / 2);
  return HUGE_VAL;
}

float Interest::weight(const View& view, const Vec3& position_m) {
  const double distance_m = glm::distance(position_m, view.centre_m);
  if (distance_m >= view.range_m * leaving_distance) return 0;
  return static_cast<float>(1 / (1 + (centre_to_edge - 1) * distance_m / view.range_m));
}

}  // namespace flockwire::world
