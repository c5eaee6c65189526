#pragma once

// Codes a motion as its difference from a prediction that both ends can make. docs/native-wire.md has the arithmetic.
//
//     1 if the stamp is the previous motion's, or else 0 and its residual | rate | attitude | velocity | position
//
// Each of the last four is a scale and three residuals.

#include "protocols/native/history.hpp"

#include <flockwire/wire/bits.hpp>

namespace flockwire::native {

/// The versions that a motion is predicted from. The receiver has acknowledged them, so both ends hold them.
struct Baselines {
  const Version* newer = nullptr;
  /// Gives the trend. Only with `newer`.
  const Version* older = nullptr;
};

/// A motion, coded against its baselines. It does not depend on where in which frame it goes.
struct CodedMotion {
  CodedMotion() = default;
  CodedMotion(const Version& version, const Baselines& known);

  std::int64_t stamp_us = 0;
  /// Nothing without a baseline.
  std::optional<std::int64_t> expected_stamp_us;
  std::uint16_t size_bits = 0;
  /// Whole words. The bounds of Motion and of the predictor keep the worst case under 540 bits.
  std::array<std::uint8_t, 72> residuals{};
};

/// Codes the motions of one snapshot frame, each as its difference from a prediction.
class MotionCoder {
 public:
  void write(wire::BitWriter& out, const CodedMotion& motion);
  /// Fails the reader if a value is beyond Motion's bounds.
  Motion read(wire::BitReader& in, Round round, const Baselines& known);

 private:
  /// A simulation stamps all its entities alike, so the last record's stamp is the first guess.
  std::int64_t previous_stamp_us_ = 0;
};

}  // namespace flockwire::native
