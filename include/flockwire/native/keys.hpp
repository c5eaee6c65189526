#pragma once

#include <flockwire/core/result.hpp>

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace flockwire::native {

/// An X25519 key. Its text form is 64 hex digits.
using Key = std::array<std::uint8_t, 32>;

Result<Key> parse_key(std::string_view hex);
std::string key_text(const Key& key);

/// A secret with which a client takes up its session again.
using ResumeToken = std::array<std::uint8_t, 16>;

/// The identity of a server or client. Store `secret` to keep it from one run to the next.
struct KeyPair {
  Key secret{};
  Key public_key{};

  static KeyPair generate();
  static KeyPair from_secret(const Key& secret);
};

}  // namespace flockwire::native
