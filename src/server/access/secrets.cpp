#include "server/access/secrets.hpp"

#include <flockwire/core/bytes.hpp>

#include <sodium.h>

#include <stdexcept>

namespace flockwire::server {
namespace {

void start_sodium() {
  if (sodium_init() < 0) throw std::runtime_error("libsodium cannot start");
}

}  // namespace

std::string random_text(std::string_view alphabet, std::size_t length) {
  start_sodium();
  std::string text(length, ' ');
  for (char& letter : text) letter = alphabet[randombytes_uniform(static_cast<std::uint32_t>(alphabet.size()))];
  return text;
}

std::uint64_t random_number() {
  start_sodium();
  std::uint64_t number = 0;
  randombytes_buf(&number, sizeof number);
  return number;
}

TokenHash hash_token(std::string_view token) {
  start_sodium();
  TokenHash hash{};
  crypto_generichash(hash.data(), hash.size(), bytes_of(token).data(), token.size(), nullptr, 0);
  return hash;
}

}  // namespace flockwire::server
