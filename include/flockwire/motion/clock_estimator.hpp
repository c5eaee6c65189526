#pragma once

#include <flockwire/core/time.hpp>

#include <cstdint>
#include <memory>
#include <optional>

namespace flockwire::motion {

struct ClockEstimate {
  /// Remote clock minus local clock, at the latest observation.
  Duration offset{};
  /// Positive when the remote clock runs fast.
  double drift_ppm = 0;
  /// How much later than the fastest packets the average one arrives.
  Duration jitter{};
  /// Standard error of `offset`. It cannot include an unknown least delay, or the asymmetry of the path.
  Duration uncertainty{};
  /// Half the least round trip, once one has been observed.
  std::optional<Duration> one_way_delay;
};

/// Relates one remote clock to ours, in constant memory (under 3 kB) and with no allocation after construction.
///
/// One-way stamps cannot reveal the least delay, so until a round trip is observed it is taken as zero: to_local() is
/// then the time at which the fastest packet with that stamp would have arrived.
class ClockEstimator {
 public:
  ClockEstimator();
  ClockEstimator(ClockEstimator&&) noexcept;
  ClockEstimator& operator=(ClockEstimator&&) noexcept;
  ~ClockEstimator();

  /// A packet sent at `stamp` on the remote clock. Duplicates, reordering and stray wild stamps do no harm.
  void observe(Duration stamp, Time arrival);
  /// We asked at `sent`; the peer read `stamp` from its clock and answered. If it held the question for `held`
  /// before that, say so.
  void observe_round_trip(Time sent, Duration stamp, Time arrival, Duration held = {});
  /// The remote clock is known from other evidence to have been set forward by `step`.
  void observe_step(Duration step);

  /// False before the first observation, when the conversions take the two clocks as equal.
  bool ready() const;
  Time to_local(Duration stamp) const;
  Duration to_remote(Time local) const;
  ClockEstimate estimate() const;

  /// Counts the jumps of the remote clock by over half a second, as in a restart. Stamps from either side of a jump
  /// cannot be compared.
  std::uint32_t jumps() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace flockwire::motion
