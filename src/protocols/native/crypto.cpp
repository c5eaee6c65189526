#include "protocols/native/crypto.hpp"

#include "base/core/text.hpp"

#include <flockwire/wire/bytes.hpp>

#include <sodium.h>

#include <algorithm>
#include <stdexcept>

namespace flockwire::native {
namespace {

std::array<std::uint8_t, 12> nonce_bytes(std::uint64_t nonce) {
  std::array<std::uint8_t, 12> bytes{};
  wire::store<std::uint64_t, std::endian::little>(&bytes[4], nonce);
  return bytes;
}

void start_crypto() {
  static const bool started = sodium_init() >= 0;
  if (!started) throw std::runtime_error("libsodium cannot start");
}

}  // namespace

Result<Key> parse_key(std::string_view hex) {
  const auto bytes = from_hex(hex);
  Key key{};
  if (!bytes || bytes->size() != key.size()) return Error{"a key is 64 hex digits"};
  std::copy(bytes->begin(), bytes->end(), key.begin());
  return key;
}

std::string key_text(const Key& key) {
  return to_hex(key);
}

KeyPair KeyPair::generate() {
  return from_secret(random_bytes<sizeof(Key)>());
}

KeyPair KeyPair::from_secret(const Key& secret) {
  start_crypto();
  KeyPair pair{.secret = secret};
  crypto_scalarmult_base(pair.public_key.data(), secret.data());
  return pair;
}

void fill_random(ByteSpan bytes) {
  start_crypto();
  randombytes_buf(bytes.data(), bytes.size());
}

Key sha256(std::initializer_list<ByteView> parts) {
  crypto_hash_sha256_state state;
  crypto_hash_sha256_init(&state);
  for (const ByteView part : parts) crypto_hash_sha256_update(&state, part.data(), part.size());
  Key digest{};
  crypto_hash_sha256_final(&state, digest.data());
  return digest;
}

Key hmac_sha256(const Key& key, std::initializer_list<ByteView> parts) {
  crypto_auth_hmacsha256_state state;
  crypto_auth_hmacsha256_init(&state, key.data(), key.size());
  for (const ByteView part : parts) crypto_auth_hmacsha256_update(&state, part.data(), part.size());
  Key digest{};
  crypto_auth_hmacsha256_final(&state, digest.data());
  return digest;
}

std::optional<Key> diffie_hellman(const Key& secret, const Key& theirs) {
  Key shared{};
  if (crypto_scalarmult(shared.data(), secret.data(), theirs.data()) != 0) return std::nullopt;
  return shared;
}

bool equal_in_constant_time(ByteView a, ByteView b) {
  return a.size() == b.size() && sodium_memcmp(a.data(), b.data(), a.size()) == 0;
}

void wipe(ByteSpan secret) {
  sodium_memzero(secret.data(), secret.size());
}

void Cipher::seal(std::uint64_t nonce, ByteView associated, ByteSpan text_and_tag) const {
  crypto_aead_chacha20poly1305_ietf_encrypt(text_and_tag.data(), nullptr, text_and_tag.data(),
                                            text_and_tag.size() - tag_bytes, associated.data(), associated.size(),
                                            nullptr, nonce_bytes(nonce).data(), key_.data());
}

std::optional<ByteView> Cipher::open(std::uint64_t nonce, ByteView associated, ByteView sealed, ByteSpan into) const {
  if (sealed.size() < tag_bytes || sealed.size() - tag_bytes > into.size()) return std::nullopt;
  if (crypto_aead_chacha20poly1305_ietf_decrypt(into.data(), nullptr, nullptr, sealed.data(), sealed.size(),
                                                associated.data(), associated.size(), nonce_bytes(nonce).data(),
                                                key_.data()) != 0) {
    return std::nullopt;
  }
  return into.first(sealed.size() - tag_bytes);
}

}  // namespace flockwire::native
