#pragma once

#include "protocols/flightgear/presenter/frame_watch.hpp"
#include "protocols/flightgear/presenter/release.hpp"

#include <cstdint>
#include <optional>
#include <vector>

namespace flockwire::presenter {

/// Chooses the `lag` field of one aircraft's messages so that FlightGear draws it at its own clock.
///
/// Our stamps are on the simulator's clock, which is all that its real-time and simple-time modes need. The default
/// mode draws at its clock plus an offset, which creeps towards a target: the newest message's `time - lag`, less its
/// clock. We follow that offset frame by frame in a model, and choose targets that hold it at zero. To learn the offset
/// we first pull it far down, since FlightGear takes a target that is far above it outright. docs/motion.md has more.
class DisplaySteering {
 public:
  /// How the next messages will be read.
  struct Outlook {
    /// The simulator's clock now.
    Duration reading{};
    /// Until this aircraft's next message.
    Duration interval{};
    /// From a frame's read to the clock of the frame that draws what it read.
    Duration read_to_draw{};
  };

  /// The target for a message that is sent now.
  Duration take_target(const Outlook& outlook, Time now);
  void on_frame(const Frame& frame, Release release);
  /// In place of on_frame(), where frames cannot be followed. It takes them to have come evenly since the last message.
  void assume_frames(Time now, Duration usual_frame);
  /// Messages turn out to be drawn this much later than we had thought, so the offset is that much lower.
  void note_later_drawing(Duration later) { offset_s_ -= to_seconds(later); }
  /// Call it when the offset may have run off unseen.
  void realign(Time now);

  /// Whether the offset is being pulled down. No further message is needed until that is done.
  bool is_pulling_down() const { return phase_ == Phase::pulling_down; }
  /// Whether the next message will set the offset, and so should be sent when it is known which frame reads it.
  bool is_pulled_down() const { return phase_ == Phase::pulled_down; }
  bool is_aligned() const { return phase_ == Phase::aligned; }
  Time realigned_at() const { return realigned_at_; }

 private:
  enum class Phase : std::uint8_t { unknown, pulling_down, pulled_down, resetting, aligned };
  struct Sent {
    Time at;
    Duration target;
  };

  void read(const Frame& frame);
  void draw(const Frame& frame);

  Phase phase_ = Phase::unknown;
  Time realigned_at_{};
  std::vector<Sent> unread_;
  /// That of the newest message that the simulator has read.
  std::optional<Duration> target_;
  /// The clock at which the last message was expected to be first drawn.
  Duration first_drawn_{};
  double offset_s_ = 0;
  int frames_pulled_down_ = 0;
};

}  // namespace flockwire::presenter
