#pragma once

#include <flockwire/core/address.hpp>

#include <map>
#include <span>
#include <unordered_set>

namespace flockwire::server {

struct Subnet {
  /// `192.0.2.0/24`, `2001:db8::/32`, or one address.
  static Result<Subnet> parse(std::string_view typed);

  Address base;
  /// Counted in the address's own family.
  unsigned bits = 0;

  auto operator<=>(const Subnet&) const = default;
};

std::string to_string(const Subnet& subnet);

/// A look-up costs one hash for each prefix length in use.
class SubnetSet {
 public:
  SubnetSet() = default;
  explicit SubnetSet(std::span<const Subnet> subnets) {
    for (const Subnet& subnet : subnets) insert(subnet);
  }

  void insert(const Subnet& subnet) { by_length_[{subnet.base.is_v4(), subnet.bits}].insert(subnet.base); }
  void insert(const SubnetSet& other);
  bool contains(const Address& address) const;
  bool empty() const { return by_length_.empty(); }

 private:
  std::map<std::pair<bool, unsigned>, std::unordered_set<Address>> by_length_;
};

}  // namespace flockwire::server
