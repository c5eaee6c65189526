#include "world/load_control.hpp"

#include <algorithm>
#include <utility>

namespace flockwire::world {
namespace {

using std::chrono::milliseconds;

// Batches grow while messages wait, and larger ones are cheaper. So a server does most if it may run a little late.
constexpr milliseconds nearest_only_lateness{12};
constexpr milliseconds skip_groups_lateness{16};
/// If lateness of that size lasts this long, sending only the nearest has not been enough.
constexpr milliseconds skip_crowds_patience{15};
constexpr milliseconds skip_all_lateness{100};
/// Lateness that lasts this long is no hiccup.
constexpr milliseconds lasting_lateness{100};
constexpr milliseconds shedding_memory{1000};
/// Below this many deliveries for each message received, leaving some out saves too little.
constexpr double least_helpful_fan_out = 2;

/// The machine is overloaded if more than this share of the messages were late, at two reviews in a row.
constexpr double overloaded_share = 0.15;
/// A machine that sends this much of what is demanded needs no rations. Pressure alone leaves out less than they would.
constexpr double mild_share = 0.7;
/// Of what the overloaded machine managed to send.
constexpr double capacity_after_overload = 0.95;
/// A further cut leaves this part of the rations in force. While a crowd is being ranked, or the host stalls, next to
/// nothing is sent, and growing back from that would take many seconds.
constexpr double deepest_cut = 0.6;
/// As a multiple of what is received. Sending less than this would gain next to nothing.
constexpr double least_capacity = 0.5;
/// The capacity runs ahead of the rations in force by this part of them: the less, the later messages are.
constexpr double least_growth = 0.02;
constexpr double most_growth = 0.25;
constexpr milliseconds least_growth_lateness{4};
constexpr int reviews_of_worst_lateness = 20;

}  // namespace

Pressure LoadControl::note(Duration lateness, bool busy, Time now) {
  ++messages_;
  total_lateness_ += lateness;
  worst_ = std::max(worst_, lateness);
  if (busy) sheds_until_ = now + shedding_memory;
  very_late_since_ = lateness < skip_groups_lateness ? never : std::min(very_late_since_, now);
  if (lateness < nearest_only_lateness) {
    late_since_ = never;
    return Pressure::none;
  }
  late_since_ = std::min(late_since_, now);
  if (now - late_since_ >= lasting_lateness) sheds_until_ = now + shedding_memory;
  if (now >= sheds_until_ || !shedding_helps_) return Pressure::none;
  ++pressed_;
  ++late_messages_;
  if (very_late_since_ == never) return Pressure::nearest_only;
  if (now - very_late_since_ < skip_crowds_patience) return Pressure::skip_groups;
  return lateness < skip_all_lateness ? Pressure::skip_crowds : Pressure::skip_all;
}

void LoadControl::review(const Traffic& traffic, bool may_cut) {
  const bool overloaded = static_cast<double>(pressed_) > overloaded_share * static_cast<double>(messages_);
  const double sent_before = std::exchange(sent_overloaded_, overloaded ? std::max(traffic.sent, 1.0) : 0);
  const bool is_mild = capacity_ == HUGE_VAL && std::max(traffic.sent, sent_before) > mild_share * traffic.demanded;
  if (overloaded && sent_before > 0 && may_cut && !is_mild) {
    // The better of the two counts, since the host may have taken the processor away for a while.
    const double managed = capacity_after_overload * std::max(traffic.sent, sent_before);
    const double deepest = capacity_ == HUGE_VAL ? 0 : deepest_cut * traffic.allowed;
    capacity_ = std::max(std::min(capacity_, std::max(managed, deepest)), least_capacity * traffic.received);
  } else if (!overloaded) {
    const double mean_lateness_s = to_seconds(total_lateness_) / std::max(static_cast<double>(messages_), 1.0);
    const double growth =
        std::max(least_growth, most_growth * (1 - mean_lateness_s / to_seconds(least_growth_lateness)));
    // While the rations are still falling, they say nothing of what the machine can do.
    if (traffic.allowed <= capacity_ * (1 + least_growth))
      capacity_ = std::max(capacity_, traffic.allowed * (1 + growth));
    if (capacity_ > traffic.demanded) capacity_ = HUGE_VAL;
  }
  shedding_helps_ = std::max(traffic.demanded, traffic.sent) > least_helpful_fan_out * traffic.received;
  messages_ = pressed_ = 0;
  total_lateness_ = {};
  if (++reviews_ % reviews_of_worst_lateness == 0) worst_before_ = std::exchange(worst_, {});
}

}  // namespace flockwire::world
