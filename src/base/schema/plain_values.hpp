#pragma once

// One value in the plain encoding. Callers have checked that `Variable::size` bytes are there.

#include <flockwire/schema/generated.hpp>
#include <flockwire/wire/bytes.hpp>

#include <algorithm>
#include <tuple>

namespace flockwire::schema {

/// The C++ type that load_value() and store_value() use for each Type, in the order of that enum.
using ValueTypes = std::tuple<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t, std::int8_t, std::int16_t,
                              std::int32_t, std::int64_t, float, double, Vector3, Vector4, Vector3d, Quaternion, Uuid,
                              bool, IpAddress, std::uint16_t, ByteView, ByteView, std::int64_t, double, Vector3d, Time>;

template <Type Kind>
using ValueOf = std::tuple_element_t<static_cast<std::size_t>(Kind), ValueTypes>;

template <class T>
concept IntegerValue = std::is_integral_v<T> && !std::is_same_v<T, bool>;

/// An array of `make(std::integral_constant<Type, ...>)` for every Type. It leads from a Type that is known only at run
/// time to the function compiled for it.
template <class Make>
constexpr auto table_by_type(Make make) {
  return [make]<std::size_t... Index>(std::index_sequence<Index...>) {
    return std::array{make(std::integral_constant<Type, static_cast<Type>(Index)>{})...};
  }
  (std::make_index_sequence<std::tuple_size_v<ValueTypes>>{});
}

/// A little-endian number of 1 to 8 bytes.
inline std::uint64_t load_code(const std::uint8_t* from, std::size_t size) {
  std::uint64_t code = 0;
  for (std::size_t i = 0; i < size; ++i) code |= std::uint64_t{from[i]} << (8 * i);
  return code;
}

inline void store_code(std::uint8_t* to, std::size_t size, std::uint64_t code) {
  for (std::size_t i = 0; i < size; ++i) to[i] = static_cast<std::uint8_t>(code >> (8 * i));
}

constexpr bool has_code(Type type) {
  return type == Type::ranged || type == Type::quantised || type == Type::quantised_vector3;
}

/// Whole bytes have room for codes beyond a range's last.
inline bool codes_are_in_range(const Variable& variable, const std::uint8_t* from) {
  if (variable.type == Type::ranged) return load_code(from, variable.size) <= variable.max_ranged_code();
  const std::size_t width = (variable.bits + 7U) / 8;
  for (std::size_t offset = 0; offset < variable.size; offset += width) {
    if (load_code(from + offset, width) > variable.quantiser.max_code) return false;
  }
  return true;
}

template <Type Kind, class T>
T load_value(const Variable& variable, const std::uint8_t* from) {
  constexpr auto little = std::endian::little;
  if constexpr (Kind == Type::ranged) {
    return static_cast<T>(static_cast<std::uint64_t>(variable.min) + load_code(from, variable.size));
  } else if constexpr (Kind == Type::quantised) {
    return variable.quantiser.decode(static_cast<std::uint32_t>(load_code(from, (variable.bits + 7U) / 8)));
  } else if constexpr (Kind == Type::quantised_vector3) {
    const auto part = [&](std::size_t i) {
      return load_value<Type::quantised, double>(variable, from + i * (variable.size / 3));
    };
    return {part(0), part(1), part(2)};
  } else if constexpr (Kind == Type::timestamp) {
    return Time{Duration{wire::load<std::int64_t, little>(from)}};
  } else if constexpr (Kind == Type::boolean) {
    return *from != 0;
  } else if constexpr (wire::Scalar<T>) {
    return wire::load<T, (Kind == Type::ip_port ? std::endian::big : little)>(from);
  } else if constexpr (Kind == Type::uuid || Kind == Type::ip_address) {
    T value;
    std::memcpy(value.bytes.data(), from, value.bytes.size());
    return value;
  } else {
    using Part = decltype(T::x);
    const auto part = [from](std::size_t i) { return wire::load<Part, little>(from + i * sizeof(Part)); };
    T value{part(0), part(1), part(2)};
    if constexpr (Kind == Type::vector4) value.w = part(3);
    return value;
  }
}

template <Type Kind, class T>
void store_value(const Variable& variable, std::uint8_t* to, const T& value) {
  constexpr auto little = std::endian::little;
  if constexpr (Kind == Type::ranged) {
    store_code(to, variable.size, static_cast<std::uint64_t>(value) - static_cast<std::uint64_t>(variable.min));
  } else if constexpr (Kind == Type::quantised) {
    store_code(to, (variable.bits + 7U) / 8, variable.quantiser.encode(value));
  } else if constexpr (Kind == Type::quantised_vector3) {
    for (const double part : {value.x, value.y, value.z}) {
      store_value<Type::quantised>(variable, to, part);
      to += variable.size / 3;
    }
  } else if constexpr (Kind == Type::timestamp) {
    wire::store<std::int64_t, little>(to, value.time_since_epoch().count());
  } else if constexpr (Kind == Type::boolean) {
    *to = value ? 1 : 0;
  } else if constexpr (wire::Scalar<T>) {
    wire::store<T, (Kind == Type::ip_port ? std::endian::big : little)>(to, value);
  } else if constexpr (Kind == Type::uuid || Kind == Type::ip_address) {
    std::memcpy(to, value.bytes.data(), value.bytes.size());
  } else {
    using Part = decltype(T::x);
    wire::store<Part, little>(to, value.x);
    wire::store<Part, little>(to + sizeof(Part), value.y);
    wire::store<Part, little>(to + 2 * sizeof(Part), value.z);
    if constexpr (Kind == Type::vector4) wire::store<Part, little>(to + 3 * sizeof(Part), value.w);
  }
}

/// Zero, or the end of the variable's range that is nearest to it.
template <Type Kind, class T>
T default_value(const Variable& variable) {
  if constexpr (Kind == Type::ranged) {
    return static_cast<T>(std::clamp<std::int64_t>(0, variable.min, variable.max));
  } else if constexpr (Kind == Type::quantised) {
    return std::clamp(0.0, variable.quantiser.min, variable.quantiser.max);
  } else if constexpr (Kind == Type::quantised_vector3) {
    const double part = default_value<Type::quantised, double>(variable);
    return {part, part, part};
  } else {
    return T{};
  }
}

}  // namespace flockwire::schema
