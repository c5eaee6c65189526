#pragma once

#include <flockwire/core/result.hpp>

#include <cstdio>
#include <memory>

namespace flockwire::tools {

/// The lines of a file or pipe, one at a time, however they were saved. Blank lines and `#` comments are skipped.
class LineSource {
 public:
  static constexpr std::size_t max_line_bytes = 1 << 20;

  /// `-` is standard input.
  static Result<LineSource> open(const std::string& path);

  /// Nothing at the end. After an error there are no more lines.
  Result<std::optional<std::string>> next();
  std::size_t line_number() const { return line_number_; }
  /// Whether the latest line began with white space, which next() takes off.
  bool was_indented() const { return was_indented_; }
  /// `FILE:LINE`
  std::string place(std::size_t line_number) const;

 private:
  LineSource() = default;
  int next_byte();
  Result<> read_utf16_at_once(int first);
  Result<bool> read_line(std::string& line);

  std::string name_;
  std::shared_ptr<std::FILE> file_;
  /// Read before anything more from the file.
  std::string pending_;
  std::size_t pending_used_ = 0;
  std::size_t line_number_ = 0;
  bool was_indented_ = false;
  bool after_carriage_return_ = false;
};

}  // namespace flockwire::tools
