#include <flockwire/core/address.hpp>

#include "base/core/random.hpp"
#include "base/core/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <random>

#ifdef _WIN32
#include <ws2tcpip.h>
#else
#include <arpa/inet.h>
#endif

namespace flockwire {
namespace {

/// RFC 5952: lower case, with the first longest run of two or more zero groups left out. inet_ntop would
/// write some of these addresses with a dotted tail, and not the same ones on every system.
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
  const std::size_t percent = text.find('%');
  const bool has_scope = percent != std::string_view::npos;
  const auto scope = has_scope ? parse_number<std::uint32_t>(text.substr(percent + 1)) : 0U;
  // inet_pton would stop reading at a zero byte.
  if (const std::string host(text.substr(0, percent)); scope && host.find('\0') == std::string::npos) {
    if (V4 bytes{}; !has_scope && inet_pton(AF_INET, host.c_str(), bytes.data()) == 1) return v4(bytes);
    if (V6 bytes{}; inet_pton(AF_INET6, host.c_str(), bytes.data()) == 1) return v6(bytes, *scope);
  }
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
