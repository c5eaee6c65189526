#pragma once

#include <flockwire/core/time.hpp>

#include <cstdint>

namespace flockwire::motion {

/// Rate and loss of a periodic sender that has stamps but no sequence numbers, judged from the gaps between stamps.
class LinkMeter {
 public:
  void observe(Duration stamp);

  /// The sender's usual time between messages; zero until two have come.
  Duration interval() const { return from_seconds(interval_s_); }
  /// The share lost of roughly the last 200 messages.
  double recent_loss() const;
  std::uint64_t received() const { return received_; }
  std::uint64_t lost() const { return lost_; }

 private:
  void count_gap(double gap_s);

  Duration newest_{};
  double interval_s_ = 0;
  double recent_lost_ = 0;
  double recent_sent_ = 0;
  std::uint64_t received_ = 0;
  std::uint64_t lost_ = 0;
  unsigned odd_gaps_ = 0;
};

}  // namespace flockwire::motion
