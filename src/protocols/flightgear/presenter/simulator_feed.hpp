#pragma once

#include "protocols/flightgear/presenter/far_link.hpp"
#include "protocols/flightgear/presenter/remote_pilot.hpp"

#include <flockwire/core/node.hpp>

#include <functional>
#include <map>
#include <string>
#include <vector>

namespace flockwire::presenter {

/// Shows other aircraft to one unpatched FlightGear, each at the moment we choose. The proxy has one, and a server that
/// compensates lag has one for each pilot.
class SimulatorFeed {
 public:
  /// Beyond this many, the farthest give way.
  static constexpr std::size_t max_pilots = 1000;
  using Pilots = std::map<std::string, RemotePilot, std::less<>>;

  struct Options {
    /// The lead at which to show a pilot, or nothing for the smooth past.
    std::function<std::optional<Duration>(std::string_view callsign, const RemotePilot& pilot)> lead_for;
    /// A wingman comes before all others, at any distance. This and the probe may be empty.
    std::function<bool(std::string_view callsign)> is_wingman;
    FrameWatch::QueueProbe probe;
    /// In place of the one that the simulator's messages suggest.
    std::optional<Release> release;
    /// Whether the simulator is on the far side of a link. Its delay is then given to set_far_delay().
    bool is_far = false;
  };

  struct Ranked {
    Pilots::value_type* entry;
    bool is_wingman;
    /// Infinite for one who seems to have left.
    double distance_m;
  };

  explicit SimulatorFeed(Options options);
  SimulatorFeed(const SimulatorFeed&) = delete;
  SimulatorFeed& operator=(const SimulatorFeed&) = delete;

  /// A position message from the pilot's own simulator. Returns false if another one is being served.
  bool receive_own(const Endpoint& from, const flightgear::MessageView& message, Time now);
  /// A position message about another aircraft. Gives null if there is no room for it. Call review() after it.
  RemotePilot* receive(const SharedMessage& message, Time arrival);
  void forget(std::string_view callsign);
  /// One way. It must change gradually, and the leads must include it.
  void set_far_delay(Duration delay);
  /// For one who sends the simulator further messages on its clock: whether it would heed them now.
  bool take_leave_to_send(Time now);
  void advance(Time now, DatagramSink& out);
  Time next_deadline() const;
  /// Asks again for the lead of one pilot, or of all.
  void review(std::string_view callsign, RemotePilot& pilot) const {
    pilot.set_lead(options_.lead_for(callsign, pilot));
  }
  void review();

  /// Where the simulator is, while it is sending.
  const std::optional<Endpoint>& simulator() const { return simulator_; }
  const std::string& own_callsign() const { return own_callsign_; }
  const SimulatorClock& clock() const { return clock_; }
  const SimulatorKind& kind() const { return kind_; }
  /// What it is taken to be, whether or not that is known.
  Release release() const;
  /// How far the moment that it draws may be from the one that we mean.
  Duration display_uncertainty() const;
  const Pilots& pilots() const { return pilots_; }
  /// Wingmen, then the others from the nearest.
  const std::vector<Ranked>& ranking() const { return ranking_; }
  double distance_m(const RemotePilot& pilot) const {
    return glm::distance(pilot.sample().state.position_m, own_position_m_);
  }
  bool is_full() const { return pilots_.size() == max_pilots; }

 private:
  bool is_wingman(std::string_view callsign) const { return options_.is_wingman && options_.is_wingman(callsign); }
  bool make_room_for(const IndexedMessage& message);
  void rank(Time now);
  void realign_since(Time since, Time now);
  void follow_far_link(const FarLink& link);
  void on_frame(const Frame& frame);
  bool can_send(Duration reading, Time now) const;
  /// The simulator's clock when a message that we send now reaches it.
  Duration reading(Time now);
  std::optional<Duration> read_to_draw() const;
  void send_due(Time now, DatagramSink& out);
  void send(RemotePilot& pilot, Duration reading, Time now, DatagramSink& out);

  Options options_;
  std::optional<Endpoint> simulator_;
  std::string own_callsign_;
  Vec3 own_position_m_{0};
  Time own_moved_at_{};
  SimulatorKind kind_;
  SimulatorClock clock_;
  /// The first is unused if there is the second.
  FrameWatch frames_;
  std::optional<FarLink> far_;
  /// As far as the steering has been told: from our sending a message to its being drawn, and back.
  Duration far_round_trip_{};
  Pilots pilots_;
  std::vector<Ranked> ranking_;
  Time rank_at_ = never;
  SendWindow window_;
  Time send_at_ = never;
  /// The simulator's clock and ours at our last message.
  Duration last_reading_{};
  std::optional<Time> last_sent_at_;
};

}  // namespace flockwire::presenter
