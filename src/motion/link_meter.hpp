#pragma once

#include <flockwire/core/time.hpp>

#include <cstdint>

namespace flockwire::motion {

/// Rate and loss of a periodic sender that has stamps but no sequence numbers, judged from the gaps between stamps.
class LinkMeter {
 public:
  /// A simulator sends only when it draws a frame. If it draws fewer than two in each interval, its gaps are one frame
  /// or two long, and the longer ones look like loss. `claimed_interval` is needed to tell the two apart.
  void observe(Duration stamp, Duration claimed_interval = {});

  /// The sender's usual time between messages; zero until two have come.
  Duration interval() const { return from_seconds(skips_frames() ? claimed_s_ : interval_s_); }
  /// The share lost of roughly the last 200 messages.
  double recent_loss() const;
  std::uint64_t received() const { return received_; }
  std::uint64_t lost() const { return lost_; }

 private:
  bool could_be_a_frame(double gap_s) const { return gap_s > 0.48 * claimed_s_ && gap_s < 0.96 * claimed_s_; }
  bool skips_frames() const { return could_be_a_frame(interval_s_) && surplus_s_ < claimed_s_; }
  double missing_from_schedule(double gap_s);
  void learn_interval(double gap_s);
  void count_gap(double gap_s);

  Duration newest_{};
  double interval_s_ = 0;
  double claimed_s_ = 0;
  /// How far the newest message is behind the claimed schedule, and how far the recent ones have run ahead of it.
  double behind_s_ = 0;
  double surplus_s_ = 0;
  double recent_lost_ = 0;
  double recent_sent_ = 0;
  std::uint64_t received_ = 0;
  std::uint64_t lost_ = 0;
  unsigned odd_gaps_ = 0;
};

}  // namespace flockwire::motion
