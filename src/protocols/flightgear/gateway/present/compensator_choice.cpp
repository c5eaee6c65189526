// Which aircraft each viewer is shown in the present, and how well.

#include "protocols/flightgear/gateway/present/compensator.hpp"
#include "protocols/flightgear/gateway/present/viewer.hpp"

#include <flockwire/geodesy/geodesy.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace flockwire::server::fg {
namespace {

constexpr Duration least_choice_interval = std::chrono::milliseconds{500};
/// In a crowd the choice is made less often, so that its cost grows no faster than the crowd.
constexpr Duration choice_interval_per_candidate = std::chrono::milliseconds{5};
constexpr double mps_per_knot = geo::metres_per_nautical_mile / 3600;

}  // namespace

double Sighting::off_m() const {
  return std::hypot(std::hypot(by_own_link_m, by_their_link_m), by_display_m, by_prediction_m);
}

void Compensator::find_candidates(const Pilot& pilot, const Viewer& viewer, double latest_stamp_s) {
  // What `distant_nm` saves in bandwidth must not be spent here.
  const double distant_m = settings_.distant_nm > 0 ? settings_.distant_nm * geo::metres_per_nautical_mile : HUGE_VAL;
  const double within_m =
      std::min(settings_.present == presenter::Present::nearby ? settings_.nearby_m : HUGE_VAL, distant_m);
  const bool has_wingmen = pilot.profile && !pilot.profile->wingmen.empty();
  const double reach_m = std::min(pilot.range_m, has_wingmen ? HUGE_VAL : within_m * presenter::leaving_distance);
  router_.for_each_sender({pilot.latest.ecef_m, reach_m}, [&](world::Slot slot) {
    const Pilot& other = roster_.at(slot);
    if (slot == pilot.slot || slot >= members_.size() || other.is_observer() || other.latest.time_s > latest_stamp_s)
      return;
    double rank = glm::distance(other.latest.ecef_m, pilot.latest.ecef_m);
    if (std::ranges::find(viewer.shown, slot) != viewer.shown.end()) rank /= presenter::leaving_distance;
    if (has_wingmen && presenter::names(pilot.profile->wingmen, other.callsign.full_text())) rank = -1 / (1 + rank);
    if (rank < within_m) candidates_.push_back({rank, slot});
  });
}

void Compensator::choose(const Pilot& pilot, Viewer& viewer, double latest_stamp_s, Time now) {
  const bool wanted =
      settings_.present != presenter::Present::nobody && (!pilot.profile || pilot.profile->wants_compensation);
  const std::size_t room =
      std::min({allowance_.for_one(), PresentAllowance::max_in_all - shown_count_ + viewer.shown.size(),
                router_.full_rate_limit(pilot.slot)});
  candidates_.clear();
  if (wanted && room > 0) find_candidates(pilot, viewer, latest_stamp_s);
  viewer.choose_at =
      now + std::max(least_choice_interval, choice_interval_per_candidate * static_cast<int>(candidates_.size()));
  const auto chosen = std::span(candidates_).first(std::min(room, candidates_.size()));
  std::ranges::partial_sort(candidates_, candidates_.begin() + std::ssize(chosen), {}, &Candidate::rank);

  for (std::size_t i = viewer.shown.size(); i-- > 0;) {
    const world::Slot aircraft = viewer.shown[i];
    if (std::ranges::find(chosen, aircraft, &Candidate::slot) == chosen.end()) stop_showing(pilot.slot, aircraft);
  }
  for (const Candidate& candidate : chosen) {
    if (std::ranges::find(viewer.shown, candidate.slot) != viewer.shown.end()) continue;
    members_[candidate.slot].watchers.push_back(pilot.slot);
    ++shown_count_;
  }
  viewer.shown.resize(chosen.size());
  std::ranges::transform(chosen, viewer.shown.begin(), &Candidate::slot);
}

void Compensator::stop_showing(world::Slot viewer, world::Slot aircraft) {
  std::erase(members_[aircraft].watchers, viewer);
  std::erase(members_[viewer].viewer->shown, aircraft);
  std::erase_if(members_[viewer].viewer->waiting,
                [&](const Viewer::Waiting& waiting) { return waiting.sender == aircraft; });
  members_[viewer].viewer->feed.forget(roster_.at(aircraft).callsign.full_text());
  --shown_count_;
}

void Compensator::show_at_most(world::Slot viewer, std::size_t count) {
  const std::vector<world::Slot>& shown = members_[viewer].viewer->shown;
  while (shown.size() > count) stop_showing(viewer, shown.back());
}

void Compensator::note_load(double busy_share) {
  PresentAllowance::Load load{.busy_share = busy_share, .in_all = shown_count_};
  if (messages_ > 0) load.behind_share = static_cast<double>(messages_while_behind_) / static_cast<double>(messages_);
  // Compensation must go before any forwarding does.
  const std::uint64_t late = router_.shedder.late_messages();
  if (std::exchange(late_messages_, late) != late) load.behind_share = 1;
  messages_ = messages_while_behind_ = 0;
  for (const Member& member : members_) {
    if (member.viewer) load.most_for_one = std::max(load.most_for_one, member.viewer->shown.size());
  }
  allowance_.review(load);
  for (world::Slot slot = 0; slot < members_.size(); ++slot) {
    if (members_[slot].viewer) show_at_most(slot, allowance_.for_one());
  }
}

std::optional<Sighting> Compensator::sighting(const Pilot& pilot) const {
  const Viewer* viewer = find_viewer(pilot.slot);
  if (viewer == nullptr) return std::nullopt;
  Sighting sighting;
  double speed_mps = Sighting::typical_speed_kt * mps_per_knot;
  for (const world::Slot slot : viewer->shown) {
    const Pilot& other = roster_.at(slot);
    const auto remote = viewer->feed.pilots().find(other.callsign.full_text());
    // At rest, lag does not show, and the pilot wants to know how it will be in the air.
    constexpr double least_flying_mps = 20;
    if (remote == viewer->feed.pilots().end() || glm::length(other.latest.velocity_body_mps) < least_flying_mps)
      continue;
    speed_mps = glm::length(other.latest.velocity_body_mps);
    sighting = {.aircraft = &other,
                .by_their_link_m = speed_mps * to_seconds(other.delay.uncertainty),
                .by_prediction_m = remote->second.prediction_error_m()};
    break;
  }
  sighting.by_own_link_m = speed_mps * to_seconds(pilot.delay.uncertainty);
  sighting.by_display_m = speed_mps * to_seconds(viewer->feed.display_uncertainty());
  return sighting;
}

void Compensator::report(Report& report) const {
  if (settings_.present == presenter::Present::nobody && viewer_count_ == 0) return;
  report.gauge("flightgear_present_pilots", "Pilots whose lag the server compensates", viewer_count_);
  report.gauge("flightgear_present_aircraft", "Aircraft shown in the present, summed over those pilots", shown_count_);
  report.gauge("flightgear_present_limit", "The most aircraft that the load lets one pilot have in the present",
               allowance_.for_one());
  report.counter("flightgear_present_sent_total", "Datagrams with predicted motion sent to pilots", sent_);
  if (!is_shedding()) return;
  report.alerts.push_back(
      fmt::format("Under load, lag is compensated only for each pilot's nearest {} aircraft", allowance_.for_one()));
  report.status.push_back(report.alerts.back());
}

}  // namespace flockwire::server::fg
