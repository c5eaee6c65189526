#pragma once

// The primitives of Noise's 25519_ChaChaPoly_SHA256, from libsodium.

#include <flockwire/core/bytes.hpp>
#include <flockwire/native/keys.hpp>

#include <initializer_list>
#include <optional>

namespace flockwire::native {

inline constexpr std::size_t tag_bytes = 16;

/// Throws std::runtime_error on a system with no source of randomness.
void fill_random(ByteSpan bytes);

template <std::size_t Size>
std::array<std::uint8_t, Size> random_bytes() {
  std::array<std::uint8_t, Size> bytes{};
  fill_random(bytes);
  return bytes;
}

Key sha256(std::initializer_list<ByteView> parts);
Key hmac_sha256(const Key& key, std::initializer_list<ByteView> parts);
/// Nothing if `theirs` is one of the points that force a known result.
std::optional<Key> diffie_hellman(const Key& secret, const Key& theirs);
bool equal_in_constant_time(ByteView a, ByteView b);
void wipe(ByteSpan secret);

/// One direction's key. A nonce must seal only one text.
class Cipher {
 public:
  explicit Cipher(const Key& key = {}) : key_(key) {}
  Cipher(const Cipher&) = default;
  Cipher& operator=(const Cipher&) = default;
  ~Cipher() { wipe(key_); }

  /// Encrypts in place. The last `tag_bytes` of `text_and_tag` receive the tag.
  void seal(std::uint64_t nonce, ByteView associated, ByteSpan text_and_tag) const;
  /// The text, at the start of `into`; nothing if it is not authentic or does not fit.
  std::optional<ByteView> open(std::uint64_t nonce, ByteView associated, ByteView sealed, ByteSpan into) const;

 private:
  Key key_;
};

struct SessionKeys {
  Cipher sending;
  Cipher receiving;
};

}  // namespace flockwire::native
