#include "protocols/raknet/identity.hpp"

#include "base/core/random.hpp"

#include <sodium.h>

namespace flockwire::raknet {
namespace {

using CookiePeriods = std::chrono::duration<std::int64_t, std::ratio<16>>;
constexpr unsigned guid_check_bits = 24;

void fill_with_secrets(ByteSpan bytes) {
  if (sodium_init() < 0) throw std::runtime_error("libsodium cannot start");
  randombytes_buf(bytes.data(), bytes.size());
}

Guid with_check(std::uint64_t unique) {
  return Guid{unique << guid_check_bits | mix_bits(unique + 1) >> (64 - guid_check_bits)};
}

}  // namespace

Guid make_guid() {
  std::array<std::uint8_t, 8> random{};
  fill_with_secrets(random);
  // Minecraft's clients always set the top bit, and go-raknet refuses a client that does not.
  constexpr std::uint64_t top_bit = std::uint64_t{1} << 63;
  return with_check((std::bit_cast<std::uint64_t>(random) | top_bit) >> guid_check_bits);
}

bool is_flockwire_guid(Guid guid) {
  return guid == with_check(static_cast<std::uint64_t>(guid) >> guid_check_bits);
}

Cookies::Cookies() {
  static_assert(sizeof key_ == crypto_shorthash_KEYBYTES);
  fill_with_secrets(key_);
}

std::uint32_t Cookies::make(const Endpoint& client, Time now) const {
  std::array<std::uint8_t, 26> text{};
  wire::ByteWriter out(text);
  out.bytes(client.address.v6_bytes());
  out.be(client.port);
  out.be(std::chrono::floor<CookiePeriods>(now.time_since_epoch()).count());
  std::array<std::uint8_t, crypto_shorthash_BYTES> hash{};
  crypto_shorthash(hash.data(), text.data(), text.size(), key_.data());
  return wire::load<std::uint32_t, std::endian::big>(hash.data());
}

bool Cookies::accepts(const Endpoint& client, std::uint32_t cookie, Time now) const {
  return cookie == make(client, now) || cookie == make(client, now - CookiePeriods{1});
}

}  // namespace flockwire::raknet
