#pragma once

#include "world/load_control.hpp"
#include "world/subscriptions.hpp"

#include <flockwire/core/time.hpp>

#include <cmath>
#include <cstdint>
#include <vector>

namespace flockwire::world {

/// What one receiver wants to hear of.
struct View {
  Vec3 centre_m{0};
  double range_m = HUGE_VAL;
};

/// Decides who hears of whom, and how often. Senders and receivers each have slots, which the caller gives out.
///
/// A protocol that forwards each message as it comes asks for a sender's audience. One that writes snapshots asks what
/// is in a receiver's view, and shares that receiver's budget by weight().
///
/// A receiver gets everything in its range until a survey finds that its budget does not pay for that. It is then on a
/// *ration*: it leaves the spatial index, and subscribes to its nearest senders.
class Interest {
 public:
  /// Receivers farther than `beyond_m` from a sender hear of it only once in `interval`.
  struct Thinning {
    double beyond_m = HUGE_VAL;
    Duration interval{};
  };
  /// In bytes a second.
  struct Budget {
    double each = HUGE_VAL;
    double total = HUGE_VAL;
  };
  struct Message {
    /// Zero if it is for no receiver that is surveyed.
    std::size_t bytes = 0;
    /// Only a message that the sender's next one makes obsolete may be left out.
    bool expendable = true;
    Pressure pressure = Pressure::none;
  };
  /// The receivers that get one copy of each message between them. Both counts include the one in question.
  struct Sharers {
    std::size_t all = 1;
    /// Those in its range, which hear of much the same senders.
    std::size_t nearby = 1;
  };
  /// Of the receivers that are surveyed.
  struct Census {
    /// What all would get if only their own budgets held.
    double demanded_bytes_per_s = 0;
    /// What their last surveys have allowed them.
    double allowed_bytes_per_s = 0;
    std::size_t rationed = 0;
    /// Senders in range that are never heard of, summed over the receivers.
    std::size_t left_out = 0;
    /// The lowest Ration::share.
    double least_share = 1;
  };

  explicit Interest(double usual_range_m) : index_(usual_range_m) {}

  void set_thinning(const Thinning& thinning) { thinning_ = thinning; }
  /// These add or move.
  void place_sender(Slot sender, const Vec3& position_m);
  void place_receiver(Slot receiver, const View& view);
  void remove_sender(Slot sender);
  void remove_receiver(Slot receiver);

  /// Calls `deliver(receiver)` for each who is due this message, the sender's own slot excepted.
  template <class Deliver>
  void for_each_receiver(Slot sender, const Message& message, Time now, Deliver deliver) {
    Reach reach = take_turn(sender, message, now);
    deliver_to_unrationed(sender, reach, deliver);
    Subscriptions::Subscribers* subscribers = subscriptions_.of_sender(sender);
    if (subscribers == nullptr) return;
    deliver_to(subscribers->at_full_rate, sender, reach, deliver);
    if (std::max(reach.tier, reach.crowd_tier) <= Tier::full) {
      shed_ += subscribers->slower.size();
      return;
    }
    // The slower tiers are thin already, and their rounds need not fall on those of the thinning.
    reach.distance_m2 = HUGE_VAL;
    deliver_to(subscribers->slower, sender, reach, deliver);
  }

  /// Calls `visit(sender)` for each that is in range.
  template <class Visit>
  void for_each_sender(const View& view, Visit visit) const {
    index_.for_each_point_near(view.centre_m, view.range_m, [&](Slot sender) {
      if (squared_distance(senders_[sender].position_m, view.centre_m) < view.range_m * view.range_m) visit(sender);
    });
  }

  /// A sender's claim on a receiver's budget, from 1 at the centre of the view downwards. Zero means that it has left
  /// the view, which happens a little beyond the range, so that one on the edge does not flicker.
  static float weight(const View& view, const Vec3& position_m);

