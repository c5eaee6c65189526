#include <flockwire/schema/reader.hpp>

#include "base/schema/plain_values.hpp"

#include <stdexcept>

namespace flockwire::schema {
namespace {

template <Type Kind, class T, class Widened = T>
AnyValue load_any(const Variable& variable, ByteView bytes) {
  return AnyValue{std::in_place_type<Widened>, load_value<Kind, T>(variable, bytes.data())};
}

AnyValue interpret(const Variable& variable, ByteView bytes) {
  switch (variable.type) {
    case Type::u8:
      return load_any<Type::u8, std::uint8_t, std::uint64_t>(variable, bytes);
    case Type::u16:
      return load_any<Type::u16, std::uint16_t, std::uint64_t>(variable, bytes);
    case Type::u32:
      return load_any<Type::u32, std::uint32_t, std::uint64_t>(variable, bytes);
    case Type::u64:
      return load_any<Type::u64, std::uint64_t>(variable, bytes);
    case Type::s8:
      return load_any<Type::s8, std::int8_t, std::int64_t>(variable, bytes);
    case Type::s16:
      return load_any<Type::s16, std::int16_t, std::int64_t>(variable, bytes);
    case Type::s32:
      return load_any<Type::s32, std::int32_t, std::int64_t>(variable, bytes);
    case Type::s64:
      return load_any<Type::s64, std::int64_t>(variable, bytes);
    case Type::f32:
      return load_any<Type::f32, float>(variable, bytes);
    case Type::f64:
      return load_any<Type::f64, double>(variable, bytes);
    case Type::vector3:
      return load_any<Type::vector3, Vector3>(variable, bytes);
    case Type::vector4:
      return load_any<Type::vector4, Vector4>(variable, bytes);
    case Type::vector3d:
      return load_any<Type::vector3d, Vector3d>(variable, bytes);
    case Type::quaternion:
      return load_any<Type::quaternion, Quaternion>(variable, bytes);
    case Type::uuid:
      return load_any<Type::uuid, Uuid>(variable, bytes);
    case Type::boolean:
      return load_any<Type::boolean, bool>(variable, bytes);
    case Type::ip_address:
      return load_any<Type::ip_address, IpAddress>(variable, bytes);
    case Type::ip_port:
      return load_any<Type::ip_port, std::uint16_t, std::uint64_t>(variable, bytes);
    case Type::ranged:
      return load_any<Type::ranged, std::int64_t>(variable, bytes);
    case Type::quantised:
      return load_any<Type::quantised, double>(variable, bytes);
    case Type::quantised_vector3:
      return load_any<Type::quantised_vector3, Vector3d>(variable, bytes);
    case Type::timestamp:
      return load_any<Type::timestamp, Time>(variable, bytes);
    case Type::fixed:
    case Type::variable:
      break;
  }
  return bytes;
}

}  // namespace

Result<Extent, Fault> Reader::read(const Message& message, ByteView body) {
  blocks_.clear();
  values_.clear();
  detail::PlainReader reader(message, body);
  for (const Block& block : message.blocks) {
    const std::size_t entries = reader.begin(block);
    blocks_.push_back({&block, entries, values_.size()});
    for (std::size_t entry = 0; entry < entries && !reader.stopped(); ++entry) {
      for (const Variable& variable : block.variables) values_.push_back(reader.skip(variable));
    }
  }
  Result<Extent, Fault> extent = reader.finish();
  if (!extent) blocks_.clear();
  return extent;
}

std::size_t Reader::position_of(std::string_view block) const {
  const auto named = [block](const BlockPlace& place) { return place.block->name == block; };
  return static_cast<std::size_t>(std::find_if(blocks_.begin(), blocks_.end(), named) - blocks_.begin());
}

std::size_t Reader::count(std::string_view block) const {
  return count(position_of(block));
}

std::optional<AnyValue> Reader::find(std::string_view block, std::string_view variable, std::size_t entry) const {
  const std::size_t position = position_of(block);
  if (entry >= count(position)) return std::nullopt;
  const Block& described = *blocks_[position].block;
  const Variable* found = described.find(variable);
  if (found == nullptr) return std::nullopt;
  return value(position, static_cast<std::size_t>(found - described.variables.data()), entry);
}

AnyValue Reader::value(std::size_t block, std::size_t variable, std::size_t entry) const {
  if (entry >= count(block) || variable >= blocks_[block].block->variables.size())
    throw std::out_of_range("schema::Reader::value: the message has no such value");
  const BlockPlace& place = blocks_[block];
  const std::span<const Variable> variables = place.block->variables;
  return interpret(variables[variable], values_[place.first_value + entry * variables.size() + variable]);
}

}  // namespace flockwire::schema
