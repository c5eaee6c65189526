#include <flockwire/native/keys.hpp>

#include "base/core/text.hpp"
#include "protocols/native/crypto.hpp"

#include <sodium.h>

#include <algorithm>

namespace flockwire::native {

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
  return from_secret(random_bytes<32>());
}

KeyPair KeyPair::from_secret(const Key& secret) {
  start_crypto();
  KeyPair pair{.secret = secret};
  crypto_scalarmult_base(pair.public_key.data(), secret.data());
  return pair;
}

}  // namespace flockwire::native
