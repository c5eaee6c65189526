// Learns from lateness how much the machine can send. Interest then decides whose messages are left out.
#pragma once

#include <flockwire/core/time.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace flockwire::world {

/// What is left out at once, because messages are waiting now. Rations take a second or two to follow.
enum class Pressure : std::uint8_t {
  none,
  /// A receiver in a crowd gets only its nearest senders, and the slow rounds of the others.
  nearest_only,
  /// Besides, if even the largest crowd is a small group, its receivers get nothing.
  skip_groups,
  /// A receiver in a crowd of any size gets nothing.
  skip_crowds,
  skip_all,
};

class LoadControl {
 public:
  static constexpr std::chrono::milliseconds review_interval{250};

  /// In bytes a second, since the last review.
  struct Traffic {
    double received = 0;
    double sent = 0;
    /// What would have been sent if nothing were shed.
    double demanded = 0;
    /// What the rations now in force add up to. They follow the capacity late.
    double allowed = 0;
  };

  /// Call it for each message. `lateness` is how long that will have waited when it leaves, beyond any wait that was
  /// meant. A server that is not `busy` catches up after a hiccup without shedding anything.
  Pressure note(Duration lateness, bool busy, Time now);
  /// `may_cut` is false while there is cheaper work to give up first.
  void review(const Traffic& traffic, bool may_cut);

  /// In bytes a second. It is infinite while the machine keeps up.
  double capacity() const { return capacity_; }
  /// Messages that were late, and so reached fewer receivers.
  std::uint64_t late_messages() const { return late_messages_; }
  /// The worst of the last few seconds.
  Duration lateness() const { return std::max(worst_, worst_before_); }

 private:
  double capacity_ = HUGE_VAL;
  /// Shedding cannot help a server whose work is mostly receiving, as in a flood.
  bool shedding_helps_ = true;
  Time late_since_ = never;
  Time very_late_since_ = never;
  Time sheds_until_ = Time::min();
  std::uint64_t late_messages_ = 0;

  // Since the last review.
  std::uint64_t messages_ = 0;
  std::uint64_t pressed_ = 0;
  Duration total_lateness_{};
  /// What was sent before the last review, if that found the machine overloaded, and else zero.
  double sent_overloaded_ = 0;

  int reviews_ = 0;
  Duration worst_{};
  Duration worst_before_{};
};

}  // namespace flockwire::world
