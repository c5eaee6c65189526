#pragma once

#include "base/core/token_bucket.hpp"
#include "protocols/flightgear/gateway/profiles.hpp"
#include "server/access/invitations.hpp"
#include "server/address_rates.hpp"

#include <map>

namespace flockwire::server::fg {

/// What a pilot has done on the page.
struct Ticket {
  std::string callsign;
  std::optional<LinkCheck> check;
  std::optional<TokenHash> invitation;
};

/// Short codes that tie a visit to the page to the simulator in whose chat they are typed. An address alone cannot do
/// that: a household shares one, and a browser may have another than its simulator.
class JoinCodes {
 public:
  /// Long enough to start FlightGear.
  static constexpr std::chrono::minutes lifetime{30};
  /// Beyond this the oldest are forgotten, those of invited pilots last.
  static constexpr std::size_t max_codes = 4096;
  /// Beyond this an address loses its own oldest, so that it cannot push out everyone else's.
  static constexpr std::size_t max_codes_per_address = 64;

  struct Redeemed {
    Ticket ticket;
    /// FlightGear repeats a chat line for 10 s.
    bool is_repeat = false;
  };

  /// Such as `K7QM-3XWD`.
  std::string issue(Ticket ticket, const Address& browser, Time now);
  /// A code works for its own callsign, and from the first address that uses it. Letter case and dashes are ignored.
  std::optional<Redeemed> redeem(std::string_view typed, std::string_view callsign, const Address& from, Time now);
  /// The address from which it was typed, if it has been.
  std::optional<Address> redeemer(std::string_view code) const;

 private:
  struct Entry {
    Ticket ticket;
    Time expires_at;
    Address subscriber;
    std::optional<Address> redeemer;
  };

  std::map<std::string, Entry> entries_;
  /// A wrong code comes ten times a second, and must not keep out the right one that follows. At these rates, guessing
  /// one code within its lifetime succeeds once in 100,000 tries, even from forged addresses.
  AddressRates attempts_{TokenBucket{25, 50}, TokenBucket{2500, 2500}};
};

}  // namespace flockwire::server::fg
