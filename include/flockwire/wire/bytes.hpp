#pragma once

// Reads and writes numbers and text at byte boundaries, in either byte order.

#include <flockwire/core/bytes.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <type_traits>
#include <utility>

namespace flockwire::wire {

/// An integer, float or enum. Not bool: most byte values are no valid bool.
template <class T>
concept Scalar = (std::is_arithmetic_v<T> || std::is_enum_v<T>)&&!std::is_same_v<T, bool>;

namespace detail {

template <std::size_t Size>
using Unsigned = std::conditional_t<
    Size == 1, std::uint8_t,
    std::conditional_t<Size == 2, std::uint16_t, std::conditional_t<Size == 4, std::uint32_t, std::uint64_t>>>;

template <std::endian Order, class U>
constexpr U in_order(U value) {
  if constexpr (Order == std::endian::native || sizeof(U) == 1) {
    return value;
  } else {
    // Compilers turn this into one byte-swap instruction.
    return [value]<std::size_t... I>(std::index_sequence<I...>) {
      return static_cast<U>(
          ((static_cast<std::uint64_t>(value >> (8 * I) & 0xffU) << (8 * (sizeof(U) - 1 - I))) | ...));
    }
    (std::make_index_sequence<sizeof(U)>{});
  }
}

}  // namespace detail

/// Unchecked access, for callers that have checked the length once.
template <Scalar T, std::endian Order>
T load(const std::uint8_t* from) {
  detail::Unsigned<sizeof(T)> raw;
  std::memcpy(&raw, from, sizeof raw);
  return std::bit_cast<T>(detail::in_order<Order>(raw));
}

template <Scalar T, std::endian Order>
void store(std::uint8_t* to, T value) {
  const auto raw = detail::in_order<Order>(std::bit_cast<detail::Unsigned<sizeof(T)>>(value));
  std::memcpy(to, &raw, sizeof raw);
}

/// Reads from borrowed bytes. A read past the end gives zero or nothing and fails the reader for good, so a decoder
/// may read a whole record and check ok() once.
class ByteReader {
 public:
  explicit ByteReader(ByteView bytes) : bytes_(bytes) {}

  std::uint8_t u8() { return be<std::uint8_t>(); }
  template <Scalar T>
  T be() {
    return read<T, std::endian::big>();
  }
  template <Scalar T>
  T le() {
    return read<T, std::endian::little>();
  }

  ByteView bytes(std::size_t count) { return take(count) ? bytes_.subspan(offset_ - count, count) : ByteView{}; }
  void skip(std::size_t count) { take(count); }

  /// A zero-padded text field. Text that fills the field has no terminator.
  std::string_view padded_text(std::size_t width) {
    const std::string_view field = text_of(bytes(width));
    return field.substr(0, field.find('\0'));
  }

  /// What is left, without consuming it.
  ByteView rest() const { return bytes_.subspan(offset_); }
  std::size_t offset() const { return offset_; }
  std::size_t remaining() const { return bytes_.size() - offset_; }
  bool ok() const { return ok_; }
  void fail() {
    ok_ = false;
    offset_ = bytes_.size();
  }

 private:
  bool take(std::size_t count) {
    if (count > remaining()) {
      fail();
      return false;
    }
    offset_ += count;
    return true;
  }

  template <Scalar T, std::endian Order>
  T read() {
    return take(sizeof(T)) ? load<T, Order>(bytes_.data() + offset_ - sizeof(T)) : T{};
  }

  ByteView bytes_;
  std::size_t offset_ = 0;
  bool ok_ = true;
};

/// Writes into a borrowed buffer. A write that does not fit writes nothing and fails the writer for good.
class ByteWriter {
 public:
  explicit ByteWriter(ByteSpan buffer) : buffer_(buffer) {}

  void u8(std::uint8_t value) { be(value); }
  template <Scalar T>
  void be(T value) {
    write<T, std::endian::big>(value);
  }
  template <Scalar T>
  void le(T value) {
    write<T, std::endian::little>(value);
  }

  void bytes(ByteView source) {
    if (const ByteSpan room = reserve(source.size()); !room.empty())
      std::copy(source.begin(), source.end(), room.begin());
  }
  void zeros(std::size_t count) {
    const ByteSpan room = reserve(count);
    std::fill(room.begin(), room.end(), std::uint8_t{0});
  }

  /// A zero-padded text field; longer text is cut at `width`.
  void padded_text(std::string_view text, std::size_t width) {
    text = text.substr(0, width);
    bytes(bytes_of(text));
    zeros(width - text.size());
  }

  /// Room for the caller to fill, now or later; empty if it does not fit.
  ByteSpan reserve(std::size_t count) {
    if (count > remaining()) {
      ok_ = false;
      buffer_ = buffer_.first(size_);
      return {};
    }
    size_ += count;
    return buffer_.subspan(size_ - count, count);
  }

  ByteSpan written() const { return buffer_.first(size_); }
  std::size_t size() const { return size_; }
  std::size_t remaining() const { return buffer_.size() - size_; }
  bool ok() const { return ok_; }

 private:
  template <Scalar T, std::endian Order>
  void write(T value) {
    if (const ByteSpan room = reserve(sizeof(T)); !room.empty()) store<T, Order>(room.data(), value);
  }

  ByteSpan buffer_;
  std::size_t size_ = 0;
  bool ok_ = true;
};

}  // namespace flockwire::wire
