#pragma once

#include "protocols/flightgear/presenter/display_steering.hpp"

#include <flockwire/flightgear/message.hpp>
#include <flockwire/motion/follower.hpp>

#include <vector>

namespace flockwire::presenter {

/// Another pilot's messages, turned into an even stream of states for the moments that the simulator draws.
class RemotePilot {
 public:
  RemotePilot(const flightgear::MessageView& first, Time arrival);

  void receive(const flightgear::MessageView& message, Time arrival);
  /// With no lead the pilot is shown slightly in the past, where nothing needs predicting.
  void set_view(std::optional<Duration> lead, bool distant);

  /// `never` once the pilot has fallen silent and come to rest.
  Time next_message() const { return resting_ ? never : steering_.next_message(); }
  flightgear::Packet take_message(Time now, SimulatorClock& simulator);

  DisplaySteering& steering() { return steering_; }
  const motion::ClockEstimator& clock() const { return follower_.clock(); }
  const motion::LinkMeter& meter() const { return meter_; }
  std::optional<Duration> lead() const { return lead_; }
  const Vec3& position_m() const { return position_m_; }
  Duration newest_stamp() const { return newest_stamp_; }
  Time heard_at() const { return heard_at_; }

 private:
  struct Waiting {
    Duration stamp;
    /// Of its text properties, which carry chat and events and so must not be skipped.
    std::size_t text_hash;
    flightgear::Packet packet;
  };

  motion::Shown show(Time moment);
  void advance_properties();

  motion::Follower follower_;
  motion::LinkMeter meter_;
  DisplaySteering steering_;
  /// The message whose properties are being passed on, then those that are not yet due.
  std::vector<Waiting> messages_;
  std::optional<Duration> lead_;
  Duration interval_{};
  Duration newest_stamp_{};
  Vec3 position_m_{0};
  Time heard_at_{};
  Time shown_at_{};
  motion::Shown shown_;
  bool resting_ = false;
};

}  // namespace flockwire::presenter
