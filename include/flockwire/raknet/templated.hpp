#pragma once

#include <flockwire/raknet/message.hpp>

// Sends the structs that `flockwire schema generate` makes, as bitstreams. Nothing here needs the schema library.

namespace flockwire::raknet {
namespace detail {

/// The visitor for generated structs. Ranged and quantised fields take only the bits they need.
template <class Stream>
class TemplateFields {
 public:
  explicit TemplateFields(Stream& stream) : stream_(stream) {}

  template <class Entry>
  void single(const auto& /*block*/, Entry& entry) {
    Entry::visit(*this, entry);
  }
  void multiple(const auto& block, auto& entries) {
    for (auto& entry : entries) single(block, entry);
  }
  void variable(const auto& block, auto& entries) {
    std::size_t count = entries.size();
    stream_.range(count, 0, 255);
    if constexpr (Stream::reading) entries.resize(count);
    multiple(block, entries);
  }

  template <class Field, class T>
  void field(Field field, T& value) {
    using Type = std::remove_cv_t<decltype(Field::type)>;
    using Value = std::remove_cv_t<T>;
    if constexpr (Field::type == Type::ranged) {
      stream_.range(value, static_cast<Value>(field.variable.min), static_cast<Value>(field.variable.max));
    } else if constexpr (Field::type == Type::quantised) {
      quantised(field.variable.quantiser, value);
    } else if constexpr (Field::type == Type::quantised_vector3) {
      for (auto* axis : {&value.x, &value.y, &value.z}) quantised(field.variable.quantiser, *axis);
    } else if constexpr (Field::type == Type::variable) {
      text(field.variable.max_length(), value);
    } else if constexpr (Field::type == Type::vector4) {
      stream_(value.x, value.y, value.z, value.w);
    } else if constexpr (Field::type == Type::vector3 || Field::type == Type::vector3d ||
                         Field::type == Type::quaternion) {
      stream_(value.x, value.y, value.z);
    } else if constexpr (Field::type == Type::uuid || Field::type == Type::ip_address) {
      stream_(value.bytes);
    } else {
      stream_(value);
    }
  }

 private:
  void quantised(const auto& quantiser, auto& value) {
    std::uint32_t code = Stream::reading ? 0 : quantiser.encode(value);
    stream_.range(code, 0, quantiser.max_code);
    if constexpr (Stream::reading) value = quantiser.decode(code);
  }

  void text(std::uint64_t max_length, auto& value) {
    std::uint64_t length = value.size();
    stream_.range(length, 0, max_length);
    if constexpr (Stream::reading) {
      if (length > stream_.remaining_bits() / 8) return stream_.fail();
      value.resize(length);
      stream_.bytes({reinterpret_cast<std::uint8_t*>(value.data()), value.size()});
    } else {
      stream_.bytes(bytes_of(value));
    }
  }

  Stream& stream_;
};

}  // namespace detail

/// A generated struct under a RakNet type id: `using Chat = Templated<user_id(2), game::Chat>;`.
/// One with Timestamp fields must be sent as Timed.
template <UserId Id, class Generated>
struct Templated : Generated {
  static constexpr UserId id = Id;

  template <class Stream, class Self>
  static void describe(Stream& stream, Self& message) {
    std::conditional_t<std::is_const_v<Self>, const Generated, Generated>& generated = message;
    detail::TemplateFields<Stream> fields(stream);
    Generated::visit(fields, generated);
  }
};

}  // namespace flockwire::raknet
