#pragma once

#include <fmt/format.h>
#include <nlohmann/json_fwd.hpp>

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

namespace flockwire::tools {

/// One line of JSON that is safe on a terminal: invalid UTF-8 is replaced, and all but printable ASCII is escaped.
std::string to_ascii_json(const nlohmann::ordered_json& value);

/// Writes a JSON object straight into text, for output of many thousand lines a second.
class JsonLine {
 public:
  /// Invalid UTF-8 is replaced, and what is not ASCII is escaped.
  void text(std::string_view key, std::string_view value);
  void flag(std::string_view key, bool value);
  void whole(std::string_view key, std::uint64_t value);
  /// Rounded to that many decimal places, at most 9. What is not finite is null.
  void number(std::string_view key, double value, int places);
  void numbers(std::string_view key, std::initializer_list<double> values, int places);
  void open(std::string_view key);
  void close();

  /// Ends the object with a line feed.
  std::string_view finish();

 private:
  void begin(std::string_view key);
  void append(std::string_view raw) { buffer_.append(raw); }
  void append_number(double value, int places);

  fmt::basic_memory_buffer<char, 1024> buffer_;
  char separator_ = '{';
};

}  // namespace flockwire::tools
