#pragma once

#include <flockwire/core/result.hpp>

#include <cstddef>
#include <filesystem>
#include <string>

namespace flockwire {

/// A file that a person wrote, passed through normalise_text. `-` is standard input. Larger files are refused.
Result<std::string> read_text_file(const std::filesystem::path& path, std::size_t max_bytes);

/// What errno says, in words.
std::string last_system_error();

}  // namespace flockwire
