#include "server/subnet.hpp"

#include "base/core/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace flockwire::server {
namespace {

unsigned address_bits(const Address& address) {
  return address.is_v4() ? 32 : 128;
}

}  // namespace

Result<Subnet> Subnet::parse(std::string_view typed) {
  const std::string text = with_plain_spaces(typed);
  const std::size_t slash = text.find('/');
  const auto address = Address::parse(trim(text.substr(0, slash)));
  if (!address) return address.error();
  const unsigned most = address_bits(*address);
  const auto bits = slash == std::string_view::npos ? most : parse_number<unsigned>(trim(text.substr(slash + 1)));
  if (!bits || *bits > most) {
    return Error{fmt::format("the prefix length in '{}' is not a number from 0 to {}", printable(text), most)};
  }
  return Subnet{address->prefix(*bits), *bits};
}

std::string to_string(const Subnet& subnet) {
  const std::string base = to_string(subnet.base);
  return subnet.bits == address_bits(subnet.base) ? base : fmt::format("{}/{}", base, subnet.bits);
}

void SubnetSet::insert(const SubnetSet& other) {
  for (const auto& [length, bases] : other.by_length_) by_length_[length].insert(bases.begin(), bases.end());
}

bool SubnetSet::contains(const Address& address) const {
  return std::any_of(by_length_.begin(), by_length_.end(), [&](const auto& group) {
    return group.first.first == address.is_v4() && group.second.contains(address.prefix(group.first.second));
  });
}

}  // namespace flockwire::server
