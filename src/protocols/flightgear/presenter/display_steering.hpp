#pragma once

#include "protocols/flightgear/presenter/simulator_clock.hpp"

namespace flockwire::presenter {

/// Chooses when to send one aircraft's messages, and their `time` and `lag`, so that we know which moment FlightGear
/// is drawing. docs/motion.md has the reasoning.
///
/// FlightGear draws an aircraft at its own clock plus an offset. It sets that offset outright from a first message, or
/// one over 10 s ahead, and otherwise lets it creep toward `newest time - lag`. It reads the network just after sending
/// its own message. So if every message in a quick series jumps ahead, and the series stops when the simulator's own
/// message arrives, the offset is known exactly. From there we follow the creep in a model.
class DisplaySteering {
 public:
  struct Cue {
    double time_s;
    double lag_s;
    /// The message must hold the aircraft's state at this moment.
    Time moment;
  };

  Time next_message() const { return series_ && !series_->started ? std::min(next_, series_->from) : next_; }
  /// `interval` is how long the next message may take.
  Cue take_cue(Time now, Duration interval, SimulatorClock& simulator);

  void on_own_message(Duration stamp, Time arrival, SimulatorClock::Beat beat);

  bool wants_to_align(Time now, const SimulatorClock& simulator) const;
  /// Runs a series up to the simulator's next message.
  void align(const SimulatorClock& simulator);
  /// Call when messages have paused, during which the offset has run off.
  void lose_track() { attempts_left_ = max_attempts; }

 private:
  static constexpr int max_attempts = 10;

  struct Series {
    Time from;
    bool started = false;
  };

  Cue stamped(Time now, Duration reading, Duration lag, Time moment);
  void end_series(Duration stamp, Time arrival, SimulatorClock::Beat beat);

  Time next_{};
  Time sent_at_{};
  std::optional<Series> series_;
  bool just_aligned_ = false;
  int attempts_left_ = max_attempts;
  unsigned alignments_ = 0;
  Time confirm_at_ = never;

  /// Whole hours added to our stamps. FlightGear's optional real-time mode ignores them, so it is right too.
  double hours_ = 0;
  double last_time_s_ = 0;
  /// `time - lag` of the latest message, without the hours.
  std::optional<Duration> target_;
  std::optional<Duration> own_stamp_;
  /// FlightGear's offset, without the hours.
  double offset_s_ = 0;
};

}  // namespace flockwire::presenter
