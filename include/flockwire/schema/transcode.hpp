#pragma once

// Changes a message that is known only at run time between the plain encoding, which Builder writes and Reader reads,
// and a transport's own. It drives the visitor that the transport uses for generated structs, so the two cannot differ.

#include <flockwire/core/result.hpp>
#include <flockwire/schema/plain.hpp>

#include <array>
#include <string>
#include <tuple>
#include <utility>

namespace flockwire::schema {
namespace detail {

/// The C++ type that carries each Type from one visitor to the other, in the order of that enum.
using CarriedTypes =
    std::tuple<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t, std::int8_t, std::int16_t, std::int32_t,
               std::int64_t, float, double, Vector3, Vector4, Vector3d, Quaternion, Uuid, bool, IpAddress,
               std::uint16_t, std::uint8_t, std::string, std::int64_t, double, Vector3d, Time>;

/// Every encoding writes the count of a Variable block, and each byte of a Fixed value, as it does a U8.
inline constexpr Variable single_byte{.name = "(byte)"};

template <Type Kind, class From, class To>
void copy_value(const Variable& variable, From& from, To& to) {
  if constexpr (Kind == Type::fixed) {
    for (std::size_t i = 0; i < variable.size; ++i) copy_value<Type::u8>(single_byte, from, to);
  } else {
    std::tuple_element_t<static_cast<std::size_t>(Kind), CarriedTypes> value{};
    from.field(Field<Kind>{variable}, value);
    to.field(Field<Kind>{variable}, std::as_const(value));
  }
}

template <class From, class To>
void copy_entry(const Block& block, From& from, To& to) {
  static constexpr auto copiers = []<std::size_t... Index>(std::index_sequence<Index...>) {
    return std::array{&copy_value<static_cast<Type>(Index), From, To>...};
  }
  (std::make_index_sequence<std::tuple_size_v<CarriedTypes>>{});
  for (const Variable& variable : block.variables) copiers[static_cast<std::size_t>(variable.type)](variable, from, to);
}

/// Gives the values of a plain body to a visitor that writes. Last blocks that it leaves out are given as defaults.
template <class Visitor>
Result<> visit_plain(const Message& message, ByteView body, Visitor& writer) {
  PlainReader reader(message, body);
  for (const Block& block : message.blocks) {
    const auto given = static_cast<std::uint8_t>(reader.begin(block));
    const bool counted = block.kind == BlockKind::variable;
    if (counted) writer.field(Field<Type::u8>{single_byte}, given);
    for (std::size_t entry = 0; entry < (counted ? given : block.count); ++entry) copy_entry(block, reader, writer);
  }
  const auto extent = reader.finish();
  if (!extent) return Error{to_string(extent.error()), ErrorCode::invalid_argument};
  if (extent->surplus_bytes == 0) return {};
  return Error{std::string(message.name) + ": the body goes on after its last block", ErrorCode::invalid_argument};
}

/// Appends values in the plain encoding, growing as it goes.
class PlainAppender {
 public:
  explicit PlainAppender(const Message& message) : message_(message) {}

  template <Type Kind, class T>
  void field(Field<Kind> field, const T& value) {
    std::size_t size = field.variable.size;
    if constexpr (Kind == Type::variable) size += value.size();
    body.resize(body.size() + size);
    PlainWriter(message_, ByteSpan(body).last(size)).field(field, value);
  }

  Bytes body;

 private:
  const Message& message_;
};

}  // namespace detail

/// The plain body of the values that a visitor reads. It stops early once `intact()` says that the reader has failed.
template <class Visitor, class Intact>
Bytes make_plain(const Message& message, Visitor& reader, const Intact& intact) {
  detail::PlainAppender writer(message);
  for (const Block& block : message.blocks) {
    auto count = static_cast<std::uint8_t>(block.count);
    if (block.kind == BlockKind::variable) {
      reader.field(Field<Type::u8>{detail::single_byte}, count);
      writer.body.push_back(count);
    }
    for (std::size_t entry = 0; entry < count && intact(); ++entry) detail::copy_entry(block, reader, writer);
  }
  return std::move(writer.body);
}

}  // namespace flockwire::schema
