#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace flockwire::server {

/// Letters of `alphabet` that nobody can guess.
std::string random_text(std::string_view alphabet, std::size_t length);
std::uint64_t random_number();

using TokenHash = std::array<std::uint8_t, 32>;

/// BLAKE2b. A token is random and long, so its hash needs no salt.
TokenHash hash_token(std::string_view token);

}  // namespace flockwire::server
