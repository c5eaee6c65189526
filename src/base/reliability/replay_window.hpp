#pragma once

// Detects duplicates among sequence numbers.

#include "base/reliability/sequence.hpp"

#include <array>
#include <bit>
#include <cstddef>

namespace flockwire::reliability {

enum class Seen : std::uint8_t { fresh, duplicate, too_old };

/// Remembers which of the latest `Size` serials have arrived, in Size / 8 bytes.
template <std::size_t Size>
requires(Size >= 64 && std::has_single_bit(Size)) class ReplayWindow {
 public:
  static constexpr Serial size = Size;

  /// Serials before `first` are too old.
  explicit ReplayWindow(Serial first = 0) : oldest_(first), next_(first), first_missing_(first) {}

  Seen check(Serial serial) const {
    if (serial >= next_) return Seen::fresh;
    if (serial < oldest_) return Seen::too_old;
    return has(serial) ? Seen::duplicate : Seen::fresh;
  }

  /// Records a fresh serial, sliding the window if it is the newest. Returns what check() would have.
  Seen insert(Serial serial) {
    const Seen seen = check(serial);
    if (seen != Seen::fresh) return seen;
    if (serial >= next_) slide_to(serial);
    words_[word_of(serial)] |= bit_of(serial);
    while (first_missing_ < next_ && has(first_missing_)) ++first_missing_;
    return seen;
  }

  /// One past the newest serial seen.
  Serial next() const { return next_; }
  /// The oldest serial in the window that has not arrived. A receiver that must not forget a gap refuses serials from
  /// first_missing() + size on.
  Serial first_missing() const { return first_missing_; }

 private:
  static std::size_t word_of(Serial serial) { return static_cast<std::size_t>(serial & (size - 1)) / 64; }
  static std::uint64_t bit_of(Serial serial) { return std::uint64_t{1} << (serial & 63); }
  bool has(Serial serial) const { return (words_[word_of(serial)] & bit_of(serial)) != 0; }

  void slide_to(Serial newest) {
    if (newest - next_ >= size) {
      words_.fill(0);
    } else {
      for (Serial skipped = next_; skipped < newest;) {
        const bool whole_word = (skipped & 63) == 0 && newest - skipped >= 64;
        words_[word_of(skipped)] &= whole_word ? 0 : ~bit_of(skipped);
        skipped += whole_word ? 64 : 1;
      }
    }
    next_ = newest + 1;
    if (oldest_ < next_ - size) oldest_ = next_ - size;
    if (first_missing_ < oldest_) first_missing_ = oldest_;
  }

  std::array<std::uint64_t, Size / 64> words_{};
  Serial oldest_;
  Serial next_;
  Serial first_missing_;
};

}  // namespace flockwire::reliability
