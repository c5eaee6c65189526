#pragma once

#include <flockwire/motion/clock_estimator.hpp>

#include "protocols/raknet/protocol.hpp"

namespace flockwire::raknet {

/// Learns the other end's clock by pinging it, often at first and for as long as the estimate is poor.
///
/// RakNet also takes a sample from the handshake. Those messages are resent with their old times, which can put the
/// sample a second off, so here it is only a last resort.
class ClockSync {
 public:
  /// The first ping is due now.
  void start(Time now) { next_ping_ = started_ = now; }
  Time next_ping() const { return next_ping_; }
  /// Notes a ping that leaves now.
  void ping(Time now);

  /// A stock peer learns our clock only from pongs, and may never ping after a poor first sample. So now and then we
  /// answer its pong as if that were a ping. Only a reading that it has really sent is safe to echo, because go-raknet
  /// throws out a peer that echoes one from the future. If such an answer is due, this returns when the reading would
  /// have arrived without jitter.
  std::optional<Time> take_as_ping(std::uint64_t remote_ms, Time now);

  void on_ping(std::uint64_t remote_ms, Time now);
  /// Ignored unless it answers a recent ping, for the first time.
  void on_pong(std::uint64_t echoed_ms, std::uint64_t remote_ms, Time now);
  void on_handshake(Time sent, std::uint64_t remote_ms, Time now);

  /// Whether enough pongs have come, so that timestamped messages need not wait for a better estimate.
  bool settled(Time now) const { return now >= settles_at_; }
  /// Counts as settled from now on, with the sample from the handshake if no pong has come.
  void stop_waiting();

  /// Nothing if the clock is unknown, or the stamp is decades from it.
  std::optional<Time> to_local(std::uint64_t remote_ms) const;
  std::optional<motion::ClockEstimate> estimate() const;

 private:
  struct Exchange {
    Time sent;
    std::uint64_t remote_ms;
    Time answered;
  };

  std::optional<Duration> since_origin(std::uint64_t remote_ms) const;
  void observe(const Exchange& exchange);

  motion::ClockEstimator estimator_;
  /// The other clock may start anywhere in 64 bits of milliseconds, so it is counted from its first reading.
  std::optional<std::uint64_t> origin_ms_;
  std::optional<Exchange> handshake_;
  std::array<std::optional<Time>, 32> unanswered_;
  std::uint64_t pings_ = 0;
  std::uint64_t samples_ = 0;
  Duration least_round_trip_{};
  Time started_ = never;
  Time next_ping_ = never;
  Time settles_at_ = never;
  std::uint64_t unsolicited_pongs_ = 0;
  Time next_unsolicited_pong_ = Time::min();
};

}  // namespace flockwire::raknet