  /// A receiver that is never surveyed has no budget, and nothing is shed for it.
  bool is_survey_due(Slot receiver, Time now) const { return now >= listeners_[receiver].survey_at; }
  /// Ranks the senders around a receiver, and fits what it gets to its budget. Sharers share one budget.
  void survey(Slot receiver, const Sharers& sharers, Time now);
  /// Sets the budgets for the surveys from now on. Call it a few times a second.
  void share_out(const Budget& budget);

  bool has_subscribers(Slot sender) { return subscriptions_.of_sender(sender) != nullptr; }
  const Census& census() const { return census_; }
  /// Nothing for a receiver that gets everything.
  const std::optional<Ration>& ration(Slot receiver) const { return plans_[receiver].ration; }
  bool has_crowd() const { return largest_crowd_ > crowd_ratio * Ration::least_full; }
  bool has_few_neighbours(Slot receiver) const { return listeners_[receiver].neighbours <= Ration::least_full; }
  /// Deliveries that were left out for distance; and for load or a budget.
  std::uint64_t thinned() const { return thinned_; }
  std::uint64_t shed() const { return shed_; }

 private:
  /// A receiver is in a crowd unless another has more than this many times its neighbours.
  static constexpr std::size_t crowd_ratio = 4;
  static constexpr std::uint32_t whole_share = 1U << 16;

  /// What a survey reads of every sender.
  struct Sender {
    Vec3 position_m{0};
    /// Averages. The size is zero until it has sent.
    float message_bytes = 0;
    float rate_hz = 0;
  };
  /// When a sender's message next goes to the receivers that do not get every one.
  struct Schedule {
    Time distant_at = Time::min();
    Time brisk_at{};
    Time slow_at{};
    Time sent_at{};
    float interval_s = 0;
    std::uint16_t messages = 0;
    bool owes_crowd_a_round = false;
  };
  /// What is read of a receiver for a message, if it is on a ration or the server is late.
  struct Listener {
    Time survey_at = Time::min();
    /// How far its nearest senders reach.
    double nearest_m2 = HUGE_VAL;
    std::uint32_t neighbours = 0;
    std::uint32_t share = whole_share;
    bool is_rationed = false;
  };
  /// What a receiver's next survey needs to know of its last.
  struct Plan {
    Demand demand;
    std::optional<Ration> ration;
    double allowed_bytes_per_s = 0;
    /// Its own and its nearby sharers' part of the budget of all its sharers.
    double budget_part = 1;
    double mean_message_bytes = 0;
    /// The next survey can most likely ignore the senders beyond this.
    double horizon_m2 = HUGE_VAL;
    Time may_see_more_at = Time::min();
  };
  /// How far one message goes.
  struct Reach {
    double distance_m2 = HUGE_VAL;
    Tier tier = Tier::farthest;
    /// For receivers in a crowd: less under pressure, and more when a round that they missed is made up.
    Tier crowd_tier = Tier::farthest;
    Pressure pressure = Pressure::none;
    bool is_expendable = true;
  };
  struct Neighbour {
    bool operator<(const Neighbour& other) const { return order < other.order; }

    /// By distance, and then by a number that differs for each receiver.
    std::uint64_t order;
    float distance_m2;
    Slot slot;
  };

  static double squared_distance(const Vec3& a, const Vec3& b) {
    const Vec3 apart = a - b;
    return apart.x * apart.x + apart.y * apart.y + apart.z * apart.z;
  }
  /// A part of `span` that looks random.
  static Duration part_of(Duration span, std::uint64_t seed);
  Reach take_turn(Slot sender, const Message& message, Time now);
  void measure_flow(Slot sender, std::size_t bytes, Time now);

