#include "io/interface_choice.hpp"

#include "base/core/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace flockwire::io {
namespace {

bool is_link_local(const Address& address) {
  const Address::V6& bytes = address.v6_bytes();
  return address.is_v4() ? bytes[12] == 169 && bytes[13] == 254 : bytes[0] == 0xfe && (bytes[1] & 0xc0) == 0x80;
}

/// The address that people know the interface by: a link-local one only if it has no other.
const Address* address_for(const Interface& nic, const Address& group) {
  const Address* best = nullptr;
  for (const Address& address : nic.addresses) {
    if (address.is_v4() == group.is_v4() && (best == nullptr || is_link_local(*best))) best = &address;
  }
  return best;
}

bool is_called(const Interface& nic, std::string_view wanted) {
  if (equal_ignoring_case(nic.name, wanted) || parse_number<unsigned>(wanted) == nic.index) return true;
  const auto address = Address::parse(wanted);
  return address && std::any_of(nic.addresses.begin(), nic.addresses.end(),
                                [&](const Address& own) { return own.v6_bytes() == address->v6_bytes(); });
}

}  // namespace

Result<std::vector<Interface>> choose_interfaces(const std::vector<Interface>& all, const Address& group,
                                                 std::string_view wanted) {
  std::vector<Interface> usable;
  std::copy_if(all.begin(), all.end(), std::back_inserter(usable),
               [&](const Interface& nic) { return address_for(nic, group) != nullptr; });
  std::stable_partition(usable.begin(), usable.end(), std::mem_fn(&Interface::loopback));
  const char* const family = group.is_v4() ? "IPv4" : "IPv6";

  if (!wanted.empty()) {
    std::string choices;
    for (const Interface& nic : usable) {
      if (is_called(nic, wanted)) return std::vector{nic};
      choices += (choices.empty() ? "; there are " : ", ") + describe_interface(nic, group);
    }
    return Error{fmt::format("no running interface '{}' has an {} address{}", printable(wanted), family, choices)};
  }
  // Linux carries multicast over loopback without saying so.
  const bool any_multicast = std::any_of(usable.begin(), usable.end(), std::mem_fn(&Interface::multicast));
  std::erase_if(usable, [&](const Interface& nic) { return !(any_multicast ? nic.multicast : nic.loopback); });
  if (usable.empty()) return Error{fmt::format("no running interface can do {} multicast", family)};
  return usable;
}

bool share_network(const Interface& a, const Interface& b, const Address& group) {
  for (std::size_t i = 0; i < a.prefix_bits.size(); ++i) {
    const Address& address = a.addresses[i];
    if (address.is_v4() != group.is_v4() || is_link_local(address)) continue;
    for (std::size_t k = 0; k < b.prefix_bits.size(); ++k) {
      const unsigned bits = b.prefix_bits[k];
      if (bits == a.prefix_bits[i] && b.addresses[k].prefix(bits) == address.prefix(bits)) return true;
    }
  }
  return false;
}

std::string describe_interface(const Interface& nic, const Address& group) {
  const Address* address = address_for(nic, group);
  return fmt::format("{} ({})", printable(nic.name),
                     address != nullptr ? to_string(Address::v6(address->v6_bytes())) : "no address");
}

}  // namespace flockwire::io
