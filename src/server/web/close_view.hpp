#pragma once

#include <flockwire/io/simulated_link.hpp>
#include <flockwire/motion/follower.hpp>

#include <deque>
#include <vector>

namespace flockwire::server::web {

/// The demo formation as a distant pilot would see it: its messages cross a simulated link into the real tracker.
class CloseView {
 public:
  static const io::LinkProfile link;

  struct Poses {
    Kinematics truth;
    /// Interpolated one message behind the newest, as FlightGear draws it.
    Kinematics uncompensated;
    Kinematics tracked;
  };
  struct Frame {
    Time time;
    std::vector<Poses> aircraft;
  };

  /// The last two seconds. Nothing is computed while nobody looks.
  const std::deque<Frame>& frames_until(Time now);

 private:
  struct Receiver {
    io::SimulatedLink path;
    motion::Follower uncompensated;
    motion::Follower tracked;
  };

  void restart(Time time);
  void step();

  std::vector<Receiver> receivers_;
  std::deque<Frame> frames_;
  Time time_{};
  std::uint64_t steps_ = 0;
};

}  // namespace flockwire::server::web