  template <class Deliver>
  void deliver_to_unrationed(Slot sender, const Reach reach, Deliver& deliver) {
    const Vec3 position_m = senders_[sender].position_m;
    for (const std::span<const Slot> candidates : index_.balls_at(sender)) {
      for (const Slot receiver : candidates) {
        const View& view = views_[receiver];
        const double distance_m2 = squared_distance(view.centre_m, position_m);
        if (distance_m2 >= view.range_m * view.range_m || receiver == sender) continue;
        if (distance_m2 > reach.distance_m2) {
          ++thinned_;
        } else if (reach.pressure != Pressure::none &&
                   is_held_back(receiver, reach, distance_m2 <= listeners_[receiver].nearest_m2)) {
          ++shed_;
        } else {
          deliver(receiver);
        }
      }
    }
  }

  template <class Deliver>
  void deliver_to(std::vector<Subscriptions::Entry>& subscribers, Slot sender, const Reach reach, Deliver& deliver) {
    for (Subscriptions::Entry& subscriber : subscribers) {
      if (reach.is_expendable && !is_due(subscriber, reach)) {
        ++shed_;
        continue;
      }
      const View& view = views_[subscriber.other];
      const double distance_m2 = squared_distance(view.centre_m, senders_[sender].position_m);
      if (distance_m2 > reach.distance_m2) {
        ++thinned_;
      } else if (distance_m2 < view.range_m * view.range_m) {
        deliver(subscriber.other);
      }
    }
  }

  bool is_in_crowd(Slot receiver) const {
    const std::size_t neighbours = listeners_[receiver].neighbours;
    return neighbours > 0 && neighbours * crowd_ratio >= largest_crowd_;
  }
  /// Whether the pressure leaves that receiver nothing at all.
  bool is_skipped(Slot receiver, Pressure pressure) const {
    if (pressure < Pressure::skip_groups) return false;
    const std::size_t neighbours = listeners_[receiver].neighbours;
    if (pressure == Pressure::skip_all) return neighbours > 0;
    // In a small group there is little but the nearest to leave out.
    return is_in_crowd(receiver) &&
           (pressure == Pressure::skip_crowds || neighbours <= crowd_ratio * Ration::least_full);
  }
  /// For a receiver without a ration.
  bool is_held_back(Slot receiver, const Reach& reach, bool is_nearest) const {
    return is_skipped(receiver, reach.pressure) ||
           (is_in_crowd(receiver) && !is_nearest && reach.crowd_tier < Tier::slow);
  }
  bool is_due(Subscriptions::Entry& subscriber, const Reach& reach) const {
    const bool is_treated_apart = reach.crowd_tier != reach.tier && is_in_crowd(subscriber.other);
    if (subscriber.tier > (is_treated_apart ? reach.crowd_tier : reach.tier) ||
        is_skipped(subscriber.other, reach.pressure))
      return false;
    const std::uint32_t credit = subscriber.credit + listeners_[subscriber.other].share;
    subscriber.credit = static_cast<std::uint16_t>(credit);
    return credit >= whole_share;
  }

  // The parts of a survey.
  Demand gather_neighbours(Slot receiver, double horizon_m2);
  void rank_neighbours(Slot receiver, std::size_t wanted);
  Flow flow_of(const Neighbour& neighbour) const;
  void put_on_ration(Slot receiver, Time now);
  void end_ration(Slot receiver);

  Thinning thinning_;
  std::vector<Sender> senders_;
  std::vector<Schedule> schedules_;
  std::vector<View> views_;
  std::vector<Listener> listeners_;
  std::vector<Plan> plans_;
  /// Senders are its points, and the views of the receivers without a ration its balls.
  SpatialIndex index_;
  Subscriptions subscriptions_;

  double budget_each_ = HUGE_VAL;
  double crowd_allowance_ = HUGE_VAL;
  std::size_t largest_crowd_ = 0;
  Census census_;
  std::uint64_t surveys_ = 0;
  std::uint64_t thinned_ = 0;
  std::uint64_t shed_ = 0;

  // These are kept so that surveys do not allocate.
  std::vector<Neighbour> neighbours_;
  std::vector<Flow> flows_;
  std::vector<Subscriptions::Entry> chosen_;
  std::vector<bool> is_subscribed_;
  std::vector<Demand> demands_;
};

}  // namespace flockwire::world
