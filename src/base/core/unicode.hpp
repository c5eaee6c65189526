#pragma once

// The system's Unicode conversions: the C library's iconv, or on Windows, which has none, its own calls.

#include <bit>
#include <string>
#include <string_view>

namespace flockwire {

/// The length in bytes of the UTF-8 character that `text` starts with, or zero if it starts with none.
std::size_t utf8_character_length(std::string_view text);

/// A surrogate without its partner becomes U+FFFD, and an odd byte at the end is dropped.
std::string utf16_to_utf8(std::string_view bytes, std::endian order);

}  // namespace flockwire
