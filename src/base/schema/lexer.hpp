#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace flockwire::schema {

/// Cuts a template into words and braces. A token is a view of the text, which also gives its position; the token at
/// the end of the text is empty.
class Lexer {
 public:
  /// Lines end in LF.
  explicit Lexer(std::string_view text);

  std::string_view peek() const { return next_; }
  std::string_view take();
  /// Makes the text seem to end here.
  void stop();

  std::size_t line_of(std::string_view token) const;
  /// `LINE:COLUMN: problem`, then the token's line and a mark under it.
  std::string point_at(std::string_view token, std::string_view problem) const;

 private:
  std::size_t offset_of(std::string_view token) const;
  void scan_from(std::size_t offset);

  std::string_view text_;
  std::string_view next_;
};

}  // namespace flockwire::schema
