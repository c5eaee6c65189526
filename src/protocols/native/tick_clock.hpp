#pragma once

#include <flockwire/native/peer.hpp>

#include <algorithm>
#include <optional>

namespace flockwire::native {

/// Counts fixed ticks. Tick n is at n periods on the server's clock, so every side numbers them alike.
class TickClock {
 public:
  /// Zero means that there are no ticks. It is whole microseconds, as stamps are.
  Duration period{};

  bool runs() const { return period > Duration{}; }
  const std::optional<std::int64_t>& last() const { return last_; }

  /// The latest tick that is due at that stamp.
  std::int64_t due_at(Duration stamp) const { return stamp / period - (stamp % period < Duration{} ? 1 : 0); }
  Tick describe(std::int64_t number, Duration clock_offset) const {
    return {number, Time{number * period - clock_offset}, to_seconds(period)};
  }

  /// Takes the next tick if it is due. No number comes twice, even if the stamps go back.
  std::optional<std::int64_t> take(Duration stamp) {
    if (!runs() || (last_ && due_at(stamp) <= *last_)) return std::nullopt;
    last_ = last_ ? std::max(*last_ + 1, due_at(stamp - longest_catch_up)) : due_at(stamp);
    return last_;
  }

 private:
  /// A program that has stalled must not fall further behind by stepping through all that it missed.
  static constexpr Duration longest_catch_up = std::chrono::milliseconds{250};

  std::optional<std::int64_t> last_;
};

}  // namespace flockwire::native
