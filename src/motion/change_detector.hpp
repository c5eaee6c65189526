#pragma once

#include "motion/delay_floor.hpp"

#include <cstdint>
#include <optional>

namespace flockwire::motion {

/// A change of the delay by more than this is a jump of the remote clock, and not a new route.
inline constexpr double clock_jump_s = 0.5;

/// Notices when packets have stopped fitting the known floor: the route has changed, or the remote clock has.
/// Stalls, reordering and single wild stamps must not set it off.
class ChangeDetector {
 public:
  struct Verdict {
    /// Whether this packet may be taken as evidence of the known floor.
    bool fits = true;
    /// If not zero, the floor has moved, and this many of the latest packets show the new one.
    std::size_t since_change = 0;
  };

  /// `lateness` is how far above the known floor the packet came, and `doubt` how far under it a packet can plausibly
  /// come. Both are in seconds.
  Verdict judge(const Transit& transit, double lateness, double doubt);
  /// Starts again after a change, keeping what is known of the jitter.
  void forget_runs();

  std::span<const Transit> latest(std::size_t count) const { return std::span(recent_).last(std::min(count, size_)); }
  /// The slope of the latest packets, if they lie on a line clearly unlike `known`: a sender whose clock is sped up.
  std::optional<SlopeBelief> other_rate(double known) const;
  double jitter_s() const { return jitter_; }

 private:
  /// Packets in a row that were all late.
  struct Run {
    std::size_t count = 0;
    double first_arrival = 0;
    double span = 0;
    /// The range of their lateness.
    double least = 0;
    double most = 0;

    bool has_lasted(std::size_t packets, double seconds) const { return count >= packets && span > seconds; }
    void update(bool continues, double arrival, double lateness);
  };

  void learn_jitter(double lateness);

  std::array<Transit, 32> recent_{};
  std::size_t size_ = 0;
  /// One bit for each recent packet that came impossibly early.
  std::uint32_t early_ = 0;
  /// Late by more than a clock jump, by several times the jitter, and by more than the lower quartile.
  Run far_;
  Run late_;
  Run raised_;
  double jitter_ = 0;
  double lower_quartile_ = 0;
  /// How many packets the jitter is averaged over.
  double learned_ = 0;
};

}  // namespace flockwire::motion
