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

class ValueAppender {
 public:
  ValueAppender(const Variable& variable, const AnyValue& value, Bytes& out)
      : variable_(variable), value_(value), out_(out) {}

  Result<> append() {
    switch (variable_.type) {
      case Type::u8:
      case Type::u16:
      case Type::u32:
      case Type::u64:
      case Type::ip_port:
        return integer(0, all_ones());
      case Type::s8:
      case Type::s16:
      case Type::s32:
      case Type::s64:
        return integer(-1 - static_cast<std::int64_t>(all_ones() / 2), all_ones() / 2);
      case Type::ranged:
        return integer(variable_.min, variable_.max);
      case Type::f32:
        return std::holds_alternative<float>(value_) ? exactly<Type::f32, float>() : number<Type::f32, float>();
      case Type::f64:
        return number<Type::f64, double>();
      case Type::quantised:
        return number<Type::quantised, double>();
      case Type::vector3:
        return exactly<Type::vector3, Vector3>();
      case Type::vector4:
        return exactly<Type::vector4, Vector4>();
      case Type::vector3d:
        return exactly<Type::vector3d, Vector3d>();
      case Type::quantised_vector3:
        return exactly<Type::quantised_vector3, Vector3d>();
      case Type::quaternion:
        return exactly<Type::quaternion, Quaternion>();
      case Type::uuid:
        return exactly<Type::uuid, Uuid>();
      case Type::boolean:
        return exactly<Type::boolean, bool>();
      case Type::ip_address:
        return exactly<Type::ip_address, IpAddress>();
      case Type::timestamp:
        return exactly<Type::timestamp, Time>();
      case Type::fixed:
      case Type::variable:
        break;
    }
    return bytes();
  }

 private:
  std::uint64_t all_ones() const { return std::numeric_limits<std::uint64_t>::max() >> (64 - 8 * variable_.size); }

  std::uint8_t* room() {
    out_.resize(out_.size() + variable_.size);
    return out_.data() + out_.size() - variable_.size;
  }

  Error wrong_type() const {
    return {
        fmt::format("wrong type: expected {}, got {}", spell_type(variable_), alternative_names.at(value_.index()))};
  }

  template <Type Kind, class T>
  Result<> exactly() {
    const T* value = std::get_if<T>(&value_);
    if (value == nullptr) return wrong_type();
    store_value<Kind>(variable_, room(), *value);
    return {};
  }

  template <class High>
  Result<> integer(std::int64_t low, High high) {
    const auto store = [&](auto value) -> Result<> {
      if (std::cmp_less(value, low) || std::cmp_greater(value, high))
        return Error{fmt::format("{} does not fit {} ({} to {})", value, keyword(variable_.type), low, high)};
      if (variable_.type == Type::ip_port) {
        store_value<Type::ip_port>(variable_, room(), static_cast<std::uint16_t>(value));
      } else {
        // Outside Ranged `min` is zero, which leaves the two's complement.
        store_value<Type::ranged>(variable_, room(), value);
      }
      return {};
    };
    if (const auto* value = std::get_if<std::int64_t>(&value_)) return store(*value);
    if (const auto* value = std::get_if<std::uint64_t>(&value_)) return store(*value);
    return wrong_type();
  }

  std::optional<double> as_double() const {
    if (const auto* value = std::get_if<double>(&value_)) return *value;
    if (const auto* value = std::get_if<float>(&value_)) return *value;
    if (const auto* value = std::get_if<std::int64_t>(&value_)) return static_cast<double>(*value);
    if (const auto* value = std::get_if<std::uint64_t>(&value_)) return static_cast<double>(*value);
    return std::nullopt;
  }

  template <Type Kind, class T>
  Result<> number() {
    const std::optional<double> value = as_double();
    if (!value) return wrong_type();
    if (Kind == Type::f32 && !fits_float(*value)) return Error{fmt::format("{} does not fit F32", *value)};
    store_value<Kind>(variable_, room(), static_cast<T>(*value));
    return {};
  }

  Result<> bytes() {
    const auto* data = std::get_if<ByteView>(&value_);
    if (data == nullptr) return wrong_type();
    if (variable_.type == Type::fixed) {
      if (data->size() != variable_.size)
        return Error{fmt::format("{} needs exactly that many bytes, got {}", spell_type(variable_), data->size())};
    } else if (data->size() > variable_.max_length()) {
      return Error{fmt::format("{} bytes are too long for {} (at most {})", data->size(), spell_type(variable_),
                               variable_.max_length())};
    } else {
      store_code(room(), variable_.size, data->size());
    }
    out_.insert(out_.end(), data->begin(), data->end());
    return {};
  }

  const Variable& variable_;
  const AnyValue& value_;
  Bytes& out_;
};

}  // namespace

Result<> append_value(const Variable& variable, const AnyValue& value, Bytes& out) {
  return ValueAppender(variable, value, out).append();
}

}  // namespace flockwire::schema
