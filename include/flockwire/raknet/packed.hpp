#pragma once

#include <flockwire/raknet/bitstream.hpp>

// Decides at compile time whether a struct can travel as its own bytes.

namespace flockwire::raknet {

/// Specialise this to vouch for a member type that cannot be looked into, such as a vector class with constructors.
template <class T>
inline constexpr bool trusted_as_packed = false;

namespace detail {

enum class PackedFault : std::uint8_t {
  none,
  not_trivially_copyable,
  /// Constructors, private, const or reference members, or a union, here or in a member.
  opaque,
  pointer,
  /// A bool, a long double or an enum with no fixed size: some bytes from the network would be no valid value.
  invalid_values,
  /// Gaps, which would leak memory to the network, or bit-fields.
  padding,
};

struct Survey {
  std::size_t size = 0;
  PackedFault fault = PackedFault::none;
};

template <class T>
concept Leaf = trusted_as_packed<T> || std::is_union_v<T> || !std::is_aggregate_v<T>;

template <class T>
constexpr PackedFault leaf_fault() {
  if (Number<T> || trusted_as_packed<T>) return PackedFault::none;
  if (std::is_arithmetic_v<T> || std::is_enum_v<T>) return PackedFault::invalid_values;
  return std::is_scalar_v<T> ? PackedFault::pointer : PackedFault::opaque;
}

/// Converts to anything but a struct or an array. In a braced list, brace elision therefore hands one Probe to each
/// innermost field, however deeply it is nested.
struct Probe {
  Survey* survey;

  template <Leaf T>
  constexpr operator T() const {  // NOLINT(google-explicit-constructor)
    survey->size += sizeof(T);
    if (survey->fault == PackedFault::none) survey->fault = leaf_fault<T>();
    return T{};
  }
};

#ifdef __GNUC__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-braces"
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
#pragma GCC diagnostic ignored "-Wconversion"
#endif

template <std::size_t>
using ProbeAt = Probe;

template <class T, std::size_t... I>
constexpr bool has_fields(std::index_sequence<I...> /*fields*/) {
  return requires {
    T{ProbeAt<I>{}...};
  };
}

template <class T, std::size_t... I>
constexpr Survey survey_fields(std::index_sequence<I...> /*fields*/) {
  Survey survey;
  [[maybe_unused]] const T probed{ProbeAt<I>{&survey}...};
  return survey;
}

#ifdef __GNUC__
#pragma GCC diagnostic pop
#endif

/// One field more than bytes is enough to show that there are bit-fields.
template <class T, std::size_t Least = 0, std::size_t Most = sizeof(T) + 1>
constexpr std::size_t count_fields() {
  constexpr std::size_t middle = (Least + Most + 1) / 2;
  if constexpr (Least == Most) {
    return Least;
  } else if constexpr (has_fields<T>(std::make_index_sequence<middle>{})) {
    return count_fields<T, middle, Most>();
  } else {
    return count_fields<T, Least, middle - 1>();
  }
}

/// The first reason why `T` is unsafe as a packed struct.
template <class T>
constexpr PackedFault packed_fault() {
  if constexpr (!std::is_trivially_copyable_v<T>) {
    return PackedFault::not_trivially_copyable;
  } else if constexpr (Leaf<T>) {
    return leaf_fault<T>();
  } else if constexpr (!std::is_default_constructible_v<T> || !std::is_copy_assignable_v<T>) {
    return PackedFault::opaque;
  } else {
    constexpr auto survey = survey_fields<T>(std::make_index_sequence<count_fields<T>()>{});
    if (survey.fault != PackedFault::none) return survey.fault;
    return survey.size == sizeof(T) || std::is_empty_v<T> ? PackedFault::none : PackedFault::padding;
  }
}

/// The bytes that `T` takes on the wire. An unsafe type stops the build here, with the reason.
template <class T>
constexpr std::size_t packed_size() {
  constexpr PackedFault fault = packed_fault<T>();
  static_assert(fault != PackedFault::not_trivially_copyable,
                "a packed struct must be trivially copyable: give it a describe() function instead");
  static_assert(fault != PackedFault::opaque,
                "a packed struct may hold only numbers, enums, arrays and such structs: see trusted_as_packed");
  static_assert(fault != PackedFault::pointer, "a pointer means nothing on another machine: send a NetworkId");
  static_assert(fault != PackedFault::invalid_values,
                "a packed struct cannot hold bool, long double or an enum of no fixed size: use std::uint8_t");
  static_assert(fault != PackedFault::padding,
                "a packed struct cannot have padding or bit-fields: reorder it or use #pragma pack(push, 1)");
  static_assert(sizeof(T) == 1 || std::endian::native == std::endian::little,
                "packed structs are little-endian: use a describe() function on this machine");
  return std::is_empty_v<T> ? 0 : sizeof(T);
}

}  // namespace detail
}  // namespace flockwire::raknet
