#pragma once

#include "tools/scanner.hpp"

#include <ostream>

namespace flockwire::tools {

enum class DecodeFormat : std::uint8_t { text, jsonl };

/// The `decode` command: prints one line for each message of a capture. It stops early if `out` fails.
void decode(Scanner& scanner, DecodeFormat format, std::ostream& out);

}  // namespace flockwire::tools
