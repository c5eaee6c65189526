// Fits what each receiver gets to its budget.

#include "world/interest.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace flockwire::world {
namespace {

constexpr Duration usual_survey_interval = std::chrono::seconds{1};
/// While a crowd gathers or scatters.
constexpr Duration hasty_survey_interval = std::chrono::milliseconds{250};
/// In a very large crowd surveys are rarer, once it is on rations, so that their cost grows no faster than it.
constexpr Duration survey_interval_per_neighbour = std::chrono::microseconds{500};
/// A count that changes by more than one part in this is not steady.
constexpr std::size_t steady_change = 4;

/// A sender that is seen stays so until its rank is this many times the number that are.
constexpr double lingering_rank = 1.15;
/// After a receiver has had to give senders up, it gets no more for longer than a simulator remembers them.
constexpr Duration pause_before_seeing_more = std::chrono::seconds{20};
/// A sender is about as near as another if its squared distance is less than this many times the other's.
constexpr double tie_margin = 1.1;
/// As a multiple of the squared distance of the farthest sender that mattered.
constexpr double horizon_margin = 1.3;

std::size_t with_lingering(std::size_t seen) {
  return static_cast<std::size_t>(lingering_rank * static_cast<double>(seen));
}

}  // namespace

Demand Interest::gather_neighbours(Slot receiver, double horizon_m2) {
  const View view = views_[receiver];
  const double range_m2 = view.range_m * view.range_m;
  const double distant_m2 = thinning_.beyond_m * thinning_.beyond_m;
  const auto distant_rate_hz = static_cast<float>(1 / std::max(to_seconds(thinning_.interval), 1e-9));
  double bytes_per_s = 0;
  double message_bytes = 0;
  std::size_t count = 0;
  neighbours_.clear();
  index_.for_each_point_near(view.centre_m, view.range_m, [&](Slot slot) {
    const Sender& sender = senders_[slot];
    const double distance_m2 = squared_distance(sender.position_m, view.centre_m);
    if (distance_m2 >= range_m2 || slot == receiver || sender.message_bytes == 0) return;
    ++count;
    message_bytes += sender.message_bytes;
    bytes_per_s +=
        sender.message_bytes * (distance_m2 > distant_m2 ? std::min(sender.rate_hz, distant_rate_hz) : sender.rate_hz);
    if (distance_m2 > horizon_m2) return;
    // Positive floats are in the order of their bits.
    const auto rounded_m2 = static_cast<float>(distance_m2);
    neighbours_.push_back(
        {std::uint64_t{std::bit_cast<std::uint32_t>(rounded_m2)} << 32 | (slot ^ receiver), rounded_m2, slot});
  });
  plans_[receiver].mean_message_bytes = message_bytes / static_cast<double>(std::max<std::size_t>(count, 1));
  return {.bytes_per_s = static_cast<float>(bytes_per_s), .neighbours = static_cast<float>(count)};
}

/// Leaves the `wanted` nearest in `neighbours_`, in order.
void Interest::rank_neighbours(Slot receiver, std::size_t wanted) {
  Plan& plan = plans_[receiver];
  const std::size_t all = listeners_[receiver].neighbours;
  wanted = std::min(wanted, all);
  if (neighbours_.size() < wanted) gather_neighbours(receiver, HUGE_VAL);
  std::nth_element(neighbours_.begin(), neighbours_.begin() + static_cast<std::ptrdiff_t>(wanted), neighbours_.end());
  neighbours_.resize(wanted);
  std::sort(neighbours_.begin(), neighbours_.end());
  plan.horizon_m2 = wanted == all ? HUGE_VAL : horizon_margin * neighbours_.back().distance_m2;
}

Flow Interest::flow_of(const Neighbour& neighbour) const {
  const Sender& sender = senders_[neighbour.slot];
  const auto at_most_one_in = [&](Duration interval) {
    return sender.message_bytes / std::max(1 / sender.rate_hz, static_cast<float>(to_seconds(interval)));
  };
  const bool is_distant = neighbour.distance_m2 > thinning_.beyond_m * thinning_.beyond_m;
  return {at_most_one_in(is_distant ? thinning_.interval : Duration{}), at_most_one_in(brisk_interval),
          at_most_one_in(slow_interval)};
}

