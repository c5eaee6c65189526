#include "tools/proxy/peer_link.hpp"

#include <algorithm>
#include <array>

namespace flockwire::proxy {
namespace {

/// A proxy claims in every message, but echoes its peers in turn.
constexpr Duration claim_lifetime = std::chrono::seconds{3};
constexpr Duration round_trip_lifetime = std::chrono::seconds{20};
/// The median of these outvotes an echo that was meant for another peer, or that spans a step of either clock.
constexpr std::size_t round_trips_kept = 3;
/// Rounding can make the round trip on a LAN slightly negative.
constexpr Duration least_round_trip = std::chrono::milliseconds{-2};

}  // namespace

void PeerLink::receive(const flightgear::Motion& motion, std::string_view own_callsign,
                       std::optional<Duration> our_lateness, Time now) {
  const auto claim = flightgear::read_claim(motion);
  if (claim || now - claimed_at_ > claim_lifetime) claim_ = claim;
  if (now - measured_at_ > round_trip_lifetime || !claim_) round_trips_.clear();
  if (!claim) return;
  claimed_at_ = now;
  if (!claim->echo || !our_lateness || claim->echo->tag != flightgear::peer_tag(own_callsign, motion)) return;
  const Duration round_trip = flightgear::unwrapped(*our_lateness + claim->echo->lateness);
  if (round_trip < least_round_trip) return;
  if (round_trips_.size() == round_trips_kept) round_trips_.pop_front();
  round_trips_.push_back(round_trip);
  measured_at_ = now;
}

std::optional<Duration> PeerLink::round_trip() const {
  if (round_trips_.size() < round_trips_kept) return std::nullopt;
  std::array<Duration, round_trips_kept> sorted{};
  std::ranges::partial_sort_copy(round_trips_, sorted);
  return sorted[round_trips_kept / 2];
}

}  // namespace flockwire::proxy
