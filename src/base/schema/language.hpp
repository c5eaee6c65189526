#pragma once

// The words of the template language, and how descriptions are spelled in it.

#include <flockwire/schema/description.hpp>

#include <array>
#include <cmath>
#include <string>
#include <utility>

namespace flockwire::schema {

// Each list is in the order of its enum.
inline constexpr std::array<std::string_view, 4> frequency_words{"High", "Medium", "Low", "Fixed"};
inline constexpr std::array<std::string_view, 2> trust_words{"NotTrusted", "Trusted"};
inline constexpr std::array<std::string_view, 2> encoding_words{"Unencoded", "Zerocoded"};
inline constexpr std::array<std::string_view, 4> deprecation_words{"NotDeprecated", "UDPDeprecated", "UDPBlackListed",
                                                                   "Deprecated"};
inline constexpr std::array<std::string_view, 3> block_words{"Single", "Multiple", "Variable"};

struct TypeFacts {
  std::string_view word;
  /// Zero where the template decides.
  std::uint32_t size = 0;
  /// In generated code: the name in `enum Type`, and the member's type unless the template decides.
  std::string_view enumerator;
  std::string_view cpp_type;
};

inline constexpr std::array<TypeFacts, 24> type_facts{{
    {"U8", 1, "u8", "std::uint8_t"},
    {"U16", 2, "u16", "std::uint16_t"},
    {"U32", 4, "u32", "std::uint32_t"},
    {"U64", 8, "u64", "std::uint64_t"},
    {"S8", 1, "s8", "std::int8_t"},
    {"S16", 2, "s16", "std::int16_t"},
    {"S32", 4, "s32", "std::int32_t"},
    {"S64", 8, "s64", "std::int64_t"},
    {"F32", 4, "f32", "float"},
    {"F64", 8, "f64", "double"},
    {"LLVector3", 12, "vector3", "schema::Vector3"},
    {"LLVector4", 16, "vector4", "schema::Vector4"},
    {"LLVector3d", 24, "vector3d", "schema::Vector3d"},
    {"LLQuaternion", 12, "quaternion", "schema::Quaternion"},
    {"LLUUID", 16, "uuid", "schema::Uuid"},
    {"BOOL", 1, "boolean", "bool"},
    {"IPADDR", 4, "ip_address", "schema::IpAddress"},
    {"IPPORT", 2, "ip_port", "std::uint16_t"},
    {"Fixed", 0, "fixed", ""},
    {"Variable", 0, "variable", "std::string"},
    {"Ranged", 0, "ranged", ""},
    {"Quantised", 0, "quantised", "double"},
    {"QuantisedVector3", 0, "quantised_vector3", "schema::Vector3d"},
    {"Timestamp", 8, "timestamp", "::flockwire::Time"},
}};

constexpr const TypeFacts& facts_of(Type type) {
  return type_facts.at(static_cast<std::size_t>(type));
}

/// The numbers that a frequency has room for.
struct NumberRange {
  std::uint32_t first = 0;
  std::uint32_t last = 0;
};

constexpr NumberRange numbers_of(Frequency frequency) {
  if (frequency == Frequency::fixed) return {0xffffff00, 0xffffffff};
  return {1, frequency == Frequency::low ? 0xfeffU : 0xfeU};
}

/// The reverse of wire_id().
constexpr std::pair<Frequency, std::uint32_t> split_wire_id(std::uint32_t id) {
  if (id >= numbers_of(Frequency::fixed).first) return {Frequency::fixed, id};
  for (const Frequency frequency : {Frequency::low, Frequency::medium}) {
    if (id >= wire_id(frequency, 0)) return {frequency, id - wire_id(frequency, 0)};
  }
  return {Frequency::high, id};
}

constexpr bool needs_64_bits(const Variable& ranged) {
  return !std::in_range<std::int32_t>(ranged.min) || !std::in_range<std::int32_t>(ranged.max);
}

/// False for a finite value that would round to infinity.
inline bool fits_float(double value) {
  return !std::isfinite(value) || std::abs(value) < 0x1.ffffffp127;
}

bool is_identifier(std::string_view word);

/// `Low 3`, `Multiple 4`, `Ranged 0 100`.
std::string spell_number(Frequency frequency, std::uint32_t number);
std::string spell_kind(const Block& block);
std::string spell_type(const Variable& variable);

}  // namespace flockwire::schema
