#pragma once

#include <flockwire/core/time.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

namespace flockwire::native {

/// The least delay that would have been enough for nearly all of the last 8 to 16 s. It changes gently, since the
/// timeline that it shifts must run a little fast or slow rather than jump.
class AdaptiveDelay {
 public:
  static constexpr Duration longest = std::chrono::seconds{1};

  /// `share` of the cases are to be covered, with `margin` on top. `guess` serves until there is evidence.
  AdaptiveDelay(double share, Duration margin, Duration guess, Time now)
      : share_(share),
        margin_(margin),
        target_(std::min(guess, longest)),
        delay_(target_),
        steered_(now),
        turned_(now) {}

  /// Notes the delay that one case needed. A longer one than `longest` is an outage, which no delay would cover.
  void observe(Duration needed, Time now) {
    if (needed >= longest) return;
    if (now - turned_ >= period) {
      older_ = std::exchange(newer_, {});
      turned_ = now;
    }
    ++newer_.bins[static_cast<std::size_t>(std::max(needed, Duration{}) / bin_width)];
    ++newer_.total;
    observed_ = true;
  }

  Duration steer(Time now) {
    if (std::exchange(observed_, false)) aim();
    const double elapsed_s = std::max(to_seconds(now - std::exchange(steered_, std::max(now, steered_))), 0.0);
    const Duration error = target_ - delay_;
    if (error > largest_steered_rise) return delay_ = target_;
    return delay_ += std::clamp(error, -from_seconds(elapsed_s * fall_rate), from_seconds(elapsed_s * rise_rate));
  }

  Duration value() const { return delay_; }

 private:
  static constexpr Duration bin_width = std::chrono::milliseconds{4};
  static constexpr Duration period = std::chrono::seconds{8};
  /// With fewer cases than this, the delay may rise but not fall.
  static constexpr std::uint64_t enough_cases = 30;
  // Too short a delay shows at once, while one that is too long only costs a little time.
  static constexpr double rise_rate = 0.1;
  static constexpr double fall_rate = 0.02;
  static constexpr Duration largest_steered_rise = std::chrono::milliseconds{250};

  struct Histogram {
    std::array<std::uint32_t, longest / bin_width> bins{};
    std::uint64_t total = 0;
  };

  void aim() {
    const std::uint64_t total = older_.total + newer_.total;
    const auto uncovered = static_cast<std::uint64_t>(static_cast<double>(total) * (1 - share_));
    std::size_t bin = newer_.bins.size() - 1;
    for (std::uint64_t above = 0; bin > 0; --bin) {
      above += std::uint64_t{older_.bins[bin]} + newer_.bins[bin];
      if (above > uncovered) break;
    }
    const Duration needed = std::min(static_cast<std::int64_t>(bin + 1) * bin_width + margin_, longest);
    target_ = total < enough_cases ? std::max(target_, needed) : needed;
  }

  double share_;
  Duration margin_;
  Duration target_;
  Duration delay_;
  Time steered_;
  Time turned_;
  Histogram older_;
  Histogram newer_;
  bool observed_ = false;
};

}  // namespace flockwire::native
