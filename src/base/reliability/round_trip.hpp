#pragma once

#include <flockwire/core/time.hpp>

namespace flockwire::reliability {

/// The smoothed round trip and its deviation, with the gains of RFC 6298.
class RoundTrip {
 public:
  /// `assumed` stands in until the first sample.
  explicit RoundTrip(Duration assumed = std::chrono::milliseconds{250}) : smoothed_(assumed), deviation_(assumed / 2) {}

  /// Only from an acknowledgement that names one transmission: one that may answer a resend says nothing.
  void observe(Duration sample) {
    latest_ = std::max(sample, Duration{});
    if (measured_) {
      deviation_ += (std::chrono::abs(latest_ - smoothed_) - deviation_) / 4;
      smoothed_ += (latest_ - smoothed_) / 8;
      least_ = std::min(least_, latest_);
    } else {
      smoothed_ = least_ = latest_;
      deviation_ = latest_ / 2;
      measured_ = true;
    }
  }

  bool measured() const { return measured_; }
  Duration smoothed() const { return smoothed_; }
  Duration latest() const { return latest_; }
  Duration least() const { return least_; }

  /// How long to wait for an acknowledgement that the peer may hold for `ack_delay`. It doubles with each timeout in a
  /// row, up to `longest`.
  Duration timeout(Duration ack_delay, unsigned timeouts_in_a_row, Duration longest) const {
    Duration wait = smoothed_ + std::max<Duration>(4 * deviation_, std::chrono::milliseconds{1}) + ack_delay;
    for (unsigned i = 0; i < timeouts_in_a_row && wait < longest; ++i) wait *= 2;
    return std::min(wait, longest);
  }

 private:
  Duration smoothed_;
  Duration deviation_;
  Duration latest_{};
  Duration least_{};
  bool measured_ = false;
};

}  // namespace flockwire::reliability
