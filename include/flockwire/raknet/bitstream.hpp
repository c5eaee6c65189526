#pragma once

#include <flockwire/core/address.hpp>
#include <flockwire/core/time.hpp>
#include <flockwire/wire/bits.hpp>

#include <concepts>
#include <optional>
#include <string>

// RakNet's BitStream. The writer and the reader have the same calls, so one function describes a type to both:
//
//   static void describe(auto& stream, auto& shot) {
//     stream(shot.target, shot.critical);
//     stream.range(shot.damage, 0, 100);
//   }

namespace flockwire::raknet {

/// Borrowed bytes that may end inside the last one.
struct BitView {
  BitView() = default;
  BitView(ByteView whole) : bytes(whole), size_bits(whole.size() * 8) {}  // NOLINT(google-explicit-constructor)
  BitView(const Bytes& whole) : BitView(ByteView(whole)) {}               // NOLINT(google-explicit-constructor)
  BitView(ByteView from, std::size_t bits)
      : bytes(from.first(std::min(from.size(), (bits + 7) / 8))), size_bits(std::min(bits, from.size() * 8)) {}

  ByteView bytes;
  std::size_t size_bits = 0;
};

/// A number, or an enum that can hold every value of its size.
template <class T>
concept Number = wire::Scalar<T> && !std::is_same_v<T, long double> &&
                 (!std::is_enum_v<T> || requires { T{std::underlying_type_t<T>{2}}; });

template <class T>
concept Integer = Number<T> && std::is_integral_v<T>;

template <class T>
concept Real = std::same_as<T, float> || std::same_as<T, double>;

class BitStreamWriter;

template <class T>
concept Described = requires(BitStreamWriter& stream, const T& value) {
  T::describe(stream, value);
};

/// Whether a value may lie outside its range, at the cost of one bit.
enum class Outside : bool { refused, allowed };
/// Which end of the last byte holds the odd bits.
enum class OddBits : bool { low, high };

/// Writes into a borrowed buffer. A write that does not fit, or a value that its form cannot hold, fails it for good.
class BitStreamWriter {
 public:
  static constexpr bool reading = false;

  /// A Time travels as its distance from the message's `timestamp`, so that it is shifted too. Without one it fails.
  explicit BitStreamWriter(ByteSpan buffer, std::optional<Time> timestamp = {}) : out_(buffer), timestamp_(timestamp) {}

  /// The plain form of bools, numbers, ids, strings, wide strings, endpoints, times, arrays and described types.
  template <class... T>
  void operator()(const T&... values) {
    (plain(values), ...);
  }

  /// A 16-bit count, then each item.
  template <class T>
  void list(const std::vector<T>& items, std::uint16_t max_count) {
    if (items.size() > max_count) return fail();
    plain(static_cast<std::uint16_t>(items.size()));
    for (const T& item : items) plain(item);
  }

  /// RakNet drops the low zero bytes, so small numbers grow: prefer range().
  template <Integer T>
  void compressed(T value) {
    compressed_integer(static_cast<std::make_unsigned_t<T>>(value), sizeof(T));
  }
  void compressed(std::same_as<bool> auto value) { plain(value); }
  /// From -1 to 1, clamped.
  void compressed(float value);
  void compressed(double value);
  /// With RakNet's Huffman code for English.
  void compressed(std::string_view text);

  /// One bit if `value` equals `last`.
  template <class T>
  void delta(const T& value, const T& last) {
    if (changed(value, last)) plain(value);
  }
  template <class T>
  void compressed_delta(const T& value, const T& last) {
    if (changed(value, last)) compressed(value);
  }

  /// As many bits as `max - min` needs.
  template <Integer T>
  void range(T value, std::type_identity_t<T> min, std::type_identity_t<T> max, Outside outside = Outside::refused) {
    using U = std::make_unsigned_t<T>;
    const bool inside = value >= min && value <= max;
    if (outside == Outside::allowed) plain(!inside);
    if (!inside) return outside == Outside::allowed ? plain(value) : fail();
    ranged(static_cast<U>(static_cast<U>(value) - static_cast<U>(min)),
           static_cast<U>(static_cast<U>(max) - static_cast<U>(min)));
  }

  /// Aligned and little-endian.
  void u24(std::uint32_t value);
  /// Fixed point in 16 bits, clamped; not an IEEE half.
  void float16(float value, float min, float max);
  template <Real T>
  void norm_vector(T x, T y, T z);
  /// Each axis is good to 1/32767 of the length.
  template <Real T>
  void vector(T x, T y, T z);
  template <Real T>
  void norm_quat(T w, T x, T y, T z);
  /// Row by row.
  template <Real T>
  void orth_matrix(const std::array<T, 9>& matrix);

  void bits(ByteView source, std::size_t count, OddBits odd = OddBits::low);
  void bytes(ByteView source) { out_.bytes(source); }
  void aligned_bytes(ByteView source);
  /// RakNet's "aligned bytes, safe": the length comes first.
  void sized_bytes(ByteView source);
  void align() { out_.align(); }
  void pad_to_bytes(std::size_t size);

