#pragma once

#include <flockwire/schema/any_value.hpp>
#include <flockwire/schema/reader.hpp>

#include <algorithm>
#include <vector>

namespace flockwire::test {

/// A visitor that lists a generated message's values as the run-time reader would give them.
struct ValueCollector {
  template <class Entry>
  void single(const schema::Block& /*block*/, const Entry& entry) {
    Entry::visit(*this, entry);
  }
  template <class Entries>
  void multiple(const schema::Block& /*block*/, const Entries& entries) {
    for (const auto& entry : entries) Entries::value_type::visit(*this, entry);
  }
  template <class Entries>
  void variable(const schema::Block& block, const Entries& entries) {
    multiple(block, entries);
  }

  template <schema::Type Kind, class T>
  [[gnu::noinline]] void field(schema::Field<Kind> /*field*/, const T& value) {
    if constexpr (Kind == schema::Type::variable) {
      values.emplace_back(bytes_of(value));
    } else if constexpr (Kind == schema::Type::fixed) {
      values.emplace_back(ByteView(value));
    } else if constexpr (std::is_integral_v<T> && Kind != schema::Type::boolean) {
      values.emplace_back(std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>{value});
    } else {
      values.emplace_back(value);
    }
  }

  std::vector<schema::AnyValue> values;
};

inline std::vector<schema::AnyValue> all_values(const schema::Message& message, const schema::Reader& reader) {
  std::vector<schema::AnyValue> values;
  for (std::size_t block = 0; block < message.blocks.size(); ++block) {
    for (std::size_t entry = 0; entry < reader.count(block); ++entry) {
      for (std::size_t i = 0; i < message.blocks[block].variables.size(); ++i)
        values.push_back(reader.value(block, i, entry));
    }
  }
  return values;
}

/// Bit for bit, so that NaN equals itself.
inline bool same_value(const schema::AnyValue& a, const schema::AnyValue& b) {
  const auto bits = []<class T>(const T& value) {
    if constexpr (std::is_same_v<T, ByteView>) {
      return text_of(value);
    } else {
      return std::string_view(reinterpret_cast<const char*>(&value), sizeof value);
    }
  };
  return a.index() == b.index() && std::visit(bits, a) == std::visit(bits, b);
}

inline bool same_values(const std::vector<schema::AnyValue>& a, const std::vector<schema::AnyValue>& b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), same_value);
}

}  // namespace flockwire::test
