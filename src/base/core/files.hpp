#pragma once

// Reads files that users name, with errors that say what went wrong.

#include <flockwire/core/result.hpp>

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>

namespace flockwire {

/// A file that a person wrote, passed through normalise_text. `-` is standard input. Larger files are refused.
Result<std::string> read_text_file(const std::filesystem::path& path, std::size_t max_bytes);

/// A path from which the same bytes can be read again and again. For `-` or a pipe that is a temporary copy, which is
/// removed with the last pointer to it.
Result<std::shared_ptr<const std::string>> make_rereadable(const std::string& path);

/// What errno says, in words.
std::string last_system_error();

}  // namespace flockwire