  /// Empty after a failure.
  BitView written() const { return {out_.written(), out_.size_bits()}; }
  /// Counts what did not fit too.
  std::size_t size_bits() const { return out_.size_bits(); }
  bool ok() const { return out_.ok(); }
  void fail() { out_.fail(); }

 private:
  void plain(std::same_as<bool> auto value) { out_.bit(value); }
  void plain(Number auto value) { out_.be(value); }
  void plain(std::string_view text);
  void plain(std::u16string_view text);
  void plain(const Endpoint& endpoint);
  void plain(Time time);
  template <Described T>
  void plain(const T& value) {
    T::describe(*this, value);
  }
  template <class T, std::size_t N>
  void plain(const std::array<T, N>& items) {
    for (const T& item : items) plain(item);
  }

  template <class T>
  bool changed(const T& value, const T& last) {
    if constexpr (std::is_same_v<T, bool>) return true;
    plain(value != last);
    return value != last;
  }
  void compressed_integer(std::uint64_t value, unsigned size);
  void ranged(std::uint64_t offset, std::uint64_t span);

  wire::BitWriter out_;
  std::optional<Time> timestamp_;
};

/// Reads from borrowed bytes. A read past the end, or of a value outside its range, fails it for good: read a whole
/// message, then check ok() before using any of it. Nothing is allocated for data that is not there.
class BitStreamReader {
 public:
  static constexpr bool reading = true;

  explicit BitStreamReader(BitView data, std::optional<Time> timestamp = {})
      : in_(data.bytes, data.size_bits), timestamp_(timestamp) {}

  template <class... T>
  void operator()(T&... values) {
    (plain(values), ...);
  }

  template <class T>
  void list(std::vector<T>& items, std::uint16_t max_count) {
    items.clear();
    const auto count = in_.be<std::uint16_t>();
    if (count > max_count) fail();
    while (items.size() < count && ok()) {
      T item{};
      plain(item);
      items.push_back(std::move(item));
    }
  }

  template <Integer T>
  void compressed(T& value) {
    value = static_cast<T>(compressed_integer(sizeof(T)));
  }
  void compressed(bool& value) { plain(value); }
  void compressed(float& value);
  void compressed(double& value);
  void compressed(std::string& text);

  template <class T>
  void delta(T& value, const T& last) {
    if (changed(value, last)) plain(value);
  }
  template <class T>
  void compressed_delta(T& value, const T& last) {
    if (changed(value, last)) compressed(value);
  }

  template <Integer T>
  void range(T& value, std::type_identity_t<T> min, std::type_identity_t<T> max, Outside outside = Outside::refused) {
    using U = std::make_unsigned_t<T>;
    if (outside == Outside::allowed && in_.bit()) return plain(value);
    if (min > max) fail();
    value = static_cast<T>(static_cast<U>(min) + ranged(static_cast<U>(static_cast<U>(max) - static_cast<U>(min))));
  }

  void u24(std::uint32_t& value);
  void float16(float& value, float min, float max);
  template <Real T>
  void norm_vector(T& x, T& y, T& z);
  template <Real T>
  void vector(T& x, T& y, T& z);
  template <Real T>
  void norm_quat(T& w, T& x, T& y, T& z);
  template <Real T>
  void orth_matrix(std::array<T, 9>& matrix);

  void bits(ByteSpan into, std::size_t count, OddBits odd = OddBits::low);
  void bytes(ByteSpan into) { in_.bytes(into); }
  void aligned_bytes(ByteSpan into);
  void sized_bytes(Bytes& into);
  void align() { in_.align(); }
  void pad_to_bytes(std::size_t size);

  std::size_t offset_bits() const { return in_.offset_bits(); }
  std::size_t remaining_bits() const { return in_.remaining_bits(); }
  bool ok() const { return in_.ok(); }
  void fail() { in_.fail(); }

 private:
  void plain(bool& value) { value = in_.bit(); }
  template <Number T>
  void plain(T& value) {
    value = in_.be<T>();
  }
  void plain(std::string& text);
  void plain(std::u16string& text);
  void plain(Endpoint& endpoint);
  void plain(Time& time);
  template <Described T>
  void plain(T& value) {
    T::describe(*this, value);
  }
  template <class T, std::size_t N>
  void plain(std::array<T, N>& items) {
    for (T& item : items) plain(item);
  }

  template <class T>
  bool changed(T& value, const T& last) {
    if (std::is_same_v<T, bool> || in_.bit()) return true;
    value = last;
    return false;
  }
  std::uint64_t compressed_integer(unsigned size);
  std::uint64_t ranged(std::uint64_t span);

  wire::BitReader in_;
  std::optional<Time> timestamp_;
};

}  // namespace flockwire::raknet
