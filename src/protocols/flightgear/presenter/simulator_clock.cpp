#include "protocols/flightgear/presenter/simulator_clock.hpp"

#include <algorithm>
#include <utility>

namespace flockwire::presenter {
namespace {

/// FlightGear lets the pilot choose a rate within these.
constexpr Duration shortest_own_interval = std::chrono::milliseconds{10};
constexpr Duration longest_own_interval = std::chrono::seconds{1};
/// The usual lateness is the mean of about this many messages, in which a rare late one counts only so much.
constexpr int lateness_memory = 32;
constexpr double lateness_outlier_s = 0.02;

}  // namespace

SimulatorClock::Beat SimulatorClock::observe(Duration stamp, Duration interval, Time arrival) {
  const bool first = !clock_.ready();
  heard_at_ = arrival;
  interval_ = std::clamp(interval, shortest_own_interval, longest_own_interval);
  const Duration gap = stamp - std::exchange(newest_, stamp);
  if (!first && gap == Duration{}) return Beat::repeated;

  const std::uint32_t jumps = clock_.jumps();
  clock_.observe(stamp, arrival);
  const bool jumped = clock_.jumps() != jumps;
  if (jumped) playhead_ = {};
  playhead_.aim(arrival, clock_.to_remote(arrival), 1 + clock_.estimate().drift_ppm * 1e-6);

  const double lateness_s = to_seconds(arrival - clock_.to_local(stamp));
  const bool disturbed =
      first || jumped || gap < Duration{} || gap > interval_ + hang || std::abs(lateness_s) > to_seconds(hang) / 2;
  if (disturbed) return Beat::disturbed;
  lateness_count_ = std::min(lateness_count_ + 1, lateness_memory);
  lateness_s_ += std::clamp(lateness_s - lateness_s_, -lateness_outlier_s, lateness_outlier_s) / lateness_count_;
  return Beat::steady;
}

}  // namespace flockwire::presenter
