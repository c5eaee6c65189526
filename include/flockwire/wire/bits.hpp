#pragma once

#include <flockwire/wire/bytes.hpp>

// Bits fill each byte from the most significant down.
//
// Both classes touch memory in whole 64-bit words and advance even when they have failed. In a fixed layout every
// position is then a constant, and the compiler reduces a message to a few shifts and one check for each word.

namespace flockwire::wire {

/// Reads from borrowed bytes. A read past the end gives zero and fails the reader for good, so a decoder may read a
/// whole record and check ok() once.
class BitReader {
 public:
  explicit BitReader(ByteView bytes) : bytes_(bytes), size_(bytes.size() * 8) {}
  /// For a stream that ends inside its last byte.
  BitReader(ByteView bytes, std::size_t size_bits) : bytes_(bytes), size_(std::min(size_bits, bytes.size() * 8)) {}

  /// `count` is 0 to 64.
  std::uint64_t bits(unsigned count) {
    const std::uint64_t value = peek(count);
    offset_ += count;
    return ok() ? value : 0;
  }
  bool bit() { return bits(1) != 0; }
  template <Scalar T>
  T be() {
    return std::bit_cast<T>(static_cast<detail::Unsigned<sizeof(T)>>(bits(8 * sizeof(T))));
  }

  /// The next bits, neither consumed nor checked: past the last byte they are zero.
  std::uint64_t peek(unsigned count) const {
    if (count == 0) return 0;
    const auto used = static_cast<unsigned>(offset_ % 64);
    std::uint64_t window = word(offset_ / 64) << used;
    if (used + count > 64 && used != 0) window |= word(offset_ / 64 + 1) >> (64 - used);
    return window >> (64 - count);
  }

  /// Fills `into` from any bit position.
  void bytes(ByteSpan into) {
    const std::size_t in_words = into.size() / 8 * 8;
    for (std::size_t at = 0; at < in_words; at += 8) store<std::uint64_t, std::endian::big>(&into[at], bits(64));
    for (std::uint8_t& byte : into.subspan(in_words)) byte = be<std::uint8_t>();
  }

  /// Aligns, then borrows `count` bytes; empty if there are fewer.
  ByteView aligned_bytes(std::size_t count) {
    align();
    if (count > remaining_bits() / 8) fail();
    if (!ok()) return {};
    offset_ += count * 8;
    return bytes_.subspan(offset_ / 8 - count, count);
  }

  void skip(std::size_t count) { offset_ += std::min(count, remaining_bits() + 1); }
  void align() { offset_ += (8 - offset_ % 8) % 8; }

  std::size_t offset_bits() const { return offset_; }
  std::size_t remaining_bits() const { return ok() ? size_ - offset_ : 0; }
  bool ok() const { return offset_ <= size_; }
  void fail() {
    size_ = 0;
    offset_ = std::max<std::size_t>(offset_, 1);
  }

 private:
  std::uint64_t word(std::size_t index) const {
    if (index < bytes_.size() / 8) [[likely]] {
      return load<std::uint64_t, std::endian::big>(bytes_.data() + index * 8);
    }
    return last_word(bytes_, index * 8);
  }

  static std::uint64_t last_word(ByteView bytes, std::size_t start) {
    std::uint64_t value = 0;
    for (std::size_t i = start; i < bytes.size(); ++i) value |= std::uint64_t{bytes[i]} << (56 - 8 * (i - start));
    return value;
  }

  ByteView bytes_;
  std::size_t size_;
  std::size_t offset_ = 0;
};

/// Writes into a borrowed buffer, which holds the whole stream only after written(). A write that does not fit fails
/// the writer for good. A copy of the writer is a checkpoint: assign it back to undo later writes, failed ones too.
class BitWriter {
 public:
  explicit BitWriter(ByteSpan buffer) : buffer_(buffer) {}

  /// The low `count` bits of `value`; `count` is 0 to 64.
  void bits(std::uint64_t value, unsigned count) {
    if (count == 0) return;
    const auto used = static_cast<unsigned>(size_ % 64);
    const std::uint64_t at_top = value << (64 - count);
    pending_ |= at_top >> used;
    if (used + count >= 64) {
      store_pending();
      pending_ = used == 0 ? 0 : at_top << (64 - used);
    }
    size_ += count;
  }
  void bit(bool value) { bits(value ? 1 : 0, 1); }
  template <Scalar T>
  void be(T value) {
    bits(std::bit_cast<detail::Unsigned<sizeof(T)>>(value), 8 * sizeof(T));
  }

  /// At any bit position.
  void bytes(ByteView source) {
    const std::size_t in_words = source.size() / 8 * 8;
    for (std::size_t at = 0; at < in_words; at += 8) bits(load<std::uint64_t, std::endian::big>(&source[at]), 64);
    for (const std::uint8_t byte : source.subspan(in_words)) be(byte);
  }

  /// Zeros up to the next byte.
  void align() { bits(0, static_cast<unsigned>((8 - size_ % 8) % 8)); }

  /// The stream so far, padded with zeros to a whole byte; empty after a failure. Writing may go on afterwards.
  /// Up to eight bytes of the buffer beyond the stream are zeroed.
  ByteSpan written() const {
    store_pending();
    return buffer_.first(ok() ? (size_ + 7) / 8 : 0);
  }

  /// Counts what did not fit too, so a writer with an empty buffer measures.
  std::size_t size_bits() const { return size_; }
  std::size_t remaining_bits() const { return ok() ? buffer_.size() * 8 - size_ : 0; }
  bool ok() const { return !failed_ && size_ <= buffer_.size() * 8; }
  void fail() { failed_ = true; }

 private:
  void store_pending() const {
    const std::size_t index = size_ / 64;
    if (index < buffer_.size() / 8) [[likely]] {
      store<std::uint64_t, std::endian::big>(buffer_.data() + index * 8, pending_);
    } else {
      store_last_word(buffer_, index * 8, pending_);
    }
  }

  static void store_last_word(ByteSpan buffer, std::size_t start, std::uint64_t value) {
    for (std::size_t i = start; i < buffer.size(); ++i, value <<= 8) buffer[i] = static_cast<std::uint8_t>(value >> 56);
  }

  ByteSpan buffer_;
  std::size_t size_ = 0;
  std::uint64_t pending_ = 0;
  bool failed_ = false;
};

}  // namespace flockwire::wire
