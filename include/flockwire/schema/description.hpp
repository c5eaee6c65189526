#pragma once

// What a template says about its messages. These are literal types: a Template holds them at run time, and generated
// code holds the same as constants.

#include <flockwire/wire/quantiser.hpp>

#include <cstdint>
#include <span>
#include <string_view>

namespace flockwire::schema {

enum class Frequency : std::uint8_t { high, medium, low, fixed };
enum class Trust : std::uint8_t { not_trusted, trusted };
enum class Encoding : std::uint8_t { unencoded, zerocoded };
/// In the order in which a message retires.
enum class Deprecation : std::uint8_t { none, udp_deprecated, udp_blacklisted, deprecated };
enum class BlockKind : std::uint8_t { single, multiple, variable };

enum class Type : std::uint8_t {
  u8,
  u16,
  u32,
  u64,
  s8,
  s16,
  s32,
  s64,
  f32,
  f64,
  vector3,
  vector4,
  vector3d,
  quaternion,
  uuid,
  boolean,
  ip_address,
  ip_port,
  fixed,
  variable,
  // The rest are flockwire's additions to the language.
  ranged,
  quantised,
  quantised_vector3,
  timestamp,
};

struct Variable {
  std::string_view name;
  Type type = Type::u8;
  /// Bytes in the plain encoding. For Type::variable, the width of the length that precedes the data.
  std::uint32_t size = 1;
  /// Bits that hold the code of a ranged value or of one quantised component.
  std::uint8_t bits = 0;
  /// Type::ranged, both inclusive. The code is the value less `min`.
  std::int64_t min = 0;
  std::int64_t max = 0;
  /// The quantised types: the step as written, and the mapping, whose step is no larger.
  double step = 0;
  wire::Quantiser quantiser{};

  constexpr std::uint64_t max_ranged_code() const {
    return static_cast<std::uint64_t>(max) - static_cast<std::uint64_t>(min);
  }
  /// The longest data of a Type::variable.
  constexpr std::uint64_t max_length() const { return (std::uint64_t{1} << (8 * (size < 4 ? size : 4))) - 1; }
};

/// The most entries that a Multiple or Variable block has.
inline constexpr std::size_t max_entries = 255;

struct Block {
  std::string_view name;
  BlockKind kind = BlockKind::single;
  /// Entries: 1 for Single, the number for Multiple, 0 for Variable.
  std::uint32_t count = 1;
  std::span<const Variable> variables{};

  /// Null if there is none of that name.
  const Variable* find(std::string_view variable_name) const;
};

/// Frequency and number as one value, unique in a template: the bytes that LLUDP sends, read as big-endian.
constexpr std::uint32_t wire_id(Frequency frequency, std::uint32_t number) {
  if (frequency == Frequency::medium) return 0xff00U | number;
  return frequency == Frequency::low ? 0xffff0000U | number : number;
}

struct Message {
  std::string_view name;
  Frequency frequency = Frequency::low;
  std::uint32_t number = 0;
  std::uint32_t wire_id = 0;
  /// Its place in Template::messages().
  std::uint32_t index = 0;
  Trust trust = Trust::not_trusted;
  Encoding encoding = Encoding::unencoded;
  Deprecation deprecation = Deprecation::none;
  std::span<const Block> blocks{};

  /// Null if there is none of that name.
  const Block* find(std::string_view block_name) const;
};

/// The template language's word for each.
std::string_view keyword(Frequency frequency);
std::string_view keyword(Trust trust);
std::string_view keyword(Encoding encoding);
std::string_view keyword(Deprecation deprecation);
std::string_view keyword(BlockKind kind);
std::string_view keyword(Type type);

}  // namespace flockwire::schema