void Interest::survey(Slot receiver, const Sharers& sharers, Time now) {
  Listener& listener = listeners_[receiver];
  Plan& plan = plans_[receiver];
  plan.demand = gather_neighbours(receiver, plan.horizon_m2);
  plan.demand.sharers = static_cast<float>(sharers.nearby);
  const auto count = static_cast<std::uint32_t>(plan.demand.neighbours);
  const std::uint32_t before = std::exchange(listener.neighbours, count);
  largest_crowd_ = std::max<std::size_t>(largest_crowd_, count);

  const bool is_steady = listener.survey_at != Time::min() &&
                         std::max(count, before) - std::min(count, before) <= 1 + before / steady_change;
  plan.budget_part = static_cast<double>(sharers.nearby) / static_cast<double>(sharers.all);
  const double bytes_per_s = std::min(plan.budget_part * budget_each_, crowd_allowance_ / std::max(count, 1U));
  const bool needs_ration = plan.demand.bytes_per_s > bytes_per_s;
  const Duration interval = std::max(is_steady ? usual_survey_interval : hasty_survey_interval,
                                     needs_ration ? survey_interval_per_neighbour * count : Duration{});
  // Up to a third of the interval is taken off by chance, so that those who joined together are not surveyed together.
  listener.survey_at = now + interval - part_of(interval / 3, ++surveys_);

  plan.allowed_bytes_per_s =
      std::min<double>(plan.demand.bytes_per_s, bytes_per_s) / static_cast<double>(sharers.nearby);
  if (needs_ration) {
    put_on_ration(receiver, now);
    return;
  }
  if (listener.is_rationed) end_ration(receiver);
  listener.nearest_m2 = HUGE_VAL;
  if (count <= Ration::least_full) {
    plan.horizon_m2 = HUGE_VAL;
    return;
  }
  rank_neighbours(receiver, Ration::least_full + 1);
  listener.nearest_m2 = neighbours_.back().distance_m2;
}

void Interest::put_on_ration(Slot receiver, Time now) {
  Listener& listener = listeners_[receiver];
  Plan& plan = plans_[receiver];
  RationLimits limits{.bytes_per_s = plan.allowed_bytes_per_s,
                      .seen_before = plan.ration ? plan.ration->seen : listener.neighbours,
                      .may_see_more = now >= plan.may_see_more_at};
  // Ranking is most of the cost, so it stops where the budget would if all were of the usual size.
  const double each_bytes_per_s = plan.mean_message_bytes / to_seconds(slow_interval);
  const double affordable = std::min<double>(limits.bytes_per_s / each_bytes_per_s, listener.neighbours);
  const std::size_t most_seen =
      std::min(static_cast<std::size_t>(affordable), limits.may_see_more ? listener.neighbours : limits.seen_before);
  rank_neighbours(receiver, with_lingering(std::max(Ration::least_seen, most_seen)));
  while (limits.nearest < std::min(neighbours_.size(), Ration::full_with_margin) &&
         neighbours_[limits.nearest].distance_m2 < tie_margin * neighbours_[Ration::least_full - 1].distance_m2) {
    ++limits.nearest;
  }
  flows_.clear();
  for (const Neighbour& neighbour : neighbours_) flows_.push_back(flow_of(neighbour));

  is_subscribed_.assign(senders_.size(), false);
  for (const Subscriptions::Entry& entry : subscriptions_.of_receiver(receiver)) is_subscribed_[entry.other] = true;
  const auto for_each_lingering = [&](std::size_t seen, auto visit) {
    for (std::size_t rank = seen; rank < std::min(with_lingering(seen), neighbours_.size()); ++rank) {
      if (is_subscribed_[neighbours_[rank].slot]) visit(rank);
    }
  };
  for_each_lingering(limits.seen_before, [&](std::size_t rank) { limits.lingering_bytes_per_s += flows_[rank].slow; });

  const Ration ration = plan_ration(flows_, limits);
  chosen_.clear();
  const auto choose = [&](std::size_t rank) { chosen_.push_back({neighbours_[rank].slot, ration.tier_of(rank)}); };
  for (std::size_t rank = 0; rank < ration.seen; ++rank) choose(rank);
  if (ration.share == 1) for_each_lingering(ration.seen, choose);
  subscriptions_.replace(receiver, chosen_);

  if (ration.seen < std::min<std::size_t>(limits.seen_before, listener.neighbours))
    plan.may_see_more_at = now + pause_before_seeing_more;
  plan.ration = ration;
  listener.share = static_cast<std::uint32_t>(ration.share * whole_share);
  listener.is_rationed = true;
  index_.remove_ball(receiver);
}

void Interest::end_ration(Slot receiver) {
  subscriptions_.replace(receiver, {});
  plans_[receiver].ration.reset();
  listeners_[receiver].is_rationed = false;
  place_receiver(receiver, views_[receiver]);
}

void Interest::share_out(const Budget& budget) {
  census_ = {};
  largest_crowd_ = 0;
  demands_.clear();
  for (Slot receiver = 0; receiver < plans_.size(); ++receiver) {
    const Plan& plan = plans_[receiver];
    const auto neighbours = static_cast<std::size_t>(plan.demand.neighbours);
    if (neighbours == 0) continue;
    Demand& demand = demands_.emplace_back(plan.demand);
    demand.bytes_per_s = static_cast<float>(std::min<double>(demand.bytes_per_s, plan.budget_part * budget.each));
    census_.demanded_bytes_per_s += demand.bytes_per_s / demand.sharers;
    census_.allowed_bytes_per_s += plan.allowed_bytes_per_s;
    largest_crowd_ = std::max(largest_crowd_, neighbours);
    if (!plan.ration) continue;
    ++census_.rationed;
    census_.left_out += neighbours - std::min(neighbours, subscriptions_.of_receiver(receiver).size());
    if (demand.sharers == 1) census_.least_share = std::min(census_.least_share, plan.ration->share);
  }
  budget_each_ = budget.each;
  crowd_allowance_ = crowd_allowance(demands_, budget.total);
}

}  // namespace flockwire::world
