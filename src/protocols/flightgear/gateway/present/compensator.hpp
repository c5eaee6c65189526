#pragma once

#include "protocols/flightgear/gateway/present/allowance.hpp"
#include "protocols/flightgear/gateway/roster.hpp"
#include "protocols/flightgear/gateway/router.hpp"
#include "server/report.hpp"

#include <memory>
#include <set>
#include <unordered_map>

namespace flockwire::server::fg {

struct Viewer;

/// How well a pilot sees one aircraft, as standard deviations in metres.
struct Sighting {
  double off_m() const;

  /// Null if no aircraft is in the present. The figures are then for one at `typical_speed_kt`.
  const Pilot* aircraft = nullptr;
  double by_own_link_m = 0;
  double by_their_link_m = 0;
  double by_display_m = 0;
  double by_prediction_m = 0;

  static constexpr double typical_speed_kt = 300;
};

/// Compensates lag for pilots who have no proxy, its *viewers*, by running the proxy's presenter for each of them.
///
/// FlightGear 2024.1 never recovers from a stamp that goes far back. So a viewer gets every aircraft on its own clock:
/// the nearest as predicted states from here, and the others from the router, changed in nothing but their stamps. An
/// aircraft can then pass from one way to the other at any time.
class Compensator {
 public:
  Compensator(const Roster& roster, Router& router, const Settings& settings);
  ~Compensator();
  Compensator(const Compensator&) = delete;
  Compensator& operator=(const Compensator&) = delete;

  /// Call it when the settings have changed. Viewers keep their own clocks even when it is turned off.
  void configure();
  /// Call it for each position message, just before that is routed.
  void take(Pilot& sender, const flightgear::MessageView& message, Time now) {
    if (settings_.present != presenter::Present::nobody || !last_speakers_.empty()) take_position(sender, message, now);
  }
  /// Every release of the proxy pings its server, and no simulator does.
  void note_ping(Pilot& pilot);
  /// Call it before the pilot leaves or moves.
  void remove(const Pilot& pilot);
  /// Call it four times a second, with the share of that time in which this thread was at work.
  void note_load(double busy_share);

  void advance(Time now, DatagramSink& out);
  Time next_deadline() const;

  /// The first of a viewer's wingmen, or else the nearest. Nothing if the pilot is no viewer.
  std::optional<Sighting> sighting(const Pilot& pilot) const;
  bool is_viewer(const Pilot& pilot) const { return find_viewer(pilot.slot) != nullptr; }
  bool shows_any() const { return shown_count_ > 0; }
  bool is_shedding() const { return allowance_.for_one() < PresentAllowance::max_for_one; }
  void report(Report& report) const;

 private:
  struct Member {
    std::unique_ptr<Viewer> viewer;
    /// The viewers who are shown this aircraft in the present.
    std::vector<world::Slot> watchers;
    /// Since when it has been sending, and how often another callsign has spoken from its endpoint in between.
    std::optional<Time> first_heard_at;
    unsigned interruptions = 0;
  };
  struct Candidate {
    /// Negative for a wingman.
    double rank;
    world::Slot slot;
  };

  Viewer* find_viewer(world::Slot slot) const { return slot < members_.size() ? members_[slot].viewer.get() : nullptr; }
  void take_position(Pilot& sender, const flightgear::MessageView& message, Time now);
  /// Whether the pilot has turned out to be a simulator without a proxy.
  bool recognise(Pilot& pilot, Time now);
  void give_originals(Pilot& pilot);
  void follow_viewer(const Pilot& pilot, const flightgear::MessageView& message, Time now);
  void pass_to_watchers(const Pilot& sender, const flightgear::MessageView& message, Time now);
  static void feed_waiting(Viewer& viewer);
  void find_candidates(const Pilot& pilot, const Viewer& viewer, double latest_stamp_s);
  void choose(const Pilot& pilot, Viewer& viewer, double latest_stamp_s, Time now);
  void stop_showing(world::Slot viewer, world::Slot aircraft);
  void show_at_most(world::Slot viewer, std::size_t count);
  void drop_viewer(world::Slot slot);
  void schedule(world::Slot slot, Viewer& viewer);

  const Roster& roster_;
  Router& router_;
  const Settings& settings_;
  std::vector<Member> members_;
  std::size_t viewer_count_ = 0;
  std::set<std::pair<Time, world::Slot>> deadlines_;
  std::unordered_map<Endpoint, world::Slot> last_speakers_;
  std::vector<Candidate> candidates_;
  /// Until then, a simulator may still remember the stamps that it got from a server that did not compensate.
  std::optional<Time> originals_remembered_until_;

  PresentAllowance allowance_;
  std::size_t shown_count_ = 0;
  /// Since the last note_load().
  std::uint64_t messages_ = 0;
  std::uint64_t messages_while_behind_ = 0;
  /// The router's count, as of then.
  std::uint64_t late_messages_ = 0;
  std::uint64_t sent_ = 0;
};

}  // namespace flockwire::server::fg
