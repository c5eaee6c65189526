#include "inspect/state_fields.hpp"

#include <flockwire/geodesy/geodesy.hpp>

#include <nlohmann/json.hpp>

namespace flockwire::inspect {
namespace {

/// So that 0.1 + 0.2 does not print seventeen digits.
double to_places(double value, double scale) {
  return std::abs(value) < 1e9 ? std::round(value * scale) / scale + 0.0 : value;
}

Json json_triple(const Vec3& vector) {
  return {to_places(vector.x, 1e6), to_places(vector.y, 1e6), to_places(vector.z, 1e6)};
}

Json json_controls(const world::Controls& c) {
  const auto ratio = [](float value) { return to_places(value, 1e3); };
  return {{"gear", ratio(c.gear)},
          {"flaps", ratio(c.flaps)},
          {"slats", ratio(c.slats)},
          {"spoilers", ratio(c.spoilers)},
          {"speed_brake", ratio(c.speed_brake)},
          {"thrust", ratio(c.thrust)},
          {"engine_rpm", ratio(c.engine_rpm)},
          {"nav_lights", c.nav_lights},
          {"beacon", c.beacon},
          {"strobes", c.strobes},
          {"landing_lights", c.landing_lights},
          {"taxi_lights", c.taxi_lights},
          {"on_ground", c.on_ground}};
}

}  // namespace

void add_state_fields(Json& fields, const world::Identity& identity, const Kinematics& state,
                      const world::Controls& controls, bool on_globe) {
  fields["name"] = identity.name;
  fields["model"] = identity.model;
  if (!identity.type.empty()) fields["type"] = identity.type;
  if (!identity.airline.empty()) fields["airline"] = identity.airline;
  fields["on_globe"] = on_globe;
  fields["ecef_m"] = json_triple(state.position_m);
  const Quat& q = state.attitude;
  fields["attitude"] = {to_places(q.w, 1e8), to_places(q.x, 1e8), to_places(q.y, 1e8), to_places(q.z, 1e8)};
  fields["velocity_mps"] = json_triple(state.velocity_mps);
  fields["body_rate_radps"] = json_triple(state.body_rate_radps);
  if (on_globe) {
    const geo::Geodetic place = geo::to_geodetic(state.position_m);
    const geo::Euler angles = geo::to_euler(place, state.attitude);
    fields["lat_deg"] = to_places(place.lat_deg, 1e8);
    fields["lon_deg"] = to_places(place.lon_deg, 1e8);
    fields["alt_m"] = to_places(place.alt_m, 1e3);
    fields["heading_deg"] = to_places(angles.heading_deg, 1e3);
    fields["pitch_deg"] = to_places(angles.pitch_deg, 1e3);
    fields["roll_deg"] = to_places(angles.roll_deg, 1e3);
  }
  if (controls != world::Controls{}) fields["controls"] = json_controls(controls);
}

}  // namespace flockwire::inspect
