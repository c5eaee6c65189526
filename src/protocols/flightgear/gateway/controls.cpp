#include "protocols/flightgear/gateway/controls.hpp"

namespace flockwire::server::fg {
namespace {

namespace property {
constexpr flightgear::PropertyId flaps = 104;
constexpr flightgear::PropertyId speed_brake = 105;
constexpr flightgear::PropertyId gear_compression = 200;
constexpr flightgear::PropertyId gear_position = 201;
constexpr flightgear::PropertyId engine_n1 = 300;
constexpr flightgear::PropertyId engine_rpm = 302;
constexpr flightgear::PropertyId rotor_rpm = 800;
constexpr flightgear::PropertyId slats = 1001;
constexpr flightgear::PropertyId spoilers = 1003;
constexpr flightgear::PropertyId gear_lever = 1004;
constexpr flightgear::PropertyId nav_lights = 1005;
/// The step in id between one gear leg or engine and the next.
constexpr flightgear::PropertyId spacing = 10;
}  // namespace property

/// A usual piston engine's top speed, which stands for full thrust where there is no N1.
constexpr float full_piston_rpm = 2700;
constexpr double highest_rpm = 1e5;
constexpr double least_compression_on_ground = 0.01;

float within(double value, double high) {
  return value > 0 ? static_cast<float>(std::min(value, high)) : 0;
}

}  // namespace

world::Controls read_controls(const flightgear::MessageView& message) {
  world::Controls controls;
  std::optional<float> gear;
  for (const flightgear::RecordView record : message.records()) {
    const flightgear::PropertyId id = record.id();
    // These ids come first in both versions, so most of a message need not be read.
    if (id > property::nav_lights) break;
    switch (id) {
      case property::flaps:
        controls.flaps = within(record.number(), 1);
        break;
      case property::speed_brake:
        controls.speed_brake = within(record.number(), 1);
        break;
      case property::gear_compression:
      case property::gear_compression + property::spacing:
      case property::gear_compression + 2 * property::spacing:
        controls.on_ground |= record.number() > least_compression_on_ground;
        break;
      case property::gear_position:
      case property::gear_lever:
        gear = gear.value_or(within(record.number(), 1));
        break;
      case property::engine_n1:
        controls.thrust = within(record.number() / 100, 1);
        break;
      case property::engine_rpm:
      case property::rotor_rpm:
        controls.engine_rpm = std::max(controls.engine_rpm, within(record.number(), highest_rpm));
        break;
      case property::slats:
        controls.slats = within(record.number(), 1);
        break;
      case property::spoilers:
        controls.spoilers = within(record.number(), 1);
        break;
      case property::nav_lights:
        controls.nav_lights = record.number() > 0;
        break;
      default:
        break;
    }
  }
  controls.gear = gear.value_or(0);
  if (controls.thrust == 0) controls.thrust = within(controls.engine_rpm / full_piston_rpm, 1);
  controls.beacon = controls.thrust > 0;
  controls.strobes = controls.beacon && !controls.on_ground;
  return controls;
}

void append_controls(const world::Controls& controls, flightgear::Packet& packet) {
  const auto add = [&](int id, double value) {
    packet.append({static_cast<flightgear::PropertyId>(id), flightgear::Form::short_form, value});
  };
  add(flightgear::protocol_version_property, 2);
  add(property::flaps, controls.flaps);
  add(property::speed_brake, controls.speed_brake);
  // The receiver's model is unknown, so all five gear legs are set, and four engines.
  for (int leg = 0; leg < 5; ++leg) {
    add(property::gear_compression + leg * property::spacing, controls.on_ground ? 0.3 : 0);
    add(property::gear_position + leg * property::spacing, controls.gear);
  }
  for (int engine = 0; engine < 4; ++engine) {
    add(property::engine_n1 + engine * property::spacing, 100.0 * controls.thrust);
    add(property::engine_rpm + engine * property::spacing, controls.engine_rpm);
  }
  add(property::slats, controls.slats);
  add(property::spoilers, controls.spoilers);
  add(property::gear_lever, controls.gear > 0.5 ? 1 : 0);
  add(property::nav_lights, controls.nav_lights ? 1 : 0);
}

}  // namespace flockwire::server::fg
