#pragma once

#include "protocols/flightgear/link_claim.hpp"

#include <deque>
#include <optional>

namespace flockwire::proxy {

/// What another pilot's proxy has told us, and the round trip between us that follows from it.
class PeerLink {
 public:
  /// `our_lateness` is how late their stamps arrive, on the clock of our own.
  void receive(const flightgear::Motion& motion, std::string_view own_callsign, std::optional<Duration> our_lateness,
               Time now);

  /// Nothing if that pilot runs no proxy.
  const std::optional<flightgear::LinkClaim>& claim() const { return claim_; }
  std::optional<Duration> round_trip() const;

  /// When we last told them of their lateness.
  Time echoed_at{};

 private:
  std::optional<flightgear::LinkClaim> claim_;
  Time claimed_at_{};
  std::deque<Duration> round_trips_;
  Time measured_at_{};
};

}  // namespace flockwire::proxy
