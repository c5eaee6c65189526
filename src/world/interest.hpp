#pragma once

#include "world/spatial_index.hpp"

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
class Interest {
 public:
  /// Receivers farther than `beyond_m` from a sender hear of it only once in `interval`.
  struct Thinning {
    double beyond_m = HUGE_VAL;
    Duration interval{};
  };

  explicit Interest(double usual_range_m) : index_(usual_range_m) {}

  void set_thinning(const Thinning& thinning) { thinning_ = thinning; }
  /// These add or move.
  void place_sender(Slot sender, const Vec3& position_m);
  void place_receiver(Slot receiver, const View& view);
  void remove_sender(Slot sender);
  void remove_receiver(Slot receiver) { index_.remove_ball(receiver); }

  /// Calls `deliver(receiver)` for each who is due this message, the sender's own slot excepted. Only a message that
  /// the sender's next one makes obsolete is `expendable`, and may be left out for distant receivers.
  template <class Deliver>
  void for_each_receiver(Slot sender, bool expendable, Time now, Deliver deliver) {
    const Vec3 position_m = senders_[sender].position_m;
    const double reach_m = expendable ? take_reach_m(sender, now) : HUGE_VAL;
    for (const std::span<const Slot> candidates : index_.balls_at(sender)) {
      for (const Slot receiver : candidates) {
        const View& view = receivers_[receiver];
        const double distance_m2 = squared_distance(view.centre_m, position_m);
        if (distance_m2 >= view.range_m * view.range_m || receiver == sender) continue;
        if (distance_m2 <= reach_m * reach_m) {
          deliver(receiver);
        } else {
          ++thinned_;
        }
      }
    }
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
  /// Deliveries that were left out for distance.
  std::uint64_t thinned() const { return thinned_; }

 private:
  struct Sender {
    Vec3 position_m{0};
    /// When distant receivers are next due a message.
    Time distant_at = Time::min();
  };

  static double squared_distance(const Vec3& a, const Vec3& b) {
    const Vec3 apart = a - b;
    return apart.x * apart.x + apart.y * apart.y + apart.z * apart.z;
  }
  /// How far this message of the sender's goes.
  double take_reach_m(Slot sender, Time now);

  Thinning thinning_;
  std::vector<Sender> senders_;
  std::vector<View> receivers_;
  /// Senders are its points, and views its balls.
  SpatialIndex index_;
  std::uint64_t thinned_ = 0;
};

}  // namespace flockwire::world
