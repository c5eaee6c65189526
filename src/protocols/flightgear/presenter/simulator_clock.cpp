#include "protocols/flightgear/presenter/simulator_clock.hpp"

#include <algorithm>

namespace flockwire::presenter {

SimulatorClock::Beat SimulatorClock::observe(Duration stamp, Time arrival) {
  const bool first = !clock_.ready();
  heard_at_ = arrival;
  const double gap_s = to_seconds(stamp - std::exchange(newest_, stamp));
  if (!first && gap_s == 0) return Beat::repeated;

  const std::uint32_t jumps = clock_.jumps();
  clock_.observe(stamp, arrival);
  meter_.observe(stamp);
  const bool jumped = clock_.jumps() != jumps;
  if (jumped) playhead_ = {};
  playhead_.aim(arrival, clock_.to_remote(arrival), 1 + clock_.estimate().drift_ppm * 1e-6);

  const double lateness_s = to_seconds(arrival - clock_.to_local(stamp));
  const bool hung = gap_s > 2 * to_seconds(meter_.interval()) + 0.1 || std::abs(lateness_s) > 2 * lateness_s_ + 0.06;
  lateness_s_ += (std::clamp(lateness_s, 0.0, lateness_s_ + 0.02) - lateness_s_) / 16;
  if (!first && !jumped && !hung && gap_s > 0) return Beat::steady;
  disturbed_at_ = arrival;
  return Beat::disturbed;
}

Time SimulatorClock::next_message_expected() const {
  constexpr Duration default_interval = std::chrono::milliseconds{100};
  return heard_at_ + (meter_.interval() > Duration{} ? meter_.interval() : default_interval);
}

}  // namespace flockwire::presenter
