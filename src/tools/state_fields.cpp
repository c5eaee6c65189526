#include "tools/state_fields.hpp"

#include <flockwire/geodesy/geodesy.hpp>

namespace flockwire::tools {
namespace {

void add_triple(JsonLine& line, std::string_view key, const Vec3& vector) {
  line.numbers(key, {vector.x, vector.y, vector.z}, 6);
}

void add_controls(JsonLine& line, const world::Controls& c) {
  line.open("controls");
  line.number("gear", c.gear, 3);
  line.number("flaps", c.flaps, 3);
  line.number("slats", c.slats, 3);
  line.number("spoilers", c.spoilers, 3);
  line.number("speed_brake", c.speed_brake, 3);
  line.number("thrust", c.thrust, 3);
  line.number("engine_rpm", c.engine_rpm, 3);
  line.flag("nav_lights", c.nav_lights);
  line.flag("beacon", c.beacon);
  line.flag("strobes", c.strobes);
  line.flag("landing_lights", c.landing_lights);
  line.flag("taxi_lights", c.taxi_lights);
  line.flag("on_ground", c.on_ground);
  line.close();
}

}  // namespace

void add_state_fields(JsonLine& line, const world::Identity& identity, const Kinematics& state,
                      const world::Controls& controls, bool on_globe) {
  line.text("name", identity.name);
  line.text("model", identity.model);
  if (!identity.type.empty()) line.text("type", identity.type);
  if (!identity.airline.empty()) line.text("airline", identity.airline);
  line.flag("on_globe", on_globe);
  add_triple(line, "ecef_m", state.position_m);
  line.numbers("attitude", {state.attitude.w, state.attitude.x, state.attitude.y, state.attitude.z}, 8);
  add_triple(line, "velocity_mps", state.velocity_mps);
  add_triple(line, "body_rate_radps", state.body_rate_radps);
  if (on_globe) {
    const geo::Geodetic place = geo::to_geodetic(state.position_m);
    const geo::Euler angles = geo::to_euler(place, state.attitude);
    line.number("lat_deg", place.lat_deg, 8);
    line.number("lon_deg", place.lon_deg, 8);
    line.number("alt_m", place.alt_m, 3);
    line.number("heading_deg", angles.heading_deg, 3);
    line.number("pitch_deg", angles.pitch_deg, 3);
    line.number("roll_deg", angles.roll_deg, 3);
  }
  if (controls != world::Controls{}) add_controls(line, controls);
}

}  // namespace flockwire::tools
