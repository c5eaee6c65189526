#pragma once

// An aircraft as XPMP2 shares it: its pose, its description and its animation values.

#include <flockwire/geodesy/geodesy.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

namespace flockwire::xpmp2 {

/// From 1 to max_aircraft_id; usually the Mode S address.
using AircraftId = std::uint32_t;
inline constexpr AircraftId max_aircraft_id = 0xffffff;

/// A text field of fixed width. From the network it may hold any bytes: escape it before showing it.
template <std::size_t Width>
struct Text {
  constexpr Text() = default;
  /// Longer text is cut, between UTF-8 characters.
  constexpr Text(std::string_view text) {  // NOLINT(google-explicit-constructor): fields are assigned like strings.
    std::size_t size = std::min(text.size(), Width);
    while (size > 0 && size < text.size() && (text[size] & 0xc0) == 0x80) --size;
    std::copy_n(text.begin(), size, bytes.begin());
  }
  constexpr Text(const char* text) : Text(std::string_view(text)) {}  // NOLINT(google-explicit-constructor)

  constexpr std::string_view view() const {
    const std::string_view all(bytes.data(), Width);
    return all.substr(0, all.find('\0'));
  }
  bool operator==(const Text&) const = default;

  std::array<char, Width> bytes{};
};

/// Names a CSL model, which every PC must have installed.
struct ModelReference {
  Text<20> short_id;
  std::uint16_t package_hash = 0;

  bool operator==(const ModelReference&) const = default;
};

/// Of a package's EXPORT_NAME.
std::uint16_t package_hash(std::string_view export_name);
/// From what follows OBJ8_AIRCRAFT in a package's xsb_aircraft.txt.
std::string_view short_model_id(std::string_view model_id);

/// For TCAS and map tools. The sender keeps the last byte of each for a terminator.
struct FlightInfo {
  Text<10> registration;
  Text<40> manufacturer;
  Text<40> model_name;
  Text<40> airline_name;
  Text<10> flight_number;
  Text<5> origin;
  Text<5> destination;

  bool operator==(const FlightInfo&) const = default;
};

struct Contrails {
  /// At most 7.
  std::uint8_t count = 0;
  std::uint8_t spacing_m = 5;
  std::uint8_t lifetime_s = 25;

  bool operator==(const Contrails&) const = default;
};

/// What only a full record carries.
struct Description {
  /// ICAO type designator and operator.
  Text<4> type;
  Text<4> airline;
  ModelReference model;
  Text<23> label;
  std::array<std::uint8_t, 3> label_rgb{255, 255, 0};
  /// Each step ranks like 10 nautical miles more distance.
  std::int16_t tcas_priority = 1;
  bool visible = true;
  /// If cleared, the aircraft stays on TCAS and the map but has no 3D model.
  bool render = true;
  bool draw_label = true;
  bool on_ground = false;
  Contrails contrails;
  FlightInfo info;

  bool operator==(const Description&) const = default;
};

/// The animation values, in the order of the wire. Those that end in 1 are followed by engines 2 to 4.
enum class Part : std::uint8_t {
  gear,
  nose_wheel_deg,
  flaps,
  spoilers,
  speed_brake,
  slats,
  wing_sweep,
  thrust,
  yoke_pitch,
  yoke_heading,
  yoke_roll,
  thrust_reverse,
  taxi_lights,
  landing_lights,
  beacon_lights,
  strobe_lights,
  nav_lights,
  nose_gear_deflection_m,
  tire_deflection_m,
  tire_angle_deg,
  tire_rpm,
  tire_radps,
  engine_angle_deg,
  engine_rpm,
  engine_radps,
  prop_angle_deg,
  prop_rpm,
  prop_radps,
  reverser_deployed,
  engine_angle_deg_1,
  engine_rpm_1 = 33,
  engine_radps_1 = 37,
  touch_down = 41,
};
inline constexpr std::size_t part_count = 42;

struct PartInfo {
  /// X-Plane's name for it, under `libxplanemp/`.
  std::string_view dataref;
  float min = 0;
  float max = 1;
  /// For an angle that receivers turn themselves, and that only full records carry: the index of its rpm. Else 0.
  std::uint8_t turned_by = 0;

  /// The nearest code. Values outside the range take its ends.
  std::uint8_t encode(float value) const;
  float decode(std::uint8_t code) const { return min + (max - min) * static_cast<float>(code) / 255; }
};

const std::array<PartInfo, part_count>& parts();

struct Animation {
  float& operator[](Part part) { return values[static_cast<std::size_t>(part)]; }
  float operator[](Part part) const { return values[static_cast<std::size_t>(part)]; }
  bool operator==(const Animation&) const = default;

  std::array<float, part_count> values{};
};

/// Altitude is the simulator's own, which both X-Plane and FlightGear use without a geoid.
struct Pose {
  geo::Geodetic place;
  geo::Euler angles;
};

struct Aircraft {
  AircraftId id = 0;
  Pose pose;
  Description description;
  Animation animation;
};

}  // namespace flockwire::xpmp2
