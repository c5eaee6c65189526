#pragma once

// What generated code is built on. A generated struct knows no encoding: its visit() hands each part to a visitor,
// and each protocol brings the visitors that read and write it.
//
//   Message::visit(visitor, message) calls, for each block in order, one of
//     visitor.single(const Block&, Entry&)
//     visitor.multiple(const Block&, std::array<Entry, N>&)
//     visitor.variable(const Block&, List<Entry>&)
//   Entry::visit(visitor, entry) calls, for each variable in order,
//     visitor.field(Field<Type::...>, value&)
//
// Constness follows the object. Given several objects, visit() passes the same part of each, side by side.

#include <flockwire/core/time.hpp>
#include <flockwire/schema/list.hpp>
#include <flockwire/schema/template.hpp>
#include <flockwire/schema/values.hpp>

#include <concepts>
#include <type_traits>

namespace flockwire::schema {

/// A variable's description, with its type available for overloading.
template <Type Kind>
struct Field {
  static constexpr Type type = Kind;
  const Variable& variable;
};

/// A message struct made by `flockwire schema generate`.
template <class T>
concept GeneratedMessage = std::same_as<decltype(T::description), const Message&>;

namespace detail {

/// Parses the canonical text in a generated header, which is in pieces because compilers limit a literal's length.
Template parse_generated(std::span<const std::string_view> pieces);

}  // namespace detail
}  // namespace flockwire::schema
