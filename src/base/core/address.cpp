#include <flockwire/core/address.hpp>

#include "base/core/random.hpp"
#include "base/core/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <random>

namespace flockwire {
namespace {

std::optional<Address::V4> parse_v4(std::string_view text) {
  const auto parts = split(text, '.');
  if (parts.size() != 4) return std::nullopt;
  Address::V4 bytes{};
  for (std::size_t i = 0; i < 4; ++i) {
    // Some programs read a leading zero as octal, so it is ambiguous.
    if (parts[i].size() > 1 && (parts[i][0] == '0' || parts[i][0] == '+')) return std::nullopt;
    const auto byte = parse_number<std::uint8_t>(parts[i]);
    if (!byte) return std::nullopt;
    bytes[i] = *byte;
  }
  return bytes;
}

/// The colon-separated groups on one side of `::`.
std::optional<Bytes> parse_groups(std::string_view text, bool may_end_in_v4) {
  Bytes bytes;
  if (text.empty()) return bytes;
  const auto groups = split(text, ':');
  for (const std::string_view& group : groups) {
    if (const auto v4 = parse_v4(group); v4 && may_end_in_v4 && &group == &groups.back()) {
      bytes.insert(bytes.end(), v4->begin(), v4->end());
      break;
    }
    std::uint16_t value = 0;
    const auto [end, error] = std::from_chars(group.data(), group.data() + group.size(), value, 16);
    if (error != std::errc{} || end != group.data() + group.size() || group.size() > 4) return std::nullopt;
    bytes.push_back(static_cast<std::uint8_t>(value >> 8));
    bytes.push_back(static_cast<std::uint8_t>(value));
  }
  return bytes;
}

std::optional<Address> parse_v6(std::string_view text) {
  std::optional<std::uint32_t> scope = 0;
  if (const std::size_t percent = text.find('%'); percent != std::string_view::npos) {
    scope = parse_number<std::uint32_t>(text.substr(percent + 1));
    text = text.substr(0, percent);
  }
  const std::size_t gap = text.find("::");
  const bool has_gap = gap != std::string_view::npos;
  const auto head = parse_groups(text.substr(0, gap), !has_gap);
  const auto tail = parse_groups(has_gap ? text.substr(gap + 2) : "", true);
  if (!scope || !head || !tail) return std::nullopt;
  const std::size_t given = head->size() + tail->size();
  if (has_gap ? given >= 16 : given != 16) return std::nullopt;
  Address::V6 bytes{};
  std::copy(head->begin(), head->end(), bytes.begin());
  std::copy(tail->rbegin(), tail->rend(), bytes.rbegin());
  return Address::v6(bytes, *scope);
}

/// RFC 5952: lower case, with the first longest run of two or more zero groups left out.
std::string format_v6(const Address::V6& bytes) {
  std::array<unsigned, 8> groups{};
  std::size_t gap_start = 0;
  std::size_t gap_length = 0;
  for (std::size_t i = 0, run = 0; i < groups.size(); ++i) {
    groups[i] = bytes[2 * i] * 256U + bytes[2 * i + 1];
    run = groups[i] == 0 ? run + 1 : 0;
    if (run > gap_length) {
      gap_length = run;
      gap_start = i + 1 - run;
    }
  }
  const std::span all(groups);
  if (gap_length < 2) return fmt::format("{:x}", fmt::join(all, ":"));
  return fmt::format("{:x}::{:x}", fmt::join(all.first(gap_start), ":"),
                     fmt::join(all.subspan(gap_start + gap_length), ":"));
}

}  // namespace

Result<Address> Address::parse(std::string_view text) {
  if (const auto bytes = parse_v4(text)) return v4(*bytes);
  if (const auto address = parse_v6(text)) return *address;
  return Error{fmt::format("'{}' is not an IPv4 or IPv6 address", printable(text))};
}

bool Address::is_v4() const {
  static constexpr Address mapped = any_v4();
  return std::memcmp(bytes_.data(), mapped.bytes_.data(), 12) == 0;
}

bool Address::is_any() const {
  return *this == Address{} || *this == any_v4();
}

bool Address::is_loopback() const {
  return is_v4() ? bytes_[12] == 127 : bytes_ == V6{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1};
}

bool Address::is_multicast() const {
  return is_v4() ? bytes_[12] >> 4 == 14 : bytes_[0] == 0xff;
}

Address Address::prefix(unsigned bits) const {
  unsigned kept = std::min(bits, 128U) + (is_v4() ? 96 : 0);
  V6 bytes = bytes_;
  for (std::uint8_t& byte : bytes) {
    const unsigned here = std::min(kept, 8U);
    byte &= static_cast<std::uint8_t>(0xff00U >> here);
    kept -= here;
  }
  return v6(bytes);
}

Result<Endpoint> Endpoint::parse(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  std::string_view host = text.substr(0, colon);
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  if (colon == std::string_view::npos || (!bracketed && host.find(':') != std::string_view::npos)) {
    return Error{fmt::format("'{}' is not ADDRESS:PORT, such as 127.0.0.1:5000 or [::1]:5000", printable(text))};
  }
  const auto address = Address::parse(bracketed ? host.substr(1, host.size() - 2) : host);
  if (!address) return address.error();
  const auto port = parse_number<std::uint16_t>(text.substr(colon + 1));
  if (!port) return Error{fmt::format("the port in '{}' is not a number from 0 to 65535", printable(text))};
  return Endpoint{*address, *port};
}

std::string to_string(const Address& address) {
  if (address.is_v4()) return fmt::format("{}", fmt::join(address.v4_bytes(), "."));
  const std::string text = format_v6(address.v6_bytes());
  return address.scope() == 0 ? text : fmt::format("{}%{}", text, address.scope());
}

std::string to_string(const Endpoint& endpoint) {
  const std::string host = to_string(endpoint.address);
  return fmt::format("{}:{}", endpoint.address.is_v4() ? host : '[' + host + ']', endpoint.port);
}

}  // namespace flockwire

std::size_t std::hash<flockwire::Endpoint>::operator()(const flockwire::Endpoint& endpoint) const noexcept {
  // Senders choose their addresses. A secret seed stops them from choosing ones that share a bucket.
  static const std::uint64_t seed = std::uint64_t{std::random_device{}()} << 32 | std::random_device{}();
  std::array<std::uint64_t, 2> halves{};
  std::memcpy(halves.data(), endpoint.address.v6_bytes().data(), sizeof halves);
  using flockwire::mix_bits;
  return static_cast<std::size_t>(mix_bits(mix_bits(mix_bits(seed ^ halves[0]) ^ halves[1]) ^ endpoint.port));
}
