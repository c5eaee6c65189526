// What the files of the state folder have in common: a heading that names the version, and then one entry on each line.
#pragma once

#include <flockwire/core/result.hpp>

#include <filesystem>
#include <functional>
#include <string_view>

namespace flockwire::server {

using TextParser = std::function<Result<>(std::string_view)>;

/// Gives `take` each line after the heading, but for blank ones and comments. Errors start with the line's number.
Result<> parse_state_file(std::string_view text, std::string_view heading, const TextParser& take);
/// A missing file is no error, and is not parsed.
Result<> load_state_file(const std::filesystem::path& file, std::size_t max_bytes, const TextParser& parse);

/// Removes the first word from `line`.
std::string_view take_word(std::string_view& line);

}  // namespace flockwire::server
