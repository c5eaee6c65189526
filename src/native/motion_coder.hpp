#pragma once

#include "native/history.hpp"

#include <flockwire/wire/bits.hpp>

namespace flockwire::native {

/// The versions that a motion is predicted from. The receiver has acknowledged them, so both ends hold them.
struct Baselines {
  const Version* newer = nullptr;
  /// Gives the trend. Only with `newer`.
  const Version* older = nullptr;
};

/// Codes the motions of one snapshot frame, each as its difference from a prediction.
class MotionCoder {
 public:
  void write(wire::BitWriter& stream, const Version& version, const Baselines& known);
  /// Fails the reader if a value is beyond Motion's bounds.
  Motion read(wire::BitReader& in, Tick tick, const Baselines& known);

 private:
  std::int64_t expected_stamp(Tick tick, const Baselines& known) const;

  /// A simulation stamps all its entities alike, so the last record's stamp is the first guess.
  std::int64_t previous_stamp_us_ = 0;
};

}  // namespace flockwire::native
