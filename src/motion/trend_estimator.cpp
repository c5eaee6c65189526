#include "motion/trend_estimator.hpp"

#include <glm/matrix.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

namespace flockwire::motion {
namespace {

/// The share of an old value that is left after `dt`: close to an exponential decay, and much cheaper.
double retained(double dt, double memory_s) {
  if (memory_s == 0) return 0;
  const double x = dt / memory_s;
  return 1 / (1 + x * (1 + x * (0.5 + x * (1.0 / 6))));
}

Vec3 miss_of(const Trend& trend, const Step& step) {
  return step.change - (trend.correction + (trend.rate + trend.acceleration * (step.dt / 2)) * step.dt);
}

/// The mean of a rate that turns evenly from one value to another, which is a little longer than their midpoint.
Vec3 mean_on_arc(const Vec3& from, const Vec3& to) {
  const Vec3 middle = (from + to) / 2.0;
  const Vec3 across = glm::cross(from, to);
  const double angle_squared = glm::dot(across, across) / (std::pow(glm::dot(middle, middle), 2) + 1e-30);
  return middle * (1 + std::min(angle_squared, 1.0) / 12);
}

/// A kick is a change of rate by over 30%, of which the acceleration before it predicted less than a tenth. It will
/// not carry on.
bool is_kick(const Vec3& from, const Vec3& to, const Vec3& predicted) {
  const double change = glm::distance(from, to);
  return change > 0.3 * std::max(glm::length(from), glm::length(to)) &&
         glm::distance(to - from, predicted) > 0.9 * change && glm::length(predicted) < 0.1 * change;
}

}  // namespace

void ReportedTrend::seed(const Vec3& rate) {
  trend_ = {.rate = rate + bias_};
  reported_ = rate;
  predictors_ = glm::dmat3{0};
  steps_ = 0;
}

Vec3 ReportedTrend::weights() const {
  // This is ridge regression, drawn toward the weights that keep the acceleration as it was.
  const Vec3 usual{1, 0, 0};
  glm::dmat3 products = predictor_products_;
  const double overall = products[0][0] + products[1][1] + products[2][2];
  if (overall < 1e-18) return usual;
  for (int i = 0; i < 3; ++i) products[i][i] = products[i][i] * 1.02 + overall * 5e-5;
  const Vec3 learnt =
      usual + glm::inverse(products / overall) * ((outcome_products_ - predictor_products_ * usual) / overall);
  return glm::clamp(learnt, Vec3{0, -0.5, 0}, Vec3{1, 1, 1.5});
}

void ReportedTrend::update(const Step& step) {
  const Vec3 reported = step.rate.value_or(Vec3{0});
  const Vec3 acceleration = (reported - reported_) / step.dt;
  const Vec3 unexplained = step.change / step.dt - mean_on_arc(reported_, reported);
  const bool kicked = steps_ > 0 && is_kick(reported_, reported, predictors_[0] * step.dt);
  const bool stopped = reported == Vec3{0} && reported_ != Vec3{0};
  reported_ = reported;
  if (kicked || stopped) {
    trend_ = {.rate = stopped ? Vec3{0} : reported + bias_, .abrupt = true};
    predictors_ = glm::dmat3{acceleration, Vec3{0}, Vec3{0}};
    steps_ = 0;
    return;
  }

  if (steps_++ > 1) {
    constexpr double learning_s = 10;
    const double kept = retained(step.dt, learning_s);
    predictor_products_ = predictor_products_ * kept + glm::transpose(predictors_) * predictors_;
    outcome_products_ = outcome_products_ * kept + acceleration * predictors_;
  }
  const Vec3 bend = biases_seen_ > 0 ? (bias_ - unexplained) * (6 / step.dt) : Vec3{0};
  predictors_ = {acceleration, steps_ > 1 ? acceleration - predictors_[0] : Vec3{0}, bend};
  bias_ += (unexplained - bias_) * std::max(1 / ++biases_seen_, 1 - retained(step.dt, bias_s_));
  trend_ = {.correction = (trend_.correction + (bias_ - unexplained) * step.dt) * retained(step.dt, smoothing_s_),
            .rate = reported + bias_,
            .acceleration = predictors_ * weights()};
}

void FittedTrend::seed(const Vec3& rate) {
  trend_ = {.rate = rate};
  steps_ = 0;
}

void FittedTrend::update(const Step& step) {
  const double dt = step.dt;
  const Vec3 mean_rate = step.change / dt;
  const double previous_dt = std::exchange(previous_dt_, dt);
  const bool kicked = steps_ > 0 && is_kick(trend_.rate, mean_rate, trend_.acceleration * (dt / 2));
  if (steps_++ == 0 || !accelerates_ || (kicked && memory_s_ == 0 && steps_ > 2)) {
    trend_ = {.rate = mean_rate, .abrupt = kicked};
    steps_ = 1;
    return;
  }
  const Vec3 miss = miss_of(trend_, step);
  trend_.rate += trend_.acceleration * dt;
  trend_.abrupt = false;
  if (memory_s_ == 0 || steps_ == 2) {
    // This gives the parabola through the last three samples.
    const Vec3 bend = miss / (dt * (dt + previous_dt));
    trend_.rate += bend * (2 * dt + previous_dt);
    trend_.acceleration += 2.0 * bend;
    return;
  }
  // These are the gains of the critically damped g-h-k filter.
  const double kept = retained(dt, memory_s_);
  const double taken = 1 - kept;
  trend_.correction = miss * (-kept * kept * kept);
  trend_.rate += miss * (1.5 * taken * taken * (1 + kept) / dt);
  trend_.acceleration += miss * (taken * taken * taken / (dt * dt));
}

std::optional<Vec3> Stillness::update(const Step& step) {
  // A sender whose physics runs slower than its network repeats a value for less than this.
  constexpr double frozen_s = 0.045;
  constexpr double path_memory_s = 2;
  const double moved = glm::length(step.change);
  unchanged_s_ = moved < noise_ * 1e-4 ? unchanged_s_ + step.dt : 0;
  to_spot_ -= step.change;
  if (glm::length(to_spot_) > noise_) {
    reset();
    return std::nullopt;
  }
  near_s_ += step.dt;
  // The spot is the mean of the latest 200 samples, unless the value has frozen, which gives it exactly.
  samples_ = std::min(samples_ + 1, 200.0);
  to_spot_ *= samples_ / (samples_ + 1);
  if (unchanged_s_ > frozen_s && (!standing_ || unchanged_s_ > 0.5)) to_spot_ = Vec3{0};
  // Slow real motion keeps its direction, and noise does not. The two thresholds keep the verdict from flickering.
  const double kept = retained(step.dt, path_memory_s);
  displacement_ = displacement_ * kept + step.change;
  path_length_ = path_length_ * kept + moved;
  const bool aimless = step.may_be_parked && glm::length(displacement_) < (standing_ ? 0.7 : 0.3) * path_length_;
  standing_ = unchanged_s_ > frozen_s || (aimless && (standing_ || near_s_ > 1));
  return standing_ ? std::optional(to_spot_) : std::nullopt;
}

void TrendEstimator::seed(const std::optional<Vec3>& rate) {
  stillness_.reset();
  standing_ = false;
  trend_ = {.rate = rate.value_or(Vec3{0})};
  seed_models(trend_.rate);
}

void TrendEstimator::seed_models(const Vec3& rate) {
  steps_ = 0;
  for (ReportedTrend& reported : reported_) reported.seed(rate);
  for (FittedTrend& fitted : fitted_) fitted.seed(rate);
}

const Trend& TrendEstimator::model(std::size_t index) const {
  return index < reported_count ? reported_[index].trend() : fitted_[index - reported_count].trend();
}

void TrendEstimator::update(const Step& step) {
  const auto spot = stillness_.update(step);
  const bool was_standing = std::exchange(standing_, spot.has_value());
  const Vec3 reported = step.rate.value_or(Vec3{0});
  if (spot) {
    seed_models(reported);
    trend_ = {.correction = *spot, .abrupt = !was_standing};
    return;
  }
  // A pause that begins or ends within an interval leaves the thing a fifth or more short of what it reported. If its
  // reports have been good to 1% until now, that interval is not held against them.
  const double claimed = glm::length(reported) * step.dt;
  const bool stalled = glm::length(step.change) < 0.8 * claimed &&
                       glm::length(miss_of(model(0), step)) > 0.2 * claimed &&
                       (was_standing || (mean_miss_[0] > 0 && mean_miss_[0] < 0.01 * claimed));
  if (stalled) {
    seed_models(reported);
    trend_ = {.rate = model(0).rate, .abrupt = true};
    mean_miss_[0] += 0.004 * claimed;  // After a few of these in a row, it is no longer taken for a pause.
    return;
  }

  constexpr double miss_memory_s = 1.5;
  // The fitted models need two steps before they can be judged, and no one step may decide between them.
  const double taken = ++steps_ > 2 ? 1 - retained(step.dt, miss_memory_s) : 0;
  for (std::size_t i = 0; i < mean_miss_.size(); ++i) {
    mean_miss_[i] += (glm::length(miss_of(model(i), step)) - mean_miss_[i]) * std::min(taken, 0.3);
  }
  for (ReportedTrend& each : reported_) each.update(step);
  for (FittedTrend& each : fitted_) each.update(step);

  // A reported rate is fresher than any fitted one, so it is dropped only on clear evidence.
  constexpr double fitted_handicap = 3;
  const auto score = [this](std::size_t i) { return mean_miss_[i] * (i < reported_count ? 1 : fitted_handicap); };
  std::size_t best = step.rate ? 0 : reported_count + 1;
  for (std::size_t i = step.rate ? 0 : reported_count; i < mean_miss_.size(); ++i) {
    if (score(i) < score(best)) best = i;
  }
  trend_ = model(best);
}

}  // namespace flockwire::motion
