// Who is where, and how far each message goes.

#include "world/interest.hpp"

#include "base/core/random.hpp"

#include <algorithm>

namespace flockwire::world {
namespace {

/// As a multiple of the range.
constexpr double leaving_distance = 1.1;
/// Under a tight budget, a sender at the centre of a view is heard this many times as often as one at its edge.
constexpr double centre_to_edge = 5;

/// A sender's rate and size are averaged over about this many messages.
constexpr std::uint16_t flow_smoothing = 16;
/// Until its second message.
constexpr float usual_interval_s = 0.1F;
constexpr float shortest_interval_s = 0.001F;
/// The longest time between a sender's slow rounds, with a margin for jitter.
constexpr std::chrono::milliseconds longest_slow_gap{2900};

/// Rounds keep their places in time. If they followed the last one, all that a delay had held up would stay together.
Time next_round(Time due, Duration interval, Time now) {
  return due + interval * (1 + (now - due) / interval);
}

}  // namespace

void Interest::place_sender(Slot sender, const Vec3& position_m) {
  if (sender >= senders_.size()) {
    senders_.resize(sender + 1);
    schedules_.resize(sender + 1);
  }
  senders_[sender].position_m = position_m;
  index_.place_point(sender, position_m);
}

void Interest::place_receiver(Slot receiver, const View& view) {
  if (receiver >= views_.size()) {
    views_.resize(receiver + 1);
    listeners_.resize(receiver + 1);
    plans_.resize(receiver + 1);
  }
  views_[receiver] = view;
  if (!listeners_[receiver].is_rationed) index_.place_ball(receiver, view.centre_m, view.range_m);
}

void Interest::remove_sender(Slot sender) {
  if (sender >= senders_.size()) return;
  senders_[sender] = {};
  schedules_[sender] = {};
  index_.remove_point(sender);
  subscriptions_.remove_sender(sender);
}

void Interest::remove_receiver(Slot receiver) {
  if (receiver >= views_.size()) return;
  index_.remove_ball(receiver);
  subscriptions_.replace(receiver, {});
  listeners_[receiver] = {};
  plans_[receiver] = {};
}

Duration Interest::part_of(Duration span, std::uint64_t seed) {
  return Duration{static_cast<Duration::rep>(mix_bits(seed) >> 1)} % span;
}

void Interest::measure_flow(Slot sender, std::size_t bytes, Time now) {
  Schedule& schedule = schedules_[sender];
  Sender& flow = senders_[sender];
  if (schedule.messages == 0) {
    // Those who join together must not all have their rounds together.
    schedule.brisk_at = now + part_of(brisk_interval, sender);
    schedule.slow_at = now + part_of(slow_interval, sender);
    schedule.interval_s = usual_interval_s;
    flow.message_bytes = static_cast<float>(bytes);
  } else {
    const float weight = 1 / static_cast<float>(schedule.messages);
    schedule.interval_s += weight * (static_cast<float>(to_seconds(now - schedule.sent_at)) - schedule.interval_s);
    flow.message_bytes += weight * (static_cast<float>(bytes) - flow.message_bytes);
  }
  flow.rate_hz = 1 / std::max(schedule.interval_s, shortest_interval_s);
  schedule.sent_at = now;
  if (schedule.messages < flow_smoothing) ++schedule.messages;
}

Interest::Reach Interest::take_turn(Slot sender, const Message& message, Time now) {
  measure_flow(sender, message.bytes, now);
  if (!message.expendable) return {.is_expendable = false};
  Schedule& schedule = schedules_[sender];
  Reach reach{.tier = Tier::full, .pressure = message.pressure};
  if (now >= schedule.brisk_at) {
    reach.tier = Tier::brisk;
    schedule.brisk_at = next_round(schedule.brisk_at, brisk_interval, now);
  }
  if (now >= schedule.slow_at) {
    reach.tier = Tier::farthest;
    const bool is_slow_sender = slow_interval + from_seconds(schedule.interval_s) > longest_slow_gap;
    schedule.slow_at = next_round(schedule.slow_at, is_slow_sender ? slow_interval / 2 : slow_interval, now);
  }
  const bool is_crowds_round = reach.tier == Tier::farthest || schedule.owes_crowd_a_round;
  schedule.owes_crowd_a_round = is_crowds_round && message.pressure >= Pressure::skip_crowds;
  reach.crowd_tier = message.pressure == Pressure::none ? reach.tier : Tier::nearest;
  if (is_crowds_round) reach.crowd_tier = std::max(reach.crowd_tier, Tier::slow);

  Time& due = schedule.distant_at;
  if (now >= due) {
    // Counting from the schedule keeps the rate, whichever message happens to come first after it.
    due = due == Time::min() ? now + thinning_.interval
                             : std::max(due + thinning_.interval, now + thinning_.interval / 2);
  } else {
    reach.distance_m2 = thinning_.beyond_m * thinning_.beyond_m;
  }
  return reach;
}

float Interest::weight(const View& view, const Vec3& position_m) {
  const double distance_m = glm::distance(position_m, view.centre_m);
  if (distance_m >= view.range_m * leaving_distance) return 0;
  return static_cast<float>(1 / (1 + (centre_to_edge - 1) * distance_m / view.range_m));
}

}  // namespace flockwire::world
