#pragma once

#include "motion/link_meter.hpp"
#include "protocols/flightgear/presenter/display_steering.hpp"
#include "protocols/flightgear/presenter/property_track.hpp"
#include "protocols/flightgear/presenter/send_budget.hpp"

#include <flockwire/motion/follower.hpp>

#include <deque>
#include <optional>

namespace flockwire::presenter {

/// Another pilot's messages, turned into an even stream of states that are stamped with the simulator's own clock.
class RemotePilot {
 public:
  /// If the simulator's frames are not followed, call assume_frames() in place of on_frame().
  RemotePilot(const SharedMessage& first, Time arrival, bool follows_frames);

  void receive(const SharedMessage& message, Time arrival);
  /// With no lead the pilot is shown slightly in the past, where nothing needs predicting.
  void set_lead(std::optional<Duration> lead);
  void set_interval(Duration interval);

  /// `never` once the pilot has fallen silent and come to rest.
  Time next_message() const {
    return resting_ || (follows_frames_ && steering_.is_pulling_down()) ? never : next_message_;
  }
  /// `read_to_draw` is that of DisplaySteering::Outlook, or nothing if the simulator needs no steering.
  flightgear::Packet take_message(Time now, Duration reading, std::optional<Duration> read_to_draw);
  void on_frame(const Frame& frame, Release release, Time next_sure_moment);
  void assume_frames(Time now, Duration usual_frame) { steering_.assume_frames(now, usual_frame); }
  void note_later_drawing(Duration later) { steering_.note_later_drawing(later); }
  void realign(Time now);

  const DisplaySteering& steering() const { return steering_; }
  const motion::ClockEstimator& clock() const { return follower_.clock(); }
  const motion::LinkMeter& meter() const { return meter_; }
  std::optional<Duration> lead() const { return lead_; }
  /// How far behind its fastest packets it is shown when it is in the past.
  Duration past_lag() const { return stamp_lead() - follower_.smooth_lead(); }
  Duration interval() const { return interval_; }
  /// Its newest message's.
  const motion::Sample& sample() const { return sample_; }
  Time heard_at() const { return heard_at_; }
  /// The RMS distance between what was shown and what its messages later said of those moments.
  double prediction_error_m() const { return std::sqrt(squared_miss_m2_); }

 private:
  struct Showing {
    Duration stamp;
    Vec3 position_m;
    Vec3 velocity_mps;
  };

  /// How far ahead of the simulator's clock we stamp.
  Duration stamp_lead() const;
  void note_miss(const motion::Sample& sample);

  motion::Follower follower_;
  motion::LinkMeter meter_;
  PropertyTrack properties_;
  DisplaySteering steering_;
  motion::Sample sample_;
  Time heard_at_;
  std::optional<Duration> lead_;
  Duration interval_ = usual_interval;
  Time next_message_;
  std::optional<Duration> last_stamp_;
  bool follows_frames_;
  bool resting_ = false;
  std::deque<Showing> showings_;
  double squared_miss_m2_ = 0;
};

}  // namespace flockwire::presenter
