#pragma once

#include "base/core/token_bucket.hpp"
#include "protocols/flightgear/gateway/settings.hpp"

#include <unordered_map>

namespace flockwire::server::fg {

/// What each address may do. For IPv6 that is each /64, since one subscriber has all of it.
/// Only addresses with pilots are remembered, so forged ones cost no memory.
class SourceLimits {
 public:
  void configure(const Settings& settings);

  std::size_t pilots_at(const Address& address) const;
  /// Gives the address's allowance of messages, which lasts as long as it has pilots.
  TokenBucket& add_pilot(const Address& address);
  void remove_pilot(const Address& address);

  bool allow_ping(const Address& address, Time now);

 private:
  struct Source {
    std::size_t pilots = 0;
    TokenBucket messages;
  };

  TokenBucket fresh_bucket_{0, 0};
  std::unordered_map<Address, Source> sources_;
  /// Shared by hash, which also bounds the total.
  std::vector<TokenBucket> pings_ = std::vector<TokenBucket>(256, TokenBucket{50, 100});
};

}  // namespace flockwire::server::fg
