#pragma once

#include "base/core/token_bucket.hpp"

#include <flockwire/core/address.hpp>

#include <vector>

namespace flockwire::server {

/// An IPv6 /64 counts as one address, since one subscriber has all of it.
inline Address subscriber_of(const Address& address) {
  return address.is_v4() ? address : address.prefix(64);
}

/// Limits the rate of something that anyone may do, for each subscriber and in all. Addresses share their allowances by
/// hash, so forged ones cost no memory.
class AddressRates {
 public:
  AddressRates(const TokenBucket& each, const TokenBucket& all) : each_(rows, each), all_(all) {}

  bool take(const Address& address, Time now) {
    return each_[std::hash<Address>{}(subscriber_of(address)) % rows].take(now) && all_.take(now);
  }

  static constexpr std::size_t rows = 256;

 private:
  std::vector<TokenBucket> each_;
  TokenBucket all_;
};

}  // namespace flockwire::server
