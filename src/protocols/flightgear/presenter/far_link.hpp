#pragma once

#include "protocols/flightgear/presenter/frame_rhythm.hpp"
#include "protocols/flightgear/presenter/release.hpp"
#include "protocols/flightgear/presenter/simulator_clock.hpp"
#include "protocols/flightgear/presenter/steady_frames.hpp"

namespace flockwire::presenter {

/// What we believe of a simulator on the far side of a link. Its frames cannot be followed one by one, as FrameWatch
/// does, so each message is timed for the frame that will draw it on average.
class FarLink {
 public:
  void on_own_message(Duration stamp, SimulatorClock::Beat beat, const SimulatorClock& clock);
  /// One way, for the fastest packets.
  void set_delay(Duration delay) { delay_ = delay; }

  Duration delay() const { return delay_; }
  Duration usual_frame() const { return steady_.is_steady() ? steady_.expected_frame() : rhythm_.frame(); }
  /// How far usual_frame() may be wrong.
  Duration frame_uncertainty() const;
  /// That of DisplaySteering::Outlook, for a message that would have arrived at the reading had it been fastest.
  Duration read_to_draw(Release release, const SimulatorClock& clock) const;

 private:
  Duration delay_{};
  Duration last_stamp_{};
  std::uint32_t stamps_ = 0;
  SteadyFrames steady_;
  FrameRhythm rhythm_;
};

}  // namespace flockwire::presenter
