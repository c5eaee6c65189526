#include "server/state_file.hpp"

#include "base/core/files.hpp"
#include "base/core/text.hpp"

#include <fmt/core.h>

#include <utility>

namespace flockwire::server {
namespace {

bool is_heading(std::string_view line, std::string_view heading) {
  std::string words;
  while (!line.empty()) words += fmt::format("{}{}", words.empty() ? "" : " ", take_word(line));
  return equal_ignoring_case(words, heading);
}

}  // namespace

std::string_view take_word(std::string_view& line) {
  const std::string_view word = line.substr(0, line.find_first_of(" \t"));
  line = trim(line.substr(word.size()));
  return word;
}

Result<> parse_state_file(std::string_view text, std::string_view heading, const TextParser& take) {
  bool headed = false;
  std::size_t number = 0;
  const std::string plain = with_plain_spaces(text);
  for (const std::string_view raw : split(plain, '\n')) {
    const std::string_view line = trim(raw);
    ++number;
    if (line.empty() || line.starts_with('#')) continue;
    if (!std::exchange(headed, true)) {
      if (is_heading(line, heading)) continue;
      return Error{fmt::format("{}: this version reads only files that start with '{}'", number, heading)};
    }
    if (const Result<> taken = take(line); !taken) return Error{fmt::format("{}: {}", number, taken.error().message)};
  }
  return {};
}

Result<> load_state_file(const std::filesystem::path& file, std::size_t max_bytes, const TextParser& parse) {
  std::error_code unreachable;
  if (!std::filesystem::exists(file, unreachable)) return {};
  const auto text = read_text_file(file, max_bytes);
  if (!text) return text.error();
  if (const auto parsed = parse(*text); !parsed) return Error{file.string() + ":" + parsed.error().message};
  return {};
}

}  // namespace flockwire::server
