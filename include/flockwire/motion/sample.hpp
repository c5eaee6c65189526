#pragma once

// What goes into a Tracker or Follower, and what comes out.

#include <flockwire/core/time.hpp>
#include <flockwire/geo/kinematics.hpp>

#include <cstdint>
#include <optional>

namespace flockwire::motion {

/// One report of a thing's motion, as its sender made it.
struct Sample {
  /// The sender's clock, whose origin is arbitrary.
  Duration stamp{};
  Kinematics state;
  /// Clear these where the protocol has no such field; the tracker then works it out from earlier samples.
  bool has_velocity = true;
  bool has_body_rate = true;
  /// In world axes. Only for senders that really report it.
  std::optional<Vec3> acceleration_mps2;
};

enum class Basis : std::uint8_t {
  /// No sample yet.
  none,
  interpolated,
  predicted,
  /// Coasting has ended, and the thing is held where it came to rest.
  stale,
};

struct Shown {
  Kinematics state;
  Vec3 acceleration_mps2{0};
  Basis basis = Basis::none;
};

}  // namespace flockwire::motion
