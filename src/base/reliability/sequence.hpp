#pragma once

// Sequence numbers that wrap on the wire.

#include <cstdint>

namespace flockwire::reliability {

/// A counter that never wraps. Protocols count in these, and wrap only on the wire.
using Serial = std::int64_t;

/// Arithmetic on the low `Bits` bits of a Serial.
template <unsigned Bits>
requires(Bits >= 2 && Bits <= 32) struct Sequence {
  static constexpr Serial period = Serial{1} << Bits;

  static constexpr std::uint32_t wrap(Serial serial) { return static_cast<std::uint32_t>(serial & (period - 1)); }

  /// How far `a` is ahead of `b` by the shorter way round; negative if it is behind.
  static constexpr Serial distance(Serial a, Serial b) { return wrap(a - b + period / 2) - period / 2; }

  /// The serial nearest to `near` that has these low bits. It can be negative while `near` is small.
  static constexpr Serial unwrap(std::uint32_t wire, Serial near) { return near + distance(wire, near); }
};

}  // namespace flockwire::reliability
