#include "protocols/flightgear/gateway/fgms_text.hpp"

#include "base/core/text.hpp"

#include <flockwire/geodesy/geodesy.hpp>

#include <fmt/chrono.h>

#include <algorithm>

namespace flockwire::server::fg {
namespace {

std::string fgms_numbers(const Vec3& v) {
  return fmt::format("{} {} {}", fgms_number(v.x), fgms_number(v.y), fgms_number(v.z));
}

std::string fgms_place(const geo::Geodetic& place) {
  return fgms_numbers({place.lat_deg, place.lon_deg, place.alt_m / geo::metres_per_foot});
}

std::string fgms_time(Duration utc) {
  return fmt::format("{:%Y-%m-%d %H:%M:%S}", fmt::gmtime(std::chrono::floor<std::chrono::seconds>(utc).count()));
}

/// mpmap.js reads a line of the player list only if it has exactly one colon.
std::string list_word(std::string_view text) {
  std::string word = fgms_word(text);
  std::replace(word.begin(), word.end(), ':', '_');
  return word;
}

}  // namespace

std::string fgms_number(double value) {
  if (value == 0) return "0";
  double whole = 0;
  const double fraction = std::modf(std::min(std::abs(value), 1e18), &whole);
  const auto millionths = static_cast<std::uint32_t>(fraction * 1e6);
  return fmt::format("{}{}.{:0{}}", value < 0 ? "-" : "", static_cast<std::uint64_t>(whole), millionths,
                     millionths == 0 && fraction > 0 ? 1 : 6);
}

std::string fgms_word(std::string_view text) {
  std::string word = text.empty() ? "unknown" : printable(text);
  std::replace_if(
      word.begin(), word.end(), [](char c) { return c == ' ' || c == '@'; }, '_');
  if (word[0] == '#') word[0] = '_';
  return word;
}

std::string player_list(const Server& server, std::string_view server_name, std::string_view tracker_host) {
  std::string text = fmt::format(
      "# This is {}\n# FlightGear Multiplayer Server v{}\n# using protocol version v1.1 (LazyRelay enabled)\n",
      printable(server_name), fgms_version);
  if (!tracker_host.empty()) text += fmt::format("# This server is tracked: {}\n", printable(tracker_host));
  std::size_t count = server.roster().size();
  std::string lines;
  const auto add_line = [&](std::string_view callsign, std::string_view where, const Vec3& ecef_m,
                            const Vec3& orientation_rad, std::string_view model) {
    lines += fmt::format("{}@{}: {} {} {} {}\n", list_word(callsign), list_word(where), fgms_numbers(ecef_m),
                         fgms_place(geo::to_geodetic(ecef_m)), fgms_numbers(orientation_rad), list_word(model));
  };
  for (const Pilot* pilot : server.roster().in_order_of_joining()) {
    if (pilot->is_observer()) continue;
    const bool is_remote = pilot->origin.presence == Presence::remote;
    add_line(pilot->callsign.full_text(), is_remote ? server.describe_relay(pilot->origin) : "LOCAL",
             pilot->latest.ecef_m, pilot->latest.orientation_rad, pilot->model);
  }
  for (const auto& [id, entity] : server.all_entities().entities()) {
    if (entity.traits.sharing != world::Sharing::outline) continue;
    ++count;
    const Kinematics& state = entity.latest.sample.state;
    const std::string_view source = entity.owner.origin;
    add_line(entity.identity.name, source.substr(source.find(' ') + 1), state.position_m,
             geo::to_rotation_vector(state.attitude), entity.identity.model);
  }
  return fmt::format("{}# {} pilot(s) online\n{}", text, count, lines);
}

// In both reports, `test` stands where the protocol has a password.
std::string tracker_event(const Pilot& pilot, bool joined, Duration utc) {
  std::string_view aircraft = pilot.model;
  aircraft.remove_prefix(aircraft.rfind('/') + 1);
  aircraft = aircraft.substr(0, aircraft.find(".xml"));
  return fmt::format("{} {} test {} {}", joined ? "CONNECT" : "DISCONNECT", fgms_word(pilot.callsign.full_text()),
                     fgms_word(aircraft), fgms_time(utc));
}

std::string tracker_position(const Pilot& pilot, Duration utc) {
  const geo::Geodetic place = geo::to_geodetic(pilot.latest.ecef_m);
  const geo::Euler angles = geo::to_euler(place, geo::from_rotation_vector(pilot.latest.orientation_rad));
  return fmt::format("POSITION {} test {} {} {}", fgms_word(pilot.callsign.full_text()), fgms_place(place),
                     fgms_numbers({angles.heading_deg, angles.pitch_deg, angles.roll_deg}), fgms_time(utc));
}

}  // namespace flockwire::server::fg
