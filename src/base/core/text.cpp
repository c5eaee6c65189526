#include "base/core/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace flockwire {
namespace {

constexpr std::string_view white_space = " \t\r\n\f\v";
constexpr std::string_view hex_digits = "0123456789abcdef";

char lower(char c) {
  return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}

void append_utf8(std::string& out, std::uint32_t code) {
  if (code < 0x80) {
    out += static_cast<char>(code);
    return;
  }
  const unsigned trailing = code < 0x800 ? 1 : (code < 0x10000 ? 2 : 3);
  out += static_cast<char>((0xff80U >> trailing & 0xffU) | code >> (6 * trailing));
  for (unsigned i = trailing; i-- > 0;) out += static_cast<char>(0x80U | (code >> (6 * i) & 0x3fU));
}

std::string from_utf16(ByteView bytes, bool big_endian) {
  const auto unit = [&](std::size_t at) {
    return static_cast<std::uint32_t>(bytes[at + (big_endian ? 0 : 1)] << 8 | bytes[at + (big_endian ? 1 : 0)]);
  };
  std::string out;
  for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
    std::uint32_t code = unit(at);
    if (code >> 10 == 0x36 && at + 3 < bytes.size() && unit(at + 2) >> 10 == 0x37) {
      at += 2;
      code = 0x10000 + ((code & 0x3ff) << 10 | (unit(at) & 0x3ff));
    }
    append_utf8(out, code);
  }
  return out;
}

/// The length of the first character if it is valid UTF-8 and harmless on a terminal, else zero.
std::size_t printable_length(ByteView bytes) {
  const std::uint8_t first = bytes[0];
  if (first < 0x80) return first >= 0x20 && first != 0x7f ? 1 : 0;
  const std::size_t length = first >= 0xf0 ? 4 : (first >= 0xe0 ? 3 : 2);
  if (first < 0xc2 || first > 0xf4 || length > bytes.size()) return 0;
  std::uint32_t code = first & (0x7fU >> length);
  for (const std::uint8_t next : bytes.subspan(1, length - 1)) {
    if (next >> 6 != 2) return 0;
    code = code << 6 | (next & 0x3fU);
  }
  const std::uint32_t least = length == 2 ? 0xa0 : (length == 3 ? 0x800 : 0x10000);
  const bool surrogate = code >> 11 == 0x1b;
  const bool reorders_or_breaks_line = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  const bool not_a_character = code == 0xfffe || code == 0xffff || code > 0x10ffff;
  return code < least || surrogate || reorders_or_breaks_line || not_a_character ? 0 : length;
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), std::size_t{0});
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = diagonal + (lower(letter) == lower(b[j - 1]) ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string_view trim(std::string_view text) {
  const std::size_t first = text.find_first_not_of(white_space);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(white_space) - first + 1);
}

std::string to_lower(std::string_view text) {
  std::string out(text);
  std::transform(out.begin(), out.end(), out.begin(), lower);
  return out;
}

bool equal_ignoring_case(std::string_view a, std::string_view b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), [](char x, char y) { return lower(x) == lower(y); });
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.push_back(text);
  return parts;
}

std::string normalise_text(std::string_view content) {
  std::string decoded;
  if (content.starts_with("\xff\xfe") || content.starts_with("\xfe\xff")) {
    decoded = from_utf16(bytes_of(content), content[0] == '\xfe');
    content = decoded;
  }
  if (content.starts_with("\xef\xbb\xbf")) content.remove_prefix(3);
  std::string out;
  out.reserve(content.size());
  for (std::size_t i = 0; i < content.size(); ++i) {
    if (content[i] != '\r') {
      out += content[i];
    } else if (i + 1 == content.size() || content[i + 1] != '\n') {
      out += '\n';
    }
  }
  return out;
}

std::string printable(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    const std::size_t length = printable_length(bytes_of(text));
    out += length > 0 ? std::string(text.substr(0, length)) : "\\x" + to_hex(bytes_of(text).first(1));
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return out;
}

std::string_view nearest_word(std::string_view word, std::span<const std::string_view> candidates) {
  word = word.substr(0, 128);
  const auto best = std::min_element(candidates.begin(), candidates.end(), [word](auto a, auto b) {
    return edit_distance(word, a) < edit_distance(word, b);
  });
  return best == candidates.end() ? std::string_view{} : *best;
}

bool is_misspelling(std::string_view word, std::string_view meant) {
  return word != meant && word.size() <= meant.size() + 1 && edit_distance(to_lower(word), to_lower(meant)) <= 1;
}

std::string to_hex(ByteView bytes) {
  std::string out;
  out.reserve(2 * bytes.size());
  for (const std::uint8_t byte : bytes) {
    out += hex_digits[byte >> 4];
    out += hex_digits[byte & 15];
  }
  return out;
}

Result<Bytes> from_hex(std::string_view text) {
  Bytes out;
  bool high = true;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (white_space.find(text[i]) != std::string_view::npos) continue;
    const std::size_t digit = hex_digits.find(lower(text[i]));
    if (digit == std::string_view::npos) {
      return Error{fmt::format("'{}' at position {} is not a hex digit", printable(text.substr(i, 1)), i + 1)};
    }
    if (high) out.push_back(0);
    out.back() = static_cast<std::uint8_t>(out.back() * 16U + digit);
    high = !high;
  }
  if (!high) return Error{"odd number of hex digits"};
  return out;
}

}  // namespace flockwire
