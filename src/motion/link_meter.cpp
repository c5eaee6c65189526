#include "motion/link_meter.hpp"

namespace flockwire::motion {
namespace {

/// A gap between these multiples of the interval is an ordinary one.
constexpr double shortest_usual_gap = 0.6;
constexpr double longest_usual_gap = 1.6;
/// This many unusual gaps in a row mean that the sender has changed its rate.
constexpr unsigned gaps_to_change_rate = 6;
/// The interval is averaged over about this many messages.
constexpr std::uint64_t interval_memory = 32;

}  // namespace

void LinkMeter::observe(Duration stamp, Duration claimed_interval) {
  claimed_s_ = to_seconds(claimed_interval);
  const double gap_s = to_seconds(stamp) - to_seconds(newest_);
  if (received_ > 0 && gap_s == 0) return;
  // A long silence or a step of the clock says nothing about the link.
  const bool continues = received_ > 0 && gap_s > -2 && gap_s < 5;
  ++received_;
  if (continues && gap_s < 0) {
    // It was counted as lost when a later one overtook it.
    lost_ -= std::min<std::uint64_t>(lost_, 1);
    recent_lost_ = std::max(0.0, recent_lost_ - 1);
    return;
  }
  newest_ = stamp;
  if (continues) count_gap(gap_s);
}

/// How many whole messages the sender has fallen behind the interval that it claims.
double LinkMeter::missing_from_schedule(double gap_s) {
  if (claimed_s_ <= 0) return 0;
  behind_s_ += gap_s - claimed_s_;
  surplus_s_ = surplus_s_ * (1 - 1.0 / interval_memory) + std::max(0.0, -behind_s_);
  const double missing = std::max(0.0, std::floor(behind_s_ / claimed_s_ + 0.02));
  behind_s_ = std::max(0.0, behind_s_ - missing * claimed_s_);
  return missing;
}

void LinkMeter::learn_interval(double gap_s) {
  const double intervals = interval_s_ > 0 ? gap_s / interval_s_ : 0;
  const bool usual = intervals > shortest_usual_gap && intervals < longest_usual_gap;
  // Loss only lengthens gaps, so a short one is believed at once near the start, or if it may be a single frame.
  const bool faster = intervals <= shortest_usual_gap && (received_ < gaps_to_change_rate || could_be_a_frame(gap_s));
  odd_gaps_ = usual ? 0 : odd_gaps_ + 1;
  if (usual) {
    interval_s_ += (gap_s - interval_s_) / static_cast<double>(std::min<std::uint64_t>(received_ - 1, interval_memory));
  } else if (interval_s_ == 0 || odd_gaps_ >= gaps_to_change_rate || faster) {
    interval_s_ = gap_s;  // The first gap, or the sender has changed its rate.
    odd_gaps_ = 0;
  }
}

void LinkMeter::count_gap(double gap_s) {
  const double by_schedule = missing_from_schedule(gap_s);
  learn_interval(gap_s);
  const double intervals = gap_s / interval_s_;
  // Loss is counted from the length of the gap. Where a slow frame could explain that, the claimed schedule decides.
  const bool borderline = intervals < longest_usual_gap && std::abs(interval_s_ - claimed_s_) < 0.1 * claimed_s_;
  const double by_gap = std::floor(intervals + 0.4) - 1;
  const double missing = intervals < 1.4 ? 0 : std::min(skips_frames() || borderline ? by_schedule : by_gap, 1000.0);
  constexpr double memory = 1 - 1.0 / 200;
  lost_ += static_cast<std::uint64_t>(missing);
  recent_lost_ = recent_lost_ * memory + missing;
  recent_sent_ = recent_sent_ * memory + missing + 1;
}

double LinkMeter::recent_loss() const {
  return recent_sent_ > 0 ? recent_lost_ / recent_sent_ : 0;
}

}  // namespace flockwire::motion
