#pragma once

#include <flockwire/core/result.hpp>
#include <flockwire/schema/description.hpp>

#include <deque>
#include <vector>

namespace flockwire::schema {

inline constexpr std::size_t max_name_length = 128;
/// Blocks in a message, and variables in a block.
inline constexpr std::size_t max_parts = 255;
inline constexpr std::uint32_t max_fixed_size = 65535;

/// Messages in file order, with the storage that their spans point into. Names are views of the parsed text.
struct Parsed {
  std::vector<Message> messages;
  std::deque<std::vector<Block>> blocks;
  std::deque<std::vector<Variable>> variables;
};

/// Stops at the first error, whose text starts `LINE:COLUMN:`.
Result<> parse_messages(std::string_view text, Parsed& parsed);

}  // namespace flockwire::schema
