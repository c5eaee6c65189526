#include "base/core/text.hpp"

#include "base/core/unicode.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <locale>
#include <numeric>
#include <sstream>

namespace flockwire {
namespace {

constexpr std::string_view white_space = " \t\r\n\f\v";
constexpr std::string_view hex_digits = "0123456789abcdef";

char lower(char c) {
  return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}

/// The length of the first character if it is valid UTF-8 and harmless on a terminal, else zero.
std::size_t printable_length(std::string_view text) {
  if (const std::uint8_t first = bytes_of(text)[0]; first < 0x80) return first >= ' ' && first != 0x7f ? 1 : 0;
  // UTF-8 sorts in the order of its code points, so ranges can be compared without decoding. These are U+0080 to
  // U+009F; U+2028 to U+202E and U+2066 to U+2069; and U+FFFE, U+FFFF and all past U+10FFFF.
  const std::string_view character = text.substr(0, utf8_character_length(text));
  const auto within = [&](std::string_view low, std::string_view high) {
    return character >= low && character <= high;
  };
  const bool is_control = within("\xc2\x80", "\xc2\x9f");
  const bool reorders_or_breaks_line = within("\xe2\x80\xa8", "\xe2\x80\xae") || within("\xe2\x81\xa6", "\xe2\x81\xa9");
  const bool not_a_character = within("\xef\xbf\xbe", "\xef\xbf\xbf") || character > "\xf4\x8f\xbf\xbf";
  return is_control || reorders_or_breaks_line || not_a_character ? 0 : character.size();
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

/// Turns each `mark` that two hex digits follow into their byte.
std::string decode_escapes(std::string_view text, std::string_view mark) {
  std::string out;
  while (!text.empty()) {
    const Result<Bytes> byte = from_hex(text.starts_with(mark) ? text.substr(mark.size(), 2) : "");
    const bool is_escape = byte && !byte->empty();
    out += is_escape ? text_of(*byte) : text.substr(0, 1);
    text.remove_prefix(is_escape ? mark.size() + 2 : 1);
  }
  return out;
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
    decoded = utf16_to_utf8(content, content[0] == '\xfe' ? std::endian::big : std::endian::little);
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
    const std::size_t length = printable_length(text);
    out += length > 0 ? std::string(text.substr(0, length)) : "\\x" + to_hex(bytes_of(text).first(1));
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return out;
}

std::string from_printable(std::string_view shown) {
  std::string out = decode_escapes(shown, "\\x");
  return printable(out) == shown ? out : std::string(shown);
}

std::string with_plain_spaces(std::string_view text) {
  // These are U+00A0, U+2000 to U+200A, U+202F, U+205F and U+3000; then U+200B, U+2060 and U+FEFF.
  std::string out;
  while (!text.empty()) {
    const std::string_view next = text.substr(0, text.starts_with("\xc2\xa0") ? 2 : 3);
    const bool is_space = next == "\xc2\xa0" || (next >= "\xe2\x80\x80" && next <= "\xe2\x80\x8a") ||
                          next == "\xe2\x80\xaf" || next == "\xe2\x81\x9f" || next == "\xe3\x80\x80";
    const bool has_no_width = next == "\xe2\x80\x8b" || next == "\xe2\x81\xa0" || next == "\xef\xbb\xbf";
    if (!has_no_width) out += is_space ? ' ' : text[0];
    text.remove_prefix(is_space || has_no_width ? next.size() : 1);
  }
  return out;
}

std::string_view nearest_word(std::string_view word, std::span<const std::string_view> candidates) {
  // The cost of each comparison grows with the length of the word, which the user chooses.
  constexpr std::size_t max_compared = 128;
  word = word.substr(0, max_compared);
  const auto best = std::min_element(candidates.begin(), candidates.end(), [word](auto a, auto b) {
    return edit_distance(word, a) < edit_distance(word, b);
  });
  return best == candidates.end() ? std::string_view{} : *best;
}

bool is_misspelling(std::string_view word, std::string_view meant) {
  return word != meant && word.size() <= meant.size() + 1 && edit_distance(to_lower(word), to_lower(meant)) <= 1;
}

std::string percent_decode(std::string_view text) {
  return decode_escapes(text, "%");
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

template <>
std::optional<double> parse_number(std::string_view text) {
  // Some streams would also take hexadecimal, "inf" and "nan".
  if (text.find_first_not_of("+-.0123456789eE") != std::string_view::npos) return std::nullopt;
  std::istringstream stream{std::string(text)};
  stream.imbue(std::locale::classic());
  double value = 0;
  return stream >> value && stream.eof() ? std::optional(value) : std::nullopt;
}

}  // namespace flockwire
