// The arithmetic of sending less: how a total is shared among receivers, and how one receiver spends its part.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <span>

namespace flockwire::world {

/// How often a receiver on a ration hears of a sender.
enum class Tier : std::uint8_t {
  /// Every message, even while the server is late.
  nearest,
  full,
  /// One message in each `brisk_interval`.
  brisk,
  /// One in each `slow_interval`.
  slow,
  /// The same, but not while the server is late.
  farthest,
};

inline constexpr std::chrono::milliseconds brisk_interval{500};
/// The sender's next message comes on top of this, and the gap must stay within 3 s.
inline constexpr std::chrono::milliseconds slow_interval{2500};

/// What it costs to hear of one sender in each tier, in bytes a second.
struct Flow {
  float full = 0;
  float brisk = 0;
  float slow = 0;
};

/// What one receiver gets. Each count starts from the nearest sender, so it includes those before it.
struct Ration {
  /// No ration is smaller than these. If even that costs too much, `share` falls.
  static constexpr std::size_t least_full = 8;
  static constexpr std::size_t least_seen = 200;
  /// Aircraft move between surveys, so this many get the full rate before any distant one is added.
  static constexpr std::size_t full_with_margin = least_full + 4;

  Tier tier_of(std::size_t rank) const;

  std::size_t nearest = 0;
  std::size_t full = 0;
  std::size_t brisk = 0;
  std::size_t seen = 0;
  /// The part of all those messages that is really sent.
  double share = 1;
};

struct RationLimits {
  double bytes_per_s = 0;
  /// More than the least if the next ones are about as near.
  std::size_t nearest = Ration::least_full;
  /// Already spent on senders that linger at the edge. It is not taken from the least ration.
  double lingering_bytes_per_s = 0;
  /// Seeing more senders than before takes some room to spare, so that a wavering budget does not make them flicker.
  std::size_t seen_before = 0;
  bool may_see_more = true;
};

/// Spends first on seeing every sender, and then on the rates of the nearer ones.
Ration plan_ration(std::span<const Flow> nearest_first, const RationLimits& limits);

/// What one receiver would get if nothing were shed.
struct Demand {
  float bytes_per_s = 0;
  /// The senders in its range.
  float neighbours = 0;
  /// The receivers near it that get one copy between them, itself included.
  float sharers = 1;
};

/// The bytes a second that any one crowd may have, so that all together stay within `total_bytes_per_s`. A receiver's
/// part is this divided by its neighbours. So the largest crowd is cut first, and a smaller one not at all until the
/// largest has been cut to its size. It is infinite if everything fits.
double crowd_allowance(std::span<const Demand> demands, double total_bytes_per_s);

}  // namespace flockwire::world
