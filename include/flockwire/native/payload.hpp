#pragma once

// The native encoding of a template's messages: each value takes only the bits that its type and range need.

#include <flockwire/core/result.hpp>
#include <flockwire/schema/builder.hpp>
#include <flockwire/schema/generated.hpp>
#include <flockwire/wire/bits.hpp>

#include <algorithm>
#include <optional>

namespace flockwire::native {

namespace detail {

/// Writes a const message or reads a mutable one, so the two directions cannot drift apart.
template <class Stream>
struct Packer {
  static constexpr bool writing = std::is_same_v<Stream, wire::BitWriter>;

  Stream stream;
  /// The server's clock minus ours.
  Duration clock_offset;
  /// Where a value first did not fit its type.
  const schema::Variable* bad_variable = nullptr;
  const schema::Block* bad_block = nullptr;

  template <class Entry>
  void single(const schema::Block& block, Entry& entry) {
    if (bad_variable == nullptr) bad_block = &block;
    std::remove_const_t<Entry>::visit(*this, entry);
  }
  template <class Entries>
  void multiple(const schema::Block& block, Entries& entries) {
    for (auto& entry : entries) single(block, entry);
  }
  template <class Entries>
  void variable(const schema::Block& block, Entries& entries) {
    const std::uint64_t count = code(entries.size(), 8, schema::max_entries, &entry_count);
    if (bad_variable == &entry_count && entries.size() > schema::max_entries) bad_block = &block;
    if constexpr (!writing) entries.resize_for_overwrite(static_cast<std::size_t>(count));
    multiple(block, entries);
  }

  template <schema::Type Kind, class T>
  void field(schema::Field<Kind> field, T& value) {
    using schema::Type;
    const schema::Variable& variable = field.variable;
    if constexpr (Kind == Type::ranged) {
      const auto least = static_cast<std::uint64_t>(variable.min);
      const std::uint64_t above = static_cast<std::uint64_t>(value) - least;
      assign(value, least + code(above, variable.bits, variable.max_ranged_code(), &variable));
    } else if constexpr (Kind == Type::quantised) {
      quantised(variable, value);
    } else if constexpr (Kind == Type::quantised_vector3) {
      for (auto* part : {&value.x, &value.y, &value.z}) quantised(variable, *part);
    } else if constexpr (Kind == Type::timestamp) {
      timestamp(value);
    } else if constexpr (Kind == Type::variable) {
      text(variable, value);
    } else if constexpr (Kind == Type::boolean) {
      assign(value, code(value ? 1 : 0, 1, 1, &variable));
    } else if constexpr (Kind == Type::fixed) {
      stream.bytes(value);
    } else if constexpr (Kind == Type::uuid || Kind == Type::ip_address) {
      stream.bytes(value.bytes);
    } else if constexpr (std::is_arithmetic_v<T>) {
      scalar(value);
    } else {
      for (auto* part : {&value.x, &value.y, &value.z}) scalar(*part);
      if constexpr (Kind == Type::vector4) scalar(value.w);
    }
  }

 private:
  static constexpr schema::Variable entry_count{.name = "(number of entries)"};

  template <class T, class Value>
  static void assign([[maybe_unused]] T& target, [[maybe_unused]] Value value) {
    if constexpr (!writing) target = static_cast<T>(value);
  }

  /// Writes `value` or reads one in its place.
  std::uint64_t code(std::uint64_t value, unsigned bits, std::uint64_t max, const schema::Variable* variable) {
    if constexpr (writing) {
      stream.bits(value, bits);
    } else {
      value = stream.bits(bits);
    }
    if (value <= max) return value;
    if (bad_variable == nullptr) bad_variable = variable;
    return 0;
  }

  template <class T>
  void scalar(T& value) {
    if constexpr (writing) {
      stream.be(value);
    } else {
      value = stream.template be<T>();
    }
  }

