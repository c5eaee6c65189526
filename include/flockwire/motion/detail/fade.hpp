#pragma once

namespace flockwire::motion::detail {

/// An offset that runs down to nothing along a cubic. It is gone sooner than under a damped spring with the same peak
/// acceleration. Unlike a spring it reaches zero, so a thing at rest is drawn exactly in its place.
template <class T>
struct Fade {
  T offset{0};
  T rate{0};
  double duration_s = 0;

  T offset_at(double t) const {
    if (t >= duration_s) return T{0};
    const double left = 1 - t / duration_s;
    return (offset * (3 - 2 * left) + rate * t) * (left * left);
  }

  T rate_at(double t) const {
    if (t >= duration_s) return T{0};
    const double done = t / duration_s;
    return (offset * (-6 * done / duration_s) + rate * (1 - 3 * done)) * (1 - done);
  }
};

}  // namespace flockwire::motion::detail
