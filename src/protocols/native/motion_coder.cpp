#include "protocols/native/motion_coder.hpp"

#include "protocols/native/codes.hpp"

#include <algorithm>
#include <cassert>

namespace flockwire::native {
namespace {

using Triple = std::array<std::int64_t, 3>;

/// Over a longer gap, motion is not worth extrapolating.
constexpr std::int64_t max_gap_us = std::int64_t{1} << 22;
/// A trend is not followed for more than this many times the span that it was seen over.
constexpr std::int64_t max_trend_stretch = 8;

/// To the nearest, halves away from zero. `divisor` is positive.
constexpr std::int64_t divide_rounding(std::int64_t value, std::int64_t divisor) {
  return (value < 0 ? value - divisor / 2 : value + divisor / 2) / divisor;
}

constexpr std::int64_t dot_q20(const Triple& a, const Triple& b) {
  return (a[0] * b[0] + a[1] * b[1] + a[2] * b[2]) >> 20;
}

template <class Each>
Triple each_axis(const Each& each) {
  return {each(0U), each(1U), each(2U)};
}

/// Rate and velocity follow their trend. Attitude and position then integrate the new rate and velocity, which the
/// receiver has read by then, and so miss by little more than their own rounding.
class Predictor {
 public:
  Predictor(const Baselines& known, std::int64_t stamp_us)
      : base_(known.newer != nullptr ? known.newer->motion : origin),
        older_(known.older != nullptr ? known.older->motion : base_) {
    const std::int64_t ahead = stamp_us - base_.stamp_us;
    const std::int64_t behind = base_.stamp_us - older_.stamp_us;
    if (known.newer == nullptr || ahead <= 0 || ahead >= max_gap_us) return;
    ahead_us_ = ahead;
    if (behind <= 0 || behind >= max_gap_us || ahead > max_trend_stretch * behind) return;
    behind_us_ = behind;
    stretch_q8_ = (ahead << 8) / behind;
  }

  /// Half the trend: turbulence and controls reverse it too often for more.
  Triple rate() const {
    return each_axis([&](unsigned i) {
      return base_.rate[i] + divide_rounding((std::int64_t{base_.rate[i]} - older_.rate[i]) * stretch_q8_, 512);
    });
  }

  Triple velocity() const {
    return each_axis([&](unsigned i) {
      const std::int64_t change = std::int64_t{base_.velocity[i]} - older_.velocity[i];
      return base_.velocity[i] + divide_rounding(change * stretch_q8_, 256);
    });
  }

  Triple attitude(const Motion& next) const {
    constexpr std::int64_t one = 1 << 20;
    constexpr std::int64_t to_q20 = one / Motion::attitude_unit;
    const Triple a = each_axis([&](unsigned i) { return base_.attitude[i] * to_q20; });
    const Triple b = each_axis([&](unsigned i) {
      const std::int64_t turned = (std::int64_t{base_.rate[i]} + next.rate[i]) * ahead_us_;
      return std::clamp(turned * one / (8'000'000 * Motion::rate_steps_per_radps), -one, one);
    });
    const std::int64_t aa = dot_q20(a, a);
    const std::int64_t bb = dot_q20(b, b);
    const std::int64_t ab = dot_q20(a, b);
    // Each rotation has two sets of parameters, one inside the unit ball. The larger divisor gives that one.
    const std::int64_t direct = one + (aa * bb >> 20) - 2 * ab;
    const std::int64_t shadow = aa + bb + 2 * ab;
    return each_axis([&](unsigned i) {
      const unsigned j = (i + 1) % 3;
      const unsigned k = (i + 2) % 3;
      const std::int64_t sum = (one - bb) * a[i] + (one - aa) * b[i] + 2 * (a[j] * b[k] - a[k] * b[j]);
      return divide_rounding(direct >= shadow ? sum : -sum, std::max(direct, shadow) * to_q20);
    });
  }

  /// Simulators report velocities that differ steadily from their real motion, so the last step's error is
  /// expected again.
  Triple position(const Motion& next) const {
    return each_axis([&](unsigned i) {
      const std::int64_t missed_q8 =
          (base_.position[i] - older_.position[i]) * 256 - travel_q8(older_, base_, i, behind_us_);
      return base_.position[i] +
             divide_rounding(travel_q8(base_, next, i, ahead_us_) * 256 + missed_q8 * stretch_q8_, 65536);
    });
  }

 private:
  static constexpr Motion origin{};

  static std::int64_t travel_q8(const Motion& from, const Motion& to, unsigned axis, std::int64_t span_us) {
    return (std::int64_t{from.velocity[axis]} + to.velocity[axis]) * span_us * 256 / 1'000'000;
  }

