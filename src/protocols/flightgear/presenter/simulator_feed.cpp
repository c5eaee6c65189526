#include "protocols/flightgear/presenter/simulator_feed.hpp"

namespace flockwire::presenter {
namespace {

/// As long as FlightGear and fgms wait.
constexpr Duration expiry = std::chrono::seconds{10};
constexpr Duration handover_silence = std::chrono::seconds{2};
constexpr double distant_m = 20e3;
/// More at once could overflow the simulator's socket.
constexpr int max_aligning = 4;

}  // namespace

bool SimulatorFeed::receive_own(const Endpoint& from, const flightgear::MessageView& message, Time now) {
  if (simulator_ != from) {
    if (simulator_ && now - clock_.heard_at() < handover_silence) return false;
    simulator_ = from;
    clock_ = {};
  }
  const flightgear::Motion motion = message.motion();
  own_callsign_ = message.callsign();
  own_position_m_ = motion.ecef_m;
  const Duration stamp = from_seconds(motion.time_s);
  const SimulatorClock::Beat beat = clock_.observe(stamp, now);
  int aligning = 0;
  for (auto& [callsign, pilot] : pilots_) {
    DisplaySteering& steering = pilot.steering();
    steering.on_own_message(stamp, now, beat);
    // A few milliseconds do not matter to an aircraft that is shown in the past anyway.
    const bool matters = pilot.lead() && pilot.next_message() != never && beat == SimulatorClock::Beat::steady;
    if (matters && steering.wants_to_align(now, clock_) && aligning++ < max_aligning) steering.align(clock_);
  }
  return true;
}

void SimulatorFeed::receive(const flightgear::MessageView& message, Time arrival) {
  auto entry = pilots_.find(message.callsign());
  if (entry != pilots_.end()) {
    entry->second.receive(message, arrival);
  } else if (pilots_.size() < max_pilots) {
    entry = pilots_.try_emplace(std::string(message.callsign()), message, arrival).first;
  } else {
    return;
  }
  review(entry->first, entry->second);
}

void SimulatorFeed::review(std::string_view callsign, RemotePilot& pilot) {
  pilot.set_view(policy_(callsign, pilot), distance_m(pilot) > distant_m);
}

void SimulatorFeed::review() {
  for (auto& [callsign, pilot] : pilots_) review(callsign, pilot);
}

void SimulatorFeed::advance(Time now, DatagramSink& out) {
  std::erase_if(pilots_, [now](const auto& entry) { return now >= entry.second.heard_at() + expiry; });
  if (simulator_ && now >= clock_.heard_at() + expiry) simulator_.reset();
  if (!simulator_) return;
  for (auto& [callsign, pilot] : pilots_) {
    if (pilot.next_message() <= now) out.send(*simulator_, pilot.take_message(now, clock_).bytes());
  }
}

Time SimulatorFeed::next_deadline() const {
  Time deadline = simulator_ ? clock_.heard_at() + expiry : never;
  for (const auto& [callsign, pilot] : pilots_) {
    deadline = std::min({deadline, pilot.heard_at() + expiry, simulator_ ? pilot.next_message() : never});
  }
  return deadline;
}

}  // namespace flockwire::presenter
