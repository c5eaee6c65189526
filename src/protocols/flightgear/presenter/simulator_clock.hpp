#pragma once

#include <flockwire/motion/clock_estimator.hpp>
#include <flockwire/motion/detail/playhead.hpp>

#include <chrono>
#include <cstdint>
#include <deque>

namespace flockwire::presenter {

/// The clock of the pilot's own simulator, learnt from the messages that it sends.
class SimulatorClock {
 public:
  enum class Beat : std::uint8_t {
    steady,
    /// Its clock stands still in its messages, as during an instant replay.
    repeated,
    /// It hung, restarted or had its clock set, so what it has made of our messages meanwhile is unknown.
    disturbed,
  };

  /// A simulator that has said nothing for this long, beyond its usual interval, has hung.
  static constexpr Duration hang = std::chrono::seconds{1};

  /// The clock advances in the steps of the flight model, unless the aircraft has chosen others.
  static constexpr double step_s = 1.0 / 120;

  /// On our own computer its clock runs at our clock's rate, which is then not left to be estimated.
  explicit SimulatorClock(bool on_this_computer = false) : on_this_computer_(on_this_computer) {}

  Beat observe(Duration stamp, Duration interval, Time arrival);

  /// What its clock reads at `now`, changing smoothly.
  Duration reading(Time now) { return playhead_.advance(now); }
  /// Its stamps are taken to be of the moment when they would have arrived, had they been as prompt as its
  /// promptest recent message.
  Time to_local(Duration stamp) const;
  Duration to_stamp(Time moment) const;
  /// How much later than that it usually gets to the network.
  Duration usual_lateness() const { return from_seconds(lateness_s_); }
  /// What its clock read for a frame that got to the network at this moment. It is right on average.
  Duration frame_clock(Time read_at) const;
  /// Between its messages, as it claims.
  Duration interval() const { return interval_; }
  /// Whether its last message repeated the stamp of the one before.
  bool has_stopped() const { return has_stopped_; }
  Time heard_at() const { return heard_at_; }
  Time hung_at() const { return heard_at_ + interval_ + hang; }

 private:
  struct Message {
    Duration stamp{};
    Time arrival{};
  };

  Duration last_step_before(Time read_at) const;
  void note_promptness(const Message& message);
  /// Seconds by which a message was later than another.
  double later_s(const Message& message, const Message& other) const;

  bool on_this_computer_;
  motion::ClockEstimator clock_;
  /// Its seconds in one of ours.
  double pace_ = 1;
  /// The promptest recent message, then each that will be the promptest once those before it are too old.
  std::deque<Message> promptest_{Message{}};
  motion::detail::Playhead playhead_;
  Duration newest_{};
  Duration interval_{};
  Time heard_at_{};
  bool has_stopped_ = false;
  double lateness_s_ = 0;
  /// Whether its stamps advance by whole steps, and by how much last_step_before() is usually too late.
  bool has_steps_ = false;
  double step_error_s_ = 0;
  int lateness_count_ = 0;
};

}  // namespace flockwire::presenter
