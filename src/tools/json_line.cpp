#include "tools/json_line.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

namespace flockwire::tools {

std::string to_ascii_json(const nlohmann::ordered_json& value) {
  return value.dump(-1, ' ', true, nlohmann::ordered_json::error_handler_t::replace);
}

void JsonLine::text(std::string_view key, std::string_view value) {
  begin(key);
  if (std::all_of(value.begin(), value.end(), [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; })) {
    for (const std::string_view part : {std::string_view("\""), value, std::string_view("\"")}) append(part);
  } else {
    append(to_ascii_json(value));
  }
}

void JsonLine::flag(std::string_view key, bool value) {
  begin(key);
  append(value ? "true" : "false");
}

void JsonLine::whole(std::string_view key, std::uint64_t value) {
  begin(key);
  append(fmt::format_int(value).c_str());
}

void JsonLine::number(std::string_view key, double value, int places) {
  begin(key);
  append_number(value, places);
}

void JsonLine::numbers(std::string_view key, std::initializer_list<double> values, int places) {
  begin(key);
  char separator = '[';
  for (const double value : values) {
    buffer_.push_back(std::exchange(separator, ','));
    append_number(value, places);
  }
  append("]");
}

void JsonLine::open(std::string_view key) {
  begin(key);
  separator_ = '{';
}

void JsonLine::close() {
  append(std::exchange(separator_, ',') == '{' ? "{}" : "}");
}

std::string_view JsonLine::finish() {
  close();
  append("\n");
  return {buffer_.data(), buffer_.size()};
}

void JsonLine::begin(std::string_view key) {
  buffer_.push_back(std::exchange(separator_, ','));
  buffer_.push_back('"');
  append(key);
  append("\":");
}

void JsonLine::append_number(double value, int places) {
  constexpr std::array<std::int64_t, 10> scales{1,       10,        100,        1'000,       10'000,
                                                100'000, 1'000'000, 10'000'000, 100'000'000, 1'000'000'000};
  if (!(std::abs(value) < 9e9)) return append(std::isfinite(value) ? fmt::to_string(value) : "null");
  const std::int64_t scale = scales.at(static_cast<std::size_t>(places));
  const std::int64_t units = std::llround(std::abs(value) * static_cast<double>(scale));
  if (value < 0 && units > 0) buffer_.push_back('-');
  append(fmt::format_int(units / scale).c_str());
  // The leading 1 keeps the fraction's zeros.
  const fmt::format_int fraction(scale + units % scale);
  const std::string_view digits(fraction.data() + 1, fraction.size() - 1);
  const std::size_t last = digits.find_last_not_of('0');
  buffer_.push_back('.');
  append(last == std::string_view::npos ? "0" : digits.substr(0, last + 1));
}

}  // namespace flockwire::tools
