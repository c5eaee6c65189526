#include <flockwire/schema/reader.hpp>

#include "base/schema/plain_values.hpp"

#include <algorithm>
#include <stdexcept>

namespace flockwire::schema {
namespace {

template <Type Kind>
AnyValue load_any(const Variable& variable, ByteView bytes) {
  using T = ValueOf<Kind>;
  if constexpr (std::is_same_v<T, ByteView>) {
    return bytes;
  } else {
    using WideInteger = std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>;
    using Held = std::conditional_t<IntegerValue<T>, WideInteger, T>;
    return AnyValue{std::in_place_type<Held>, load_value<Kind, T>(variable, bytes.data())};
  }
}

constexpr auto loaders = table_by_type([](auto kind) { return &load_any<decltype(kind)::value>; });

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
  const ByteView bytes = values_[place.first_value + entry * variables.size() + variable];
  return loaders[static_cast<std::size_t>(variables[variable].type)](variables[variable], bytes);
}

}  // namespace flockwire::schema