  const Motion& base_;
  const Motion& older_;
  std::int64_t ahead_us_ = 0;
  std::int64_t behind_us_ = 0;
  std::int64_t stretch_q8_ = 0;
};

// Three residuals share a scale: 0 if all are zero, else one more than their Rice parameter, or this for any size.
constexpr unsigned wide_scale = 15;
constexpr unsigned wide_k = 3;
constexpr unsigned stamp_k = 2;
// The Rice parameters of the scale itself: residuals of a trend spread widely, those of an integral stay small.
constexpr unsigned trend_k = 2;
constexpr unsigned integral_k = 1;

template <class Integer>
void put_residuals(wire::BitWriter& out, const std::array<Integer, 3>& value, const Triple& predicted, unsigned k) {
  const std::array codes{zigzag(value[0] - predicted[0]), zigzag(value[1] - predicted[1]),
                         zigzag(value[2] - predicted[2])};
  const std::uint64_t sum = codes[0] + codes[1] + codes[2];
  const unsigned scale = sum == 0 ? 0 : std::min(1 + width_of(sum / 6), wide_scale);
  put_rice(out, scale, k);
  if (scale == wide_scale) {
    for (const std::uint64_t code : codes) put_sized(out, code, wide_k);
  } else if (scale > 0) {
    for (const std::uint64_t code : codes) put_rice(out, code, scale - 1);
  }
}

/// Wraps rather than overflows, then checks.
std::int64_t add_residual(wire::BitReader& in, std::int64_t predicted, std::uint64_t code, std::int64_t bound) {
  const auto value =
      static_cast<std::int64_t>(static_cast<std::uint64_t>(predicted) + static_cast<std::uint64_t>(unzigzag(code)));
  if (value >= -bound && value <= bound) return value;
  in.fail();
  return 0;
}

template <class Integer>
void get_residuals(wire::BitReader& in, std::array<Integer, 3>& value, const Triple& predicted, unsigned k,
                   std::int64_t bound) {
  const auto scale = static_cast<unsigned>(get_rice(in, k));
  if (scale > wide_scale) return in.fail();
  for (std::size_t i = 0; i < 3; ++i) {
    std::uint64_t code = 0;
    if (scale > 0) code = scale == wide_scale ? get_sized(in, wide_k) : get_rice(in, scale - 1);
    value[i] = static_cast<Integer>(add_residual(in, predicted[i], code, bound));
  }
}

std::optional<std::int64_t> expected_stamp(Round round, const Baselines& known) {
  constexpr Round max_rounds_ahead = 1 << 16;
  if (known.newer == nullptr) return std::nullopt;
  const std::int64_t base_us = known.newer->motion.stamp_us;
  if (known.older == nullptr) return base_us;
  const std::int64_t behind_us = base_us - known.older->motion.stamp_us;
  const Round ahead = round - known.newer->round;
  if (behind_us <= 0 || behind_us >= max_gap_us || ahead >= max_rounds_ahead) return base_us;
  return base_us + behind_us * ahead / (known.newer->round - known.older->round);
}

}  // namespace

CodedMotion::CodedMotion(const Version& version, const Baselines& known)
    : stamp_us(version.motion.stamp_us), expected_stamp_us(expected_stamp(version.round, known)) {
  const Motion& motion = version.motion;
  const Predictor predictor(known, motion.stamp_us);
  wire::BitWriter out(residuals);
  put_residuals(out, motion.rate, predictor.rate(), trend_k);
  put_residuals(out, motion.attitude, predictor.attitude(motion), integral_k);
  put_residuals(out, motion.velocity, predictor.velocity(), trend_k);
  put_residuals(out, motion.position, predictor.position(motion), integral_k);
  assert(out.ok());
  out.written();
  size_bits = static_cast<std::uint16_t>(out.size_bits());
}

void MotionCoder::write(wire::BitWriter& out, const CodedMotion& motion) {
  out.bit(motion.stamp_us == previous_stamp_us_);
  if (motion.stamp_us != previous_stamp_us_) {
    put_sized(out, zigzag(motion.stamp_us - motion.expected_stamp_us.value_or(previous_stamp_us_)), stamp_k);
    previous_stamp_us_ = motion.stamp_us;
  }
  for (unsigned done = 0; done < motion.size_bits; done += 64) {
    const unsigned count = std::min(motion.size_bits - done, 64U);
    out.bits(wire::load<std::uint64_t, std::endian::big>(&motion.residuals[done / 8]) >> (64 - count), count);
  }
}

Motion MotionCoder::read(wire::BitReader& in, Round round, const Baselines& known) {
  if (!in.bit()) {
    const std::uint64_t code = get_sized(in, stamp_k);
    previous_stamp_us_ =
        add_residual(in, expected_stamp(round, known).value_or(previous_stamp_us_), code, Motion::max_stamp_us);
  }
  Motion motion{.stamp_us = previous_stamp_us_};
  const Predictor predictor(known, motion.stamp_us);
  get_residuals(in, motion.rate, predictor.rate(), trend_k, Motion::max_rate);
  get_residuals(in, motion.attitude, predictor.attitude(motion), integral_k, Motion::attitude_unit + 1);
  get_residuals(in, motion.velocity, predictor.velocity(), trend_k, Motion::max_velocity);
  get_residuals(in, motion.position, predictor.position(motion), integral_k, Motion::max_position);
  return motion;
}

}  // namespace flockwire::native
