#include "world/ration.hpp"

#include <algorithm>
#include <cmath>

namespace flockwire::world {
namespace {

/// The part of its budget that a receiver keeps free when it sees more senders than before.
constexpr double growth_reserve = 0.15;
/// Enough to find the allowance to a tenth of a per cent, from one byte a second upwards.
constexpr int allowance_bisections = 15;

/// Raises `count` towards `end` for as long as `left` pays for `price(count)`.
template <class Price>
void buy(std::size_t& count, std::size_t end, double& left, Price price) {
  for (; count < end && price(count) <= left; ++count) left -= price(count);
}

double total_at(std::span<const Demand> demands, double allowance) {
  double total = 0;
  for (const Demand& demand : demands)
    total += std::min<double>(demand.bytes_per_s, allowance / demand.neighbours) / demand.sharers;
  return total;
}

}  // namespace

Tier Ration::tier_of(std::size_t rank) const {
  if (rank < full) return rank < nearest ? Tier::nearest : Tier::full;
  if (rank < brisk) return Tier::brisk;
  return rank < least_seen ? Tier::slow : Tier::farthest;
}

Ration plan_ration(std::span<const Flow> nearest_first, const RationLimits& limits) {
  const std::size_t all = nearest_first.size();
  Ration ration{.nearest = std::min(all, limits.nearest), .seen = std::min(all, Ration::least_seen)};
  ration.brisk = ration.full = ration.nearest;
  double least_cost = 0;
  for (std::size_t rank = 0; rank < ration.seen; ++rank)
    least_cost += rank < ration.full ? nearest_first[rank].full : nearest_first[rank].slow;
  if (least_cost > limits.bytes_per_s) {
    ration.share = limits.bytes_per_s / least_cost;
    return ration;
  }

  const auto to_seen = [&](std::size_t rank) -> double { return nearest_first[rank].slow; };
  const auto to_brisk = [&](std::size_t rank) -> double { return nearest_first[rank].brisk - to_seen(rank); };
  const auto to_full = [&](std::size_t rank) -> double {
    return nearest_first[rank].full - (rank < ration.brisk ? nearest_first[rank].brisk : to_seen(rank));
  };
  double left = limits.bytes_per_s - least_cost - limits.lingering_bytes_per_s;
  const auto buy_but_keep = [&](std::size_t& count, std::size_t end, double kept, auto price) {
    left -= kept;
    buy(count, end, left, price);
    left += kept;
    ration.brisk = std::max(ration.brisk, ration.full);
  };
  buy_but_keep(ration.full, std::min(ration.seen, Ration::full_with_margin), 0, to_full);
  buy_but_keep(ration.seen, std::min(all, limits.seen_before), 0, to_seen);
  if (limits.may_see_more) buy_but_keep(ration.seen, all, growth_reserve * limits.bytes_per_s, to_seen);
  // Half of the rest goes to each of the two faster tiers.
  buy_but_keep(ration.brisk, ration.seen, std::max(left, 0.0) / 2, to_brisk);
  buy_but_keep(ration.full, ration.seen, 0, to_full);
  return ration;
}

double crowd_allowance(std::span<const Demand> demands, double total_bytes_per_s) {
  if (total_at(demands, HUGE_VAL) <= total_bytes_per_s) return HUGE_VAL;
  double fits = 1;
  double too_much = fits;
  for (const Demand& demand : demands) too_much = std::max(too_much, double{demand.bytes_per_s} * demand.neighbours);
  for (int step = 0; step < allowance_bisections; ++step) {
    const double middle = std::sqrt(fits * too_much);
    (total_at(demands, middle) <= total_bytes_per_s ? fits : too_much) = middle;
  }
  return fits;
}

}  // namespace flockwire::world
