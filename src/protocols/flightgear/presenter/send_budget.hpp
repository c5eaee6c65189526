// How much a simulator is sent. It reads its socket only once a frame, and what does not fit there is lost at random.
#pragma once

#include <flockwire/core/time.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>

namespace flockwire::presenter {

// Neither is a simple fraction of a frame rate or of 10 Hz, so frames fall evenly between our messages.
inline constexpr Duration close_interval = std::chrono::microseconds{30'902};
inline constexpr Duration usual_interval = std::chrono::microseconds{92'705};

/// Shares out the messages of a second, nearest aircraft first.
class RateShares {
 public:
  /// FlightGear predicts for 3 s, and forgets an aircraft after 10.
  static constexpr double least_rate_hz = 0.4;
  static constexpr double total_rate_hz = 600;
  /// So many of the first may have the close interval.
  static constexpr std::size_t close_aircraft = 6;

  explicit RateShares(std::size_t aircraft)
      : spare_hz_(total_rate_hz - least_rate_hz * static_cast<double>(aircraft)) {}

  /// The interval of the next aircraft. Each takes at most a share of what is left, so rates fall off gradually.
  Duration take(bool is_wingman, bool is_close) {
    const bool has_close_rate = is_wingman || (is_close && taken_ < close_aircraft);
    ++taken_;
    const double wanted_hz = 1 / to_seconds(has_close_rate ? close_interval : usual_interval) - least_rate_hz;
    const double given_hz = is_wingman ? wanted_hz : std::clamp(spare_hz_ / close_aircraft, 0.0, wanted_hz);
    spare_hz_ -= given_hz;
    return from_seconds(1 / (least_rate_hz + given_hz));
  }

 private:
  double spare_hz_;
  std::size_t taken_ = 0;
};

/// Counts what the simulator has not yet read. By default its socket holds 92 full messages on Linux, and 64 kB on
/// Windows.
class SendWindow {
 public:
  /// The last of the room is kept for urgent messages.
  bool has_room(bool urgent) const {
    return urgent ? messages_ < most_urgent_messages : messages_ < most_messages && bytes_ < most_bytes;
  }
  void note_sent(std::size_t bytes) {
    ++messages_;
    bytes_ += bytes;
  }

 private:
  static constexpr std::size_t most_messages = 62;
  static constexpr std::size_t most_bytes = 50'000;
  static constexpr std::size_t most_urgent_messages = 80;

  std::size_t messages_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace flockwire::presenter
