#include "motion/delay_floor.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

namespace flockwire::motion {
namespace {

void merge(DelayFloor::Bucket& into, const DelayFloor::Bucket& other, double slope) {
  if (other.fastest.delay - into.fastest.delay < slope * (other.fastest.stamp - into.fastest.stamp)) {
    into.fastest = other.fastest;
  }
  into.stamp_sum += other.stamp_sum;
  into.count += other.count;
}

/// One direction's part in the fit. With exponential jitter, the log-likelihood of a line under all the packets is
/// proportional to its height at their mean stamp.
struct Evidence {
  Evidence(const DelayFloor& packets, double slope)
      : centre(packets.mean_stamp()), gap(packets.jitter_scale(slope) / std::max(1.0, packets.count())) {}

  double centre;
  /// How far the true floor is expected to lie under the fastest packet.
  double gap;
};

/// The candidate slopes lie on either side of the previous one, ever further apart.
constexpr int nodes_each_side = 24;
constexpr double node_growth = 0.4;
/// Larger changes of rate are speed-up, not drift, and the estimator starts afresh for them.
constexpr double max_drift = 0.02;

}  // namespace

bool DelayFloor::add(const Transit& transit, double slope) {
  const Bucket single{transit, transit.stamp, 1};
  if (size_ > 0 && transit.stamp < opened_at_ + width_s_) {
    merge(buckets_[size_ - 1], single, slope);
    return false;
  }
  if (size_ == buckets_.size()) make_room(slope);
  buckets_[size_++] = single;
  opened_at_ = transit.stamp;
  return true;
}

void DelayFloor::make_room(double slope) {
  constexpr double max_width_s = 4;
  if (width_s_ >= max_width_s) {
    std::shift_left(buckets_.begin(), buckets_.end(), 1);
    --size_;
    return;
  }
  size_ /= 2;
  width_s_ *= 2;
  for (std::size_t i = 0; i < size_; ++i) {
    buckets_[i] = buckets_[2 * i];
    merge(buckets_[i], buckets_[2 * i + 1], slope);
  }
}

double DelayFloor::height(double slope, double stamp) const {
  double lowest = size_ == 0 ? 0 : std::numeric_limits<double>::max();
  for (const Bucket& bucket : buckets())
    lowest = std::min(lowest, bucket.fastest.delay + slope * (stamp - bucket.fastest.stamp));
  return lowest;
}

double DelayFloor::jitter_scale(double slope) const {
  // A few packets may line up by chance, so the scale has a lower bound. It falls from 10 ms to 10 us as they gather.
  const double least = 1e-5 + 0.01 / static_cast<double>(size_ * size_ + 1);
  if (size_ < 2) return least;
  const double base = height(slope, 0);
  std::array<double, std::tuple_size_v<decltype(buckets_)>> scales{};
  const auto end = std::transform(buckets().begin(), buckets().end(), scales.begin(), [&](const Bucket& bucket) {
    return (bucket.fastest.delay - slope * bucket.fastest.stamp - base) * bucket.count;
  });
  // The median is used, so that a bucket caught wholly in a stall does not count.
  const auto middle = scales.begin() + (end - scales.begin()) / 2;
  std::nth_element(scales.begin(), middle, end);
  return least + *middle / std::numbers::ln2;
}

double DelayFloor::count() const {
  double total = 0;
  for (const Bucket& bucket : buckets()) total += bucket.count;
  return total;
}

double DelayFloor::mean_stamp() const {
  double total = 0;
  for (const Bucket& bucket : buckets()) total += bucket.stamp_sum;
  return total / std::max(1.0, count());
}

FloorFit fit_floors(const DelayFloor& inbound, const DelayFloor& outbound, const SlopeBelief& prior,
                    const SlopeBelief& previous, double stamp) {
  const Evidence in(inbound, previous.mean);
  const Evidence out(outbound, -previous.mean);
  struct Candidate {
    double slope, inbound, outbound, log_likelihood, weight;
  };
  std::array<Candidate, 2 * nodes_each_side + 1> candidates{};
  double best = std::numeric_limits<double>::lowest();
  double growth = std::exp(-nodes_each_side * node_growth);
  for (Candidate& candidate : candidates) {
    // The slopes are spaced as sinh, so each is weighted by cosh, the width that it stands for.
    const double unbounded = previous.mean + 0.25 * previous.spread * (growth - 1 / growth);
    const double slope = std::clamp(unbounded, prior.mean - max_drift, prior.mean + max_drift);
    const double in_height = inbound.height(slope, in.centre);
    const double out_height = outbound.height(-slope, out.centre);
    // The prior is Student's t with three degrees of freedom. Its heavy tail lets a clock that is far out of
    // tolerance be believed.
    const double surprise = (slope - prior.mean) / prior.spread;
    const double belief = 1 / (1 + surprise * surprise / 3);
    candidate = {slope, in_height + slope * (stamp - in.centre), out_height - slope * (stamp - out.centre),
                 in_height / in.gap + out_height / out.gap, (growth + 1 / growth) * belief * belief};
    best = std::max(best, candidate.log_likelihood);
    growth *= std::exp(node_growth);
  }

  double total = 0;
  for (Candidate& candidate : candidates) {
    // A candidate this far behind the best has no weight to speak of, and exp() is costly.
    candidate.weight *= candidate.log_likelihood > best - 50 ? std::exp(candidate.log_likelihood - best) : 0;
    total += candidate.weight;
  }
  const auto mean_of = [&](auto value) {
    double sum = 0;
    for (const Candidate& candidate : candidates) sum += candidate.weight * value(candidate);
    return sum / total;
  };
  FloorFit fit{.stamp = stamp};
  fit.slope.mean = mean_of([](const Candidate& c) { return c.slope; });
  fit.inbound = mean_of([](const Candidate& c) { return c.inbound; });
  fit.outbound = mean_of([](const Candidate& c) { return c.outbound; }) - out.gap;
  fit.variance = in.gap * in.gap + mean_of([&](const Candidate& c) { return std::pow(c.inbound - fit.inbound, 2); });
  fit.inbound -= in.gap;
  // The spread sets the width of the next search, which must be able to move away from a wrong slope.
  const double spread = std::sqrt(mean_of([&](const Candidate& c) { return std::pow(c.slope - fit.slope.mean, 2); }));
  fit.slope.spread = std::max({spread, std::abs(fit.slope.mean - previous.mean) / 2, 1e-7});
  return fit;
}

}  // namespace flockwire::motion
