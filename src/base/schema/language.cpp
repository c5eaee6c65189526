#include "base/schema/language.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace flockwire::schema {
namespace {

template <class Described>
const Described* find_named(std::span<const Described> all, std::string_view name) {
  const auto found = std::find_if(all.begin(), all.end(), [name](const Described& one) { return one.name == name; });
  return found == all.end() ? nullptr : &*found;
}

}  // namespace

const Variable* Block::find(std::string_view variable_name) const {
  return find_named(variables, variable_name);
}

const Block* Message::find(std::string_view block_name) const {
  return find_named(blocks, block_name);
}

std::string_view keyword(Frequency frequency) {
  return frequency_words.at(static_cast<std::size_t>(frequency));
}

std::string_view keyword(Trust trust) {
  return trust_words.at(static_cast<std::size_t>(trust));
}

std::string_view keyword(Encoding encoding) {
  return encoding_words.at(static_cast<std::size_t>(encoding));
}

std::string_view keyword(Deprecation deprecation) {
  return deprecation_words.at(static_cast<std::size_t>(deprecation));
}

std::string_view keyword(BlockKind kind) {
  return block_words.at(static_cast<std::size_t>(kind));
}

std::string_view keyword(Type type) {
  return facts_of(type).word;
}

bool is_identifier(std::string_view word) {
  const auto is_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; };
  return !word.empty() && is_letter(word[0]) &&
         std::all_of(word.begin(), word.end(), [&](char c) { return is_letter(c) || (c >= '0' && c <= '9'); });
}

std::string spell_number(Frequency frequency, std::uint32_t number) {
  return frequency == Frequency::fixed ? fmt::format("Fixed 0x{:X}", number)
                                       : fmt::format("{} {}", keyword(frequency), number);
}

std::string spell_kind(const Block& block) {
  return block.kind == BlockKind::multiple ? fmt::format("Multiple {}", block.count) : std::string(keyword(block.kind));
}

std::string spell_type(const Variable& variable) {
  const std::string_view word = keyword(variable.type);
  switch (variable.type) {
    case Type::fixed:
    case Type::variable:
      return fmt::format("{} {}", word, variable.size);
    case Type::ranged:
      return fmt::format("{} {} {}", word, variable.min, variable.max);
    case Type::quantised:
    case Type::quantised_vector3:
      return fmt::format("{} {} {} {}", word, variable.quantiser.min, variable.quantiser.max, variable.step);
    default:
      return std::string(word);
  }
}

}  // namespace flockwire::schema
