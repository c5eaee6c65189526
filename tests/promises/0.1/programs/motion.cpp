#include "check.h"

#include <flockwire/motion/clock_estimator.hpp>
#include <flockwire/motion/follower.hpp>
#include <flockwire/motion/sample.hpp>
#include <flockwire/motion/timeline.hpp>
#include <flockwire/motion/tracker.hpp>

using namespace flockwire;
using namespace std::chrono_literals;

int main() {
  motion::Tracker tracker({.coast = 3s, .teleport_m = 10, .history = 32, .trust = motion::Trust::nothing});
  motion::Follower follower;
  motion::ClockEstimator clock;
  follower.set_lead(50ms);
  for (Duration stamp = 0s; stamp <= 10s; stamp += 100ms) {
    const motion::Sample sample{stamp, {.position_m = {200 * to_seconds(stamp), 0, 0}, .velocity_mps = {200, 0, 0}}};
    const Time arrival = Time{100s} + stamp;
    tracker.push(sample);
    follower.receive(sample, arrival);
    follower.show(arrival);
    clock.observe(stamp, arrival);
  }
  const motion::Shown ahead = tracker.at(10250ms);
  CHECK(ahead.basis == motion::Basis::predicted && std::abs(ahead.state.position_m.x - 2050) < 0.01);
  CHECK(tracker.at(9950ms).basis == motion::Basis::interpolated);
  CHECK(std::abs(follower.show(Time{110s}).state.position_m.x - 2010) < 0.5);
  CHECK(clock.ready() && std::chrono::abs(clock.to_local(10s) - Time{110s}) < 1ms && clock.estimate().jitter < 1ms);

  motion::Timeline<double> flaps;
  flaps.push(0s, 0);
  flaps.push(1s, 1);
  CHECK(flaps.at(250ms) == 0.25);
}
