#include "base/schema/any_value_encoding.hpp"

#include "base/schema/language.hpp"
#include "base/schema/plain_values.hpp"

#include <fmt/core.h>

#include <limits>

namespace flockwire::schema {
namespace {

/// In the order of AnyValue's alternatives.
constexpr std::array<std::string_view, std::variant_size_v<AnyValue>> alternative_names{
    "a bool",     "an integer",   "an integer", "a float",       "a double", "a Vector3",    "a Vector4",
    "a Vector3d", "a Quaternion", "a UUID",     "an IP address", "a time",   "text or bytes"};

std::uint8_t* grow_by(Bytes& out, std::size_t size) {
  out.resize(out.size() + size);
  return out.data() + out.size() - size;
}

/// Appends a value that already has the variable's own C++ type.
template <Type Kind>
Result<> append_exact(const Variable& variable, const ValueOf<Kind>& value, Bytes& out) {
  if constexpr (Kind == Type::fixed) {
    if (value.size() != variable.size)
      return Error{fmt::format("{} needs exactly that many bytes, got {}", spell_type(variable), value.size())};
    out.insert(out.end(), value.begin(), value.end());
  } else if constexpr (Kind == Type::variable) {
    if (value.size() > variable.max_length()) {
      return Error{fmt::format("{} bytes are too long for {} (at most {})", value.size(), spell_type(variable),
                               variable.max_length())};
    }
    store_code(grow_by(out, variable.size), variable.size, value.size());
    out.insert(out.end(), value.begin(), value.end());
  } else {
    store_value<Kind>(variable, grow_by(out, variable.size), value);
  }
  return {};
}

template <Type Kind, class T = ValueOf<Kind>>
Result<> append_integer(const Variable& variable, std::integral auto value, Bytes& out) {
  const T low = Kind == Type::ranged ? static_cast<T>(variable.min) : std::numeric_limits<T>::min();
  const T high = Kind == Type::ranged ? static_cast<T>(variable.max) : std::numeric_limits<T>::max();
  if (std::cmp_less(value, low) || std::cmp_greater(value, high))
    return Error{fmt::format("{} does not fit {} ({} to {})", value, keyword(Kind), low, high)};
  return append_exact<Kind>(variable, static_cast<T>(value), out);
}

std::optional<double> as_double(const AnyValue& value) {
  if (const auto* number = std::get_if<double>(&value)) return *number;
  if (const auto* number = std::get_if<float>(&value)) return *number;
  if (const auto* number = std::get_if<std::int64_t>(&value)) return static_cast<double>(*number);
  if (const auto* number = std::get_if<std::uint64_t>(&value)) return static_cast<double>(*number);
  return std::nullopt;
}

/// Any integer suits an integer variable that can hold it, and any number a floating-point one.
template <Type Kind, class T = ValueOf<Kind>>
Result<> append_as(const Variable& variable, const AnyValue& value, Bytes& out) {
  if constexpr (IntegerValue<T>) {
    if (const auto* given = std::get_if<std::int64_t>(&value)) return append_integer<Kind>(variable, *given, out);
    if (const auto* given = std::get_if<std::uint64_t>(&value)) return append_integer<Kind>(variable, *given, out);
  } else if (const T* given = std::get_if<T>(&value)) {
    return append_exact<Kind>(variable, *given, out);
  }
  if constexpr (std::is_floating_point_v<T>) {
    if (const std::optional<double> number = as_double(value)) {
      if (Kind == Type::f32 && !fits_float(*number)) return Error{fmt::format("{} does not fit F32", *number)};
      return append_exact<Kind>(variable, static_cast<T>(*number), out);
    }
  }
  return Error{
      fmt::format("wrong type: expected {}, got {}", spell_type(variable), alternative_names.at(value.index()))};
}

constexpr auto appenders = table_by_type([](auto kind) { return &append_as<decltype(kind)::value>; });

}  // namespace

Result<> append_value(const Variable& variable, const AnyValue& value, Bytes& out) {
  return appenders.at(static_cast<std::size_t>(variable.type))(variable, value, out);
}

}  // namespace flockwire::schema
