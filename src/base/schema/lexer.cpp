#include "base/schema/lexer.hpp"

#include "base/core/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace flockwire::schema {
namespace {

/// How much of a line an error shows on each side of the token.
constexpr std::size_t context_bytes = 100;

/// The size of the white space that `text` starts with. Text copied from a web page has no-break spaces.
std::size_t blank_bytes(std::string_view text) {
  if (text[0] == ' ' || (text[0] >= '\t' && text[0] <= '\r')) return 1;
  return text.starts_with("\xc2\xa0") ? 2 : 0;
}

bool is_brace(char c) {
  return c == '{' || c == '}';
}

/// Tabs become one space, so that the mark lines up wherever a terminal has its tab stops.
std::string shown(std::string_view part_of_line) {
  std::string text(part_of_line);
  std::replace(text.begin(), text.end(), '\t', ' ');
  return printable(text);
}

std::size_t count_characters(std::string_view utf8) {
  return static_cast<std::size_t>(std::count_if(utf8.begin(), utf8.end(), [](char c) { return (c & 0xc0) != 0x80; }));
}

}  // namespace

Lexer::Lexer(std::string_view text) : text_(text) {
  scan_from(0);
}

std::string_view Lexer::take() {
  const std::string_view token = next_;
  if (!token.empty()) scan_from(offset_of(token) + token.size());
  return token;
}

void Lexer::stop() {
  next_ = next_.substr(0, 0);
}

std::size_t Lexer::offset_of(std::string_view token) const {
  return static_cast<std::size_t>(token.data() - text_.data());
}

void Lexer::scan_from(std::size_t offset) {
  const auto is_comment = [this](std::size_t at) { return text_[at] == '/' && text_.substr(at, 2) == "//"; };
  const auto blanks = [this](std::size_t at) { return blank_bytes(text_.substr(at)); };
  std::size_t start = offset;
  while (start < text_.size() && (blanks(start) > 0 || is_comment(start))) {
    start = blanks(start) > 0 ? start + blanks(start) : std::min(text_.find('\n', start), text_.size());
  }
  if (start == text_.size()) {
    // An error about the end of the text points just after the last token, not at a blank line.
    next_ = text_.substr(offset, 0);
    return;
  }
  std::size_t end = start + 1;
  if (!is_brace(text_[start])) {
    while (end < text_.size() && blanks(end) == 0 && !is_brace(text_[end]) && !is_comment(end)) ++end;
  }
  next_ = text_.substr(start, end - start);
}

std::size_t Lexer::line_of(std::string_view token) const {
  const std::string_view before = text_.substr(0, offset_of(token));
  return 1 + static_cast<std::size_t>(std::count(before.begin(), before.end(), '\n'));
}

std::string Lexer::point_at(std::string_view token, std::string_view problem) const {
  std::string_view before = text_.substr(0, offset_of(token));
  before.remove_prefix(before.rfind('\n') + 1);
  std::string_view after = text_.substr(offset_of(token), context_bytes);
  after = after.substr(0, after.find('\n'));
  const std::string left = shown(before.substr(before.size() - std::min(before.size(), context_bytes)));
  return fmt::format("{}:{}: {}\n  {}{}\n  {}^", line_of(token), count_characters(before) + 1, problem, left,
                     shown(after), std::string(count_characters(left), ' '));
}

}  // namespace flockwire::schema
