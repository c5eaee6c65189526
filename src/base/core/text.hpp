#pragma once

// Small helpers for text that people wrote or will read. Letter case means that of ASCII.

#include <flockwire/core/bytes.hpp>
#include <flockwire/core/printable.hpp>
#include <flockwire/core/result.hpp>

#include <charconv>
#include <cmath>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace flockwire {

std::string_view trim(std::string_view text);
std::string to_lower(std::string_view text);
bool equal_ignoring_case(std::string_view a, std::string_view b);
std::vector<std::string_view> split(std::string_view text, char separator);

/// A file's content as UTF-8 with LF line ends, whether it was saved with a BOM, as UTF-16, or with CRLF or CR.
std::string normalise_text(std::string_view content);

/// The text that printable() shows as `shown`. If printable() cannot have written that, it stays as it is.
std::string from_printable(std::string_view shown);

/// Text pasted from a web page or a document, with its no-break and other Unicode spaces as plain ones, and without
/// those that have no width.
std::string with_plain_spaces(std::string_view text);

/// The candidate that `word` is most likely a misspelling of; empty if there are none.
std::string_view nearest_word(std::string_view word, std::span<const std::string_view> candidates);

/// Whether the two differ only in letter case, or by one letter more, less or changed.
bool is_misspelling(std::string_view word, std::string_view meant);

/// Turns each `%XX` into its byte, as in a URL. Any other percent sign stays.
std::string percent_decode(std::string_view text);

std::string to_hex(ByteView bytes);
/// Either letter case; white space is skipped.
Result<Bytes> from_hex(std::string_view text);

/// The whole of `text` as a finite decimal number.
template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  if (text.size() > 1 && text[0] == '+' && text[1] != '-') text.remove_prefix(1);
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}
/// libc++ has no from_chars for floating point before version 20.
template <>
std::optional<double> parse_number(std::string_view text);

}  // namespace flockwire
