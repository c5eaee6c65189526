#include "motion/change_detector.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace flockwire::motion {

void ChangeDetector::Run::update(bool continues, double arrival, double lateness) {
  if (!continues) {
    *this = {};
    return;
  }
  if (count++ == 0) *this = {1, arrival, 0, lateness, lateness};
  span = arrival - first_arrival;
  least = std::min(least, lateness);
  most = std::max(most, lateness);
}

ChangeDetector::Verdict ChangeDetector::judge(const Transit& transit, double lateness, double doubt) {
  constexpr double least_change_s = 0.002;
  constexpr int packets_to_agree = 3;
  std::shift_left(recent_.begin(), recent_.end(), 1);
  recent_.back() = transit;
  size_ = std::min(size_ + 1, recent_.size());

  const double arrival = transit.stamp + transit.delay;
  const bool early = lateness < -(doubt + least_change_s);
  // Evidence of a faster floor is kept for 16 packets, but a stamp from the far future must be repeated at once.
  if (size_ > 1 && (early_ & 1U) != 0 && latest(2)[0].delay < transit.delay - clock_jump_s) early_ = 0;
  early_ = (early_ << 1 | (early ? 1U : 0U)) & 0xffffU;
  // The packets of a stall also come far too late, but all at once, and each less late than the one before.
  if (std::max(far_.most, lateness) - std::min(far_.least, lateness) > clock_jump_s / 2) far_ = {};
  far_.update(lateness > clock_jump_s, arrival, lateness);
  late_.update(lateness > 4 * jitter_ + least_change_s, arrival, lateness);
  raised_.update(lateness > std::max(lower_quartile_, least_change_s), arrival, lateness);

  // The smaller a change, the more packets it takes. A slower route dates from about halfway through its run.
  if (std::popcount(early_) >= packets_to_agree) return {false, static_cast<std::size_t>(std::bit_width(early_))};
  if (far_.has_lasted(packets_to_agree, 0.15) && far_.most - far_.least < far_.span / 2) return {false, far_.count};
  if (late_.has_lasted(6, 1.5)) return {false, late_.count / 2};
  // By chance, 50 in a row are above the lower quartile less than once in a million.
  if (raised_.has_lasted(50, 4)) return {false, raised_.count / 2};
  if (early || far_.count > 0) return {.fits = false};
  learn_jitter(std::max(lateness, 0.0));
  return {.fits = true};
}

void ChangeDetector::learn_jitter(double lateness) {
  constexpr double memory_packets = 128;
  // A run of late packets may be the start of a change, which a higher jitter would hide. So once the jitter is
  // roughly known, such a run is not learnt from.
  if (learned_ > 16 && (late_.count > 2 || raised_.count > 12)) return;
  learned_ = std::min(learned_ + 1, memory_packets);
  // The lateness is capped, so that one stall does not inflate the mean.
  jitter_ += (std::min(lateness, 8 * jitter_ + 0.02) - jitter_) / learned_;
  // Steps up and down in the ratio 1:3 settle where a quarter of the packets lie below.
  lower_quartile_ += (lateness > lower_quartile_ ? 0.25 : -0.75) * jitter_ * std::min(1.0, 4 / learned_);
}

void ChangeDetector::forget_runs() {
  early_ = 0;
  far_ = late_ = raised_ = {};
}

std::optional<SlopeBelief> ChangeDetector::other_rate(double known) const {
  // A least-squares line is fitted to all recent packets, and failing that to the latest third.
  for (const std::size_t wanted : {recent_.size(), recent_.size() / 3}) {
    if (size_ < wanted) continue;
    const auto points = latest(wanted);
    const auto count = static_cast<double>(wanted);
    Transit mean;
    for (const Transit& point : points) mean = {mean.stamp + point.stamp / count, mean.delay + point.delay / count};
    double xx = 0;
    double xy = 0;
    double yy = 0;
    for (const Transit& point : points) {
      xx += (point.stamp - mean.stamp) * (point.stamp - mean.stamp);
      xy += (point.stamp - mean.stamp) * (point.delay - mean.delay);
      yy += (point.delay - mean.delay) * (point.delay - mean.delay);
    }
    // The stamps must be evenly spread, because two clumps either side of a step also lie on a line.
    const double widest_gap = (points.back().stamp - points.front().stamp) / 3;
    const auto clumped = [&](const Transit& a, const Transit& b) { return std::abs(b.stamp - a.stamp) > widest_gap; };
    if (xx < 0.01 || std::adjacent_find(points.begin(), points.end(), clumped) != points.end()) continue;
    const double slope = xy / xx;
    const double scatter = std::sqrt(std::max(0.0, yy - slope * xy) / xx);
    const double change = std::abs(slope - known);
    // The rate must have changed by 1%, well beyond the scatter, to between a twentieth and 20 times normal speed.
    if (change < 0.01 || scatter > change / 4 || slope < -0.95 || slope > 19) continue;
    const double spread = scatter / std::sqrt(count) + 1e-4;
    // A slope that cannot be told from zero is a return to normal speed.
    return std::abs(slope) < 3 * spread + 0.005 ? SlopeBelief{} : SlopeBelief{slope, spread};
  }
  return std::nullopt;
}

}  // namespace flockwire::motion
