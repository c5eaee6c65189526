#pragma once

#include <array>
#include <cstddef>
#include <span>

namespace flockwire::motion {

/// A packet's stamp, and its arrival time minus that stamp, in seconds from arbitrary origins.
struct Transit {
  double stamp = 0;
  double delay = 0;
};

/// The fastest packets of one direction over about the last two minutes. Queues only ever add delay, so these alone
/// show the offset and drift between the two clocks; the rest is jitter.
class DelayFloor {
 public:
  /// The packets of one stretch of time. Stretches double in length as the buckets fill up.
  struct Bucket {
    Transit fastest;
    double stamp_sum = 0;
    double count = 0;
  };

  /// `slope` is the floor's present slope, against which packets are compared. Returns true when a bucket closes.
  bool add(const Transit& transit, double slope);
  std::span<const Bucket> buckets() const { return std::span(buckets_).first(size_); }

  /// The height at `stamp` of the highest line of that slope which no packet is under.
  double height(double slope, double stamp) const;
  /// The mean of an exponential jitter that would leave the fastest packets as far above that line as they are.
  double jitter_scale(double slope) const;
  double count() const;
  double mean_stamp() const;

 private:
  void make_room(double slope);

  std::size_t size_ = 0;
  double width_s_ = 0.125;
  double opened_at_ = 0;
  std::array<Bucket, 32> buckets_{};
};

/// What is believed of the floor's slope, which is minus the drift.
struct SlopeBelief {
  double mean = 0;
  /// Quartz clocks are mostly within 100 ppm of each other.
  double spread = 1e-4;
};

/// The lines under the inbound and the outbound packets. Their slopes are equal and opposite.
struct FloorFit {
  SlopeBelief slope;
  /// The floors' heights at `stamp`.
  double stamp = 0;
  double inbound = 0;
  double outbound = 0;
  double variance = 0;

  double inbound_at(double other_stamp) const { return inbound + slope.mean * (other_stamp - stamp); }
  double outbound_at(double other_stamp) const { return outbound - slope.mean * (other_stamp - stamp); }
};

/// The posterior mean of both floors. `outbound` may be empty. The search is finest around `previous`.
FloorFit fit_floors(const DelayFloor& inbound, const DelayFloor& outbound, const SlopeBelief& prior,
                    const SlopeBelief& previous, double stamp);

}  // namespace flockwire::motion
