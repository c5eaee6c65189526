#pragma once

// A beacon is the empty message by which a receiver asks senders to start sending.

#include <flockwire/core/time.hpp>

#include <optional>

namespace flockwire::xpmp2 {

/// Decides when a receiver calls for traffic.
class BeaconTimer {
 public:
  explicit BeaconTimer(std::optional<Duration> interval) : interval_(interval), due_(interval ? Time::min() : never) {}

  /// Aircraft are flowing, so no beacon is needed until they stop. The first one goes out regardless.
  void heard_traffic(Time now) {
    if (interval_ && sent_ > 0 && !asking_) due_ = now + *interval_;
  }

  /// A sender that answers beacons has aircraft that we lack. Each repeat waits longer, because the answers burden the
  /// whole LAN.
  void ask(Time now) {
    if (!interval_ || asking_ || sent_ == 0) return;
    if (now - sent_at_ > 2 * longest_retry_delay) retry_delay_ = first_retry_delay;
    asking_ = true;
    due_ = sent_at_ + retry_delay_;
    retry_delay_ = std::min(2 * retry_delay_, longest_retry_delay);
  }

  /// Whether to send one now.
  bool take(Time now) {
    if (!interval_ || now < due_) return false;
    due_ = now + (sent_ < quick_beacons - 1 ? first_pause * (1 << sent_) : *interval_);
    sent_ = std::min(sent_ + 1, quick_beacons);
    sent_at_ = now;
    asking_ = false;
    return true;
  }

  Time deadline() const { return due_; }

 private:
  static constexpr int quick_beacons = 4;
  static constexpr Duration first_pause = std::chrono::milliseconds{250};
  /// The answer to a beacon can take this long.
  static constexpr Duration first_retry_delay = std::chrono::milliseconds{500};
  static constexpr Duration longest_retry_delay = std::chrono::seconds{4};

  std::optional<Duration> interval_;
  Time due_;
  Time sent_at_{};
  Duration retry_delay_ = first_retry_delay;
  int sent_ = 0;
  bool asking_ = false;
};

}  // namespace flockwire::xpmp2
