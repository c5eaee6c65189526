#pragma once

#include "base/core/token_bucket.hpp"
#include "protocols/flightgear/gateway/settings.hpp"
#include "server/address_rates.hpp"

#include <unordered_map>

namespace flockwire::server::fg {

/// Counts the pilots at each source address, and limits its rates of messages and pings. An IPv6 /64 counts as one
/// address, since one subscriber has all of it.
/// Only addresses with pilots are remembered, so forged ones cost no memory.
class SourceLimits {
 public:
  void configure(const Settings& settings);

  std::size_t pilots_at(const Address& address) const;
  /// Gives the address's allowance of messages, which lasts as long as it has pilots.
  TokenBucket& add_pilot(const Address& address);
  void remove_pilot(const Address& address);

  bool allow_ping(const Address& address, Time now) { return pings_.take(address, now); }
  /// Asking the cluster for a callsign.
  bool allow_claim(const Address& address, Time now) { return claims_.take(address, now); }

 private:
  struct Source {
    std::size_t pilots = 0;
    TokenBucket messages;
  };

  TokenBucket fresh_bucket_{0, 0};
  std::unordered_map<Address, Source> sources_;
  /// Anyone may ping, 50 times a second and in bursts of 100.
  AddressRates pings_{TokenBucket{50, 100}, TokenBucket{50 * AddressRates::rows, 100 * AddressRates::rows}};
  /// A feeder's thousands of callsigns may come at once.
  AddressRates claims_{TokenBucket{200, 5000}, TokenBucket{200 * AddressRates::rows, 5000 * AddressRates::rows}};
};

}  // namespace flockwire::server::fg
