#pragma once

#include <flockwire/motion/sample.hpp>

namespace flockwire::motion::detail {

/// A cubic that starts at zero.
struct Cubic {
  Vec3 linear{0};
  Vec3 square{0};
  Vec3 cube{0};

  Vec3 value(double t) const { return (linear + (square + cube * t) * t) * t; }
  Vec3 rate(double t) const { return linear + (2.0 * square + cube * (3 * t)) * t; }
  Vec3 acceleration(double t) const { return 2.0 * square + cube * (6 * t); }
};

/// The path from one sample until the next.
struct Segment {
  Duration from{};
  Duration until{};
  Vec3 position_m{0};
  Quat attitude{1, 0, 0, 0};
  Cubic path;
  Cubic turn;

  bool covers(Duration stamp) const { return stamp >= from && stamp < until; }
  Shown at(Duration stamp) const;
};

}  // namespace flockwire::motion::detail
