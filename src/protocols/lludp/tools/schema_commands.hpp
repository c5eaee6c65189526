#pragma once

// What `flockwire schema` does. Results go to standard output. A bad file or line is reported on standard error, the
// others are still handled, and the command then fails.

#include <flockwire/core/result.hpp>

#include <vector>

namespace flockwire::tools {

Result<> check_templates(const std::vector<std::string>& paths, bool print_canonical);
/// Fails if they are incompatible.
Result<> diff_templates(const std::string& candidate_path, const std::string& base_path);
Result<> decode_hex_lines(const std::string& template_path, const std::string& input_path, bool as_text);
Result<> encode_to_hex_lines(const std::string& template_path, const std::string& input_path);

}  // namespace flockwire::tools
