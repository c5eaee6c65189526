#pragma once

#include <flockwire/core/result.hpp>

#include <array>
#include <compare>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace flockwire {

/// An IPv4 or IPv6 address. IPv4 is held in its IPv6-mapped form, so both spellings compare equal.
class Address {
 public:
  using V4 = std::array<std::uint8_t, 4>;
  using V6 = std::array<std::uint8_t, 16>;

  /// `::`, which binds every address of both families.
  constexpr Address() = default;

  static constexpr Address v4(V4 b) { return v6({0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff, b[0], b[1], b[2], b[3]}); }
  static constexpr Address v6(const V6& bytes, std::uint32_t scope = 0) {
    Address address;
    address.bytes_ = bytes;
    address.scope_ = scope;
    return address;
  }
  static constexpr Address any_v4() { return v4({0, 0, 0, 0}); }
  static constexpr Address loopback() { return v4({127, 0, 0, 1}); }

  /// Numeric forms only; io::resolve looks up names.
  static Result<Address> parse(std::string_view text);

  bool is_v4() const;
  bool is_any() const;
  bool is_loopback() const;
  bool is_multicast() const;

  const V6& v6_bytes() const { return bytes_; }
  V4 v4_bytes() const { return {bytes_[12], bytes_[13], bytes_[14], bytes_[15]}; }
  /// The interface index of a link-local IPv6 address, else zero.
  std::uint32_t scope() const { return scope_; }

  /// Keeps the first `bits` bits, counted in the address's own family, and clears the rest.
  Address prefix(unsigned bits) const;

  std::strong_ordering operator<=>(const Address&) const = default;

 private:
  V6 bytes_{};
  std::uint32_t scope_ = 0;
};

struct Endpoint {
  Address address;
  std::uint16_t port = 0;

  /// `192.0.2.1:5000` or `[2001:db8::1]:5000`.
  static Result<Endpoint> parse(std::string_view text);

  std::strong_ordering operator<=>(const Endpoint&) const = default;
};

std::string to_string(const Address& address);
std::string to_string(const Endpoint& endpoint);

}  // namespace flockwire

template <>
struct std::hash<flockwire::Endpoint> {
  std::size_t operator()(const flockwire::Endpoint& endpoint) const noexcept;
};

template <>
struct std::hash<flockwire::Address> {
  std::size_t operator()(const flockwire::Address& address) const noexcept {
    return std::hash<flockwire::Endpoint>{}({address, 0});
  }
};
