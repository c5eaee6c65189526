#pragma once

#include "protocols/flightgear/presenter/remote_pilot.hpp"

#include <flockwire/core/node.hpp>

#include <functional>
#include <map>
#include <string>

namespace flockwire::presenter {

/// Shows other aircraft to one unpatched FlightGear, each at the moment we choose.
class SimulatorFeed {
 public:
  static constexpr std::size_t max_pilots = 1000;

  using Pilots = std::map<std::string, RemotePilot, std::less<>>;
  /// The lead at which to show a pilot, or nothing for the smooth past.
  using Policy = std::function<std::optional<Duration>(std::string_view callsign, const RemotePilot& pilot)>;

  explicit SimulatorFeed(Policy policy) : policy_(std::move(policy)) {}

  /// A position message from the pilot's own simulator. Returns false if another one is being served.
  bool receive_own(const Endpoint& from, const flightgear::MessageView& message, Time now);
  /// A position message about another aircraft.
  void receive(const flightgear::MessageView& message, Time arrival);

  void advance(Time now, DatagramSink& out);
  Time next_deadline() const;

  /// Asks the policy again for every pilot.
  void review();

  /// Where the simulator is, while it is sending.
  const std::optional<Endpoint>& simulator() const { return simulator_; }
  const std::string& own_callsign() const { return own_callsign_; }
  const SimulatorClock& clock() const { return clock_; }
  const Pilots& pilots() const { return pilots_; }
  double distance_m(const RemotePilot& pilot) const { return glm::distance(pilot.position_m(), own_position_m_); }

 private:
  void review(std::string_view callsign, RemotePilot& pilot);

  Policy policy_;
  std::optional<Endpoint> simulator_;
  std::string own_callsign_;
  Vec3 own_position_m_{0};
  SimulatorClock clock_;
  Pilots pilots_;
};

}  // namespace flockwire::presenter