  template <class T>
  void quantised(const schema::Variable& variable, T& value) {
    const wire::Quantiser& steps = variable.quantiser;
    const std::uint64_t step = code(writing ? steps.encode(value) : 0, variable.bits, steps.max_code, &variable);
    assign(value, steps.decode(static_cast<std::uint32_t>(step)));
  }

  /// Microseconds on the server's clock, within 142 years of its origin.
  template <class T>
  void timestamp(T& value) {
    using Micros = std::chrono::microseconds;
    constexpr std::int64_t half = std::int64_t{1} << 52;
    const std::int64_t offset = std::chrono::floor<Micros>(clock_offset).count();
    const std::int64_t own = value.time_since_epoch().count() / 1000;
    const auto shared = static_cast<std::uint64_t>(std::clamp(own + offset, -half, half - 1) + half);
    const std::int64_t local = static_cast<std::int64_t>(code(shared, 53, ~std::uint64_t{0}, nullptr)) - half - offset;
    assign(value, Time{Micros{std::clamp(local, -half, half)}});
  }

  template <class T>
  void text(const schema::Variable& variable, T& value) {
    const std::uint64_t size = code(value.size(), 8 * std::min(variable.size, 4U), variable.max_length(), &variable);
    if constexpr (writing) {
      stream.bytes(bytes_of(value));
    } else {
      if (size > stream.remaining_bits() / 8) stream.fail();
      value.resize(stream.ok() ? static_cast<std::size_t>(size) : 0);
      stream.bytes({reinterpret_cast<std::uint8_t*>(value.data()), value.size()});
    }
  }
};

Error misfit_error(const schema::Message& message, const schema::Block& block, const schema::Variable& variable);

}  // namespace detail

/// A generated struct, or a message that is built at run time.
template <class M>
concept Packable = schema::GeneratedMessage<M> || std::same_as<M, schema::Builder>;

/// A message or an entity's custom state: one of the template's messages, packed, or plain bytes.
struct Payload {
  /// Null for plain bytes. It lives as long as the template.
  const schema::Message* type = nullptr;
  /// With a type, these are in the native encoding, which is not that of schema::Builder::build(): use write().
  Bytes bytes;
  /// Brings Timestamp fields to this side's clock.
  Duration clock_offset{};

  /// False if this is another message, or is damaged. It reuses the memory of `message`.
  template <schema::GeneratedMessage M>
  bool read(M& message) const {
    if (type == nullptr || type->name != M::description.name) return false;
    detail::Packer<wire::BitReader> unpacker{wire::BitReader(bytes), clock_offset};
    M::visit(unpacker, message);
    return unpacker.bad_variable == nullptr && unpacker.stream.ok() && unpacker.stream.remaining_bits() < 8;
  }

  template <schema::GeneratedMessage M>
  std::optional<M> as() const {
    M message{};
    if (!read(message)) return std::nullopt;
    return message;
  }

  /// Fails, naming the variable, if a value is outside its range or too long. Set `clock_offset` from
  /// Peer::clock_offset() first, as the typed send() and set_custom() do.
  template <schema::GeneratedMessage M>
  Result<> write(const M& message) {
    detail::Packer<wire::BitWriter> measurer{wire::BitWriter({}), clock_offset};
    M::visit(measurer, message);
    if (measurer.bad_variable != nullptr) {
      return detail::misfit_error(M::description, *measurer.bad_block, *measurer.bad_variable);
    }
    type = &M::description;
    bytes.resize((measurer.stream.size_bits() + 7) / 8);
    detail::Packer<wire::BitWriter> packer{wire::BitWriter(bytes), clock_offset};
    M::visit(packer, message);
    packer.stream.written();
    return {};
  }

  /// The same two for a template that is loaded at run time. The plain body is for a schema::Reader; there is none if
  /// the payload has no type or is damaged.
  Result<> write(const schema::Builder& message);
  std::optional<Bytes> plain_body() const;
};

}  // namespace flockwire::native
