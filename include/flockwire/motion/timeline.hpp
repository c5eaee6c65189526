#pragma once

#include <flockwire/core/time.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <type_traits>

namespace flockwire::motion {

/// Floats move evenly from `from` to `to`; anything else switches on reaching `to`. Overload it beside your own type.
template <class T>
T blend(const T& from, const T& to, double fraction) {
  if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(from + (to - from) * fraction);
  } else {
    return fraction < 1 ? from : to;
  }
}

/// The recent history of a value that travels with the motion, such as gear, flaps or lights. Read it at
/// Follower::shown_stamp(). It is never predicted: past either end it holds. The default capacity is 3 s at 10 Hz.
template <class T, std::size_t Capacity = 32>
class Timeline {
 public:
  /// Late values are ignored, but one over a second late means the sender's clock was set back.
  void push(Duration stamp, const T& value) {
    if (size_ > 0 && stamp <= entries_[size_ - 1].stamp) {
      const Duration late = entries_[size_ - 1].stamp - stamp;
      if (late > Duration{} && late <= std::chrono::seconds{1}) return;
      size_ = late == Duration{} ? size_ - 1 : 0;
    }
    if (size_ == Capacity) {
      std::rotate(entries_.begin(), entries_.begin() + 1, entries_.end());
      --size_;
    }
    entries_[size_].stamp = stamp;
    entries_[size_++].value = value;
  }

  std::optional<T> at(Duration stamp) const {
    if (size_ == 0) return std::nullopt;
    std::size_t next = size_;
    while (next > 0 && entries_[next - 1].stamp > stamp) --next;
    if (next == 0) return entries_[0].value;
    const Entry& before = entries_[next - 1];
    if (next == size_) return before.value;
    const Entry& after = entries_[next];
    return blend(before.value, after.value, to_seconds(stamp - before.stamp) / to_seconds(after.stamp - before.stamp));
  }

 private:
  struct Entry {
    Duration stamp{};
    T value{};
  };
  std::array<Entry, Capacity> entries_{};
  std::size_t size_ = 0;
};

}  // namespace flockwire::motion
