#pragma once

#include <flockwire/geo/kinematics.hpp>

#include <glm/ext/matrix_double3x3.hpp>

#include <array>
#include <cstdint>
#include <optional>

namespace flockwire::motion {

/// How a three-dimensional quantity, position or attitude, is moving at its latest sample.
struct Trend {
  /// The true value minus the sample's, where samples are noisy.
  Vec3 correction{0};
  Vec3 rate{0};
  Vec3 acceleration{0};
  /// It has just stopped, started or turned on the spot.
  bool abrupt = false;
};

/// What happened between two samples.
struct Step {
  double dt = 0;
  Vec3 change{0};
  /// What the sender claims, which may be false.
  std::optional<Vec3> rate;
  /// Whether small aimless changes may be taken for noise. In flight, those of the attitude are real.
  bool may_be_parked = true;
};

/// Believes the reported rate up to a slowly changing bias, such as wind. How far recent acceleration carries on
/// differs between an airliner and an avatar, so it is learnt from this sender's own past.
class ReportedTrend {
 public:
  ReportedTrend(double smoothing_s, double bias_s) : smoothing_s_(smoothing_s), bias_s_(bias_s) {}

  void seed(const Vec3& rate);
  void update(const Step& step);
  const Trend& trend() const { return trend_; }

 private:
  Vec3 weights() const;

  double smoothing_s_;
  double bias_s_;
  Trend trend_;
  Vec3 reported_{0};
  Vec3 bias_{0};
  double biases_seen_ = 0;
  std::uint64_t steps_ = 0;
  /// The next acceleration is regressed on these three columns: the last interval's acceleration, its change from the
  /// interval before, and its change within the interval. The two sums below are the normal equations.
  glm::dmat3 predictors_{0};
  glm::dmat3 predictor_products_{0};
  Vec3 outcome_products_{0};
};

/// Ignores what is reported, and fits a parabola to the samples with a fading memory.
class FittedTrend {
 public:
  FittedTrend(double memory_s, bool accelerates) : memory_s_(memory_s), accelerates_(accelerates) {}

  void seed(const Vec3& rate);
  void update(const Step& step);
  const Trend& trend() const { return trend_; }

 private:
  double memory_s_;
  bool accelerates_;
  Trend trend_;
  std::uint64_t steps_ = 0;
  double previous_dt_ = 0;
};

/// Notices that a quantity is standing still, exactly or in noise, whatever rate is reported.
class Stillness {
 public:
  /// Wandering within `noise` of one spot counts as standing.
  explicit Stillness(double noise) : noise_(noise) {}

  /// While it stands: the spot, minus the latest sample.
  std::optional<Vec3> update(const Step& step);
  void reset() { *this = Stillness(noise_); }

 private:
  double noise_;
  double unchanged_s_ = 0;
  double near_s_ = 0;
  double samples_ = 0;
  Vec3 to_spot_{0};
  /// The recent displacement, and the length of the path that led to it.
  Vec3 displacement_{0};
  double path_length_ = 0;
  bool standing_ = false;
};

/// Runs several models of the motion side by side, and follows the one that has been predicting them best.
/// That is how a sender's false or missing fields are found out.
class TrendEstimator {
 public:
  explicit TrendEstimator(double noise) : stillness_(noise) {}

  /// Starts from one sample.
  void seed(const std::optional<Vec3>& rate);
  void update(const Step& step);
  const Trend& trend() const { return trend_; }
  bool standing() const { return standing_; }

 private:
  static constexpr std::size_t reported_count = 2;
  static constexpr std::size_t fitted_count = 4;

  void seed_models(const Vec3& rate);
  const Trend& model(std::size_t index) const;

  Trend trend_;
  Stillness stillness_;
  std::uint64_t steps_ = 0;
  bool standing_ = false;
  // Each kind runs from trusting every sample to smoothing heavily, for senders with noisy places or stamps.
  std::array<ReportedTrend, reported_count> reported_{{{0, 0.2}, {0.4, 3}}};
  std::array<FittedTrend, fitted_count> fitted_{{{0, false}, {0, true}, {0.15, true}, {0.45, true}}};
  std::array<double, reported_count + fitted_count> mean_miss_{};
};

}  // namespace flockwire::motion
