#pragma once

// The variable-length numbers of the wire.

#include <flockwire/wire/bits.hpp>
#include <flockwire/wire/bytes.hpp>

#include <algorithm>
#include <bit>
#include <string_view>

namespace flockwire::native {

/// 0, -1, 1, -2 become 0, 1, 2, 3.
constexpr std::uint64_t zigzag(std::int64_t value) {
  return static_cast<std::uint64_t>(value) << 1 ^ static_cast<std::uint64_t>(value >> 63);
}

constexpr std::int64_t unzigzag(std::uint64_t code) {
  return static_cast<std::int64_t>(code >> 1) ^ -static_cast<std::int64_t>(code & 1);
}

constexpr unsigned width_of(std::uint64_t value) {
  return 64 - static_cast<unsigned>(std::countl_zero(value));
}

/// Seven bits a byte, lowest first.
inline void put_varint(wire::ByteWriter& out, std::uint64_t value) {
  for (; value >= 0x80; value >>= 7) out.u8(static_cast<std::uint8_t>(value | 0x80));
  out.u8(static_cast<std::uint8_t>(value));
}

/// Fails the reader if the value is above `max`.
inline std::uint64_t get_varint(wire::ByteReader& in, std::uint64_t max = ~std::uint64_t{0}) {
  std::uint64_t value = 0;
  for (unsigned shift = 0; shift < 64; shift += 7) {
    const std::uint8_t byte = in.u8();
    value |= std::uint64_t{byte & 0x7fU} << shift;
    if (value > max) break;
    if (byte < 0x80) return value;
  }
  in.fail();
  return 0;
}

/// It leaves room to add many such numbers without overflow.
inline constexpr std::int64_t max_signed = std::int64_t{1} << 54;

/// Zigzag, as a varint.
inline void put_signed(wire::ByteWriter& out, std::int64_t value) {
  put_varint(out, zigzag(value));
}

inline std::int64_t get_signed(wire::ByteReader& in) {
  return unzigzag(get_varint(in, zigzag(max_signed)));
}

inline void put_text(wire::ByteWriter& out, std::string_view text) {
  put_varint(out, text.size());
  out.bytes(bytes_of(text));
}

inline std::string_view get_text(wire::ByteReader& in, std::size_t max_bytes) {
  return text_of(in.bytes(static_cast<std::size_t>(get_varint(in, max_bytes))));
}

template <std::size_t Size>
std::array<std::uint8_t, Size> get_array(wire::ByteReader& in) {
  std::array<std::uint8_t, Size> array{};
  const ByteView bytes = in.bytes(Size);
  std::copy(bytes.begin(), bytes.end(), array.begin());
  return array;
}

/// What `write(ByteWriter&)` writes, which must be at most `max_bytes`.
template <class Write>
Bytes make_bytes(std::size_t max_bytes, const Write& write) {
  Bytes bytes(max_bytes);
  wire::ByteWriter out(bytes);
  write(out);
  bytes.resize(out.size());
  return bytes;
}

/// `value >> k` zeros, a one, then the low `k` bits. There must be under 32 zeros, and `k` at most 32.
inline void put_rice(wire::BitWriter& out, std::uint64_t value, unsigned k) {
  const std::uint64_t one = std::uint64_t{1} << k;
  out.bits(one | (value & (one - 1)), static_cast<unsigned>(value >> k) + 1 + k);
}

inline std::uint64_t get_rice(wire::BitReader& in, unsigned k) {
  const std::uint64_t window = in.peek(64);
  if (window >> 32 == 0) {
    in.fail();
    return 0;
  }
  const unsigned zeros = 64 - width_of(window);
  const unsigned length = zeros + 1 + k;
  in.skip(length);
  return std::uint64_t{zeros} << k | (window >> (64 - length) & ((std::uint64_t{1} << k) - 1));
}

/// Any number: its width as a Rice code, then the bits below its top one. Zero takes `k` + 1 bits.
inline void put_sized(wire::BitWriter& out, std::uint64_t value, unsigned k) {
  const unsigned width = width_of(value);
  put_rice(out, width, k);
  if (width > 1) out.bits(value, width - 1);
}

inline std::uint64_t get_sized(wire::BitReader& in, unsigned k) {
  const std::uint64_t width = get_rice(in, k);
  if (width > 64) in.fail();
  if (width == 0 || !in.ok()) return 0;
  return std::uint64_t{1} << (width - 1) | in.bits(static_cast<unsigned>(width - 1));
}

}  // namespace flockwire::native
