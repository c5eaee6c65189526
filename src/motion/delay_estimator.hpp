// How long ago a sender's samples were taken. The server, the proxy and the tools for recordings all ask here.
#pragma once

#include "motion/link_meter.hpp"

#include <flockwire/motion/clock_estimator.hpp>

#include <cstdint>
#include <optional>

namespace flockwire::motion {

/// What is known of the path from a sender to us, besides its stamps. Delays are one way, for the fastest packets.
struct DelayEvidence {
  /// The part of the path that we have measured ourselves, such as from a server to its client.
  Duration own_part{};
  /// The rest, if the user has typed it in.
  std::optional<Duration> typed;
  /// The whole path, if the stamps count UTC seconds from a midnight and both computers are set right.
  std::optional<Duration> by_clock;
};

struct DelayEstimate {
  enum class Basis : std::uint8_t { typed, clock, guess };
  Duration delay{};
  Basis basis = Basis::guess;
};

DelayEstimate weigh(const DelayEvidence& evidence);
/// For DelayEvidence::by_clock: how long after a stamp its packet arrives, to within whole days.
Duration lateness_by_utc(Duration stamp, Duration unix_arrival);

/// Follows one periodic sender's clock, rate and loss, and dates its samples on our clock.
class DelayEstimator {
 public:
  /// Following the clock costs more than forwarding a message does. A crowded server sets `may_skip` for most messages,
  /// which are then dated from the last that was not skipped.
  void observe(Duration stamp, Duration claimed_interval, Time arrival, bool may_skip = false);

  /// When the fastest packet with the latest stamp would have arrived.
  Time earliest_arrival() const { return earliest_arrival_; }
  /// The same for any stamp. Nothing is known while every message has been skipped.
  std::optional<Time> earliest_arrival(Duration stamp) const;
  const ClockEstimate& clock() const { return estimate_; }
  const LinkMeter& meter() const { return meter_; }

 private:
  LinkMeter meter_;
  /// Made by the first message that is not skipped, since it takes most of the memory.
  std::optional<ClockEstimator> clock_;
  ClockEstimate estimate_;
  /// The last message that was not skipped.
  Duration followed_stamp_{};
  Time followed_at_{};
  Time earliest_arrival_{};
};

}  // namespace flockwire::motion
