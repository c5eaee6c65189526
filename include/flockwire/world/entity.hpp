#pragma once

#include <flockwire/motion/sample.hpp>

#include <cstdint>
#include <optional>
#include <string>

namespace flockwire::world {

/// Never zero, and not reused by one World until 2^32 have been given out.
enum class EntityId : std::uint32_t {};

/// What a thing is. All of it is text from the network: escape it before showing it.
struct Identity {
  /// Callsign or label.
  std::string name;
  /// In the source protocol's own terms, such as a FlightGear model path.
  std::string model;
  /// ICAO type designator and operator, where the source has them.
  std::string type;
  std::string airline;

  bool operator==(const Identity&) const = default;
};

/// The moving parts and lights that simulators have in common. Ratios run from 0 to 1.
struct Controls {
  float gear = 0;
  float flaps = 0;
  float slats = 0;
  float spoilers = 0;
  float speed_brake = 0;
  float thrust = 0;
  float engine_rpm = 0;
  bool nav_lights = false;
  bool beacon = false;
  bool strobes = false;
  bool landing_lights = false;
  bool taxi_lights = false;
  bool on_ground = false;

  bool operator==(const Controls&) const = default;
};

/// For motion::Timeline: parts move evenly and switches flip.
Controls blend(const Controls& from, const Controls& to, double fraction);

/// How an entity's updates are reaching us.
struct LinkQuality {
  /// One way, where it can be known.
  std::optional<Duration> delay;
  Duration jitter{};
  double drift_ppm = 0;
  /// From 0 to 1.
  double loss = 0;
};

struct Update {
  motion::Sample sample;
  /// Our best estimate of `sample.stamp` on the local clock.
  Time sampled_at{};
  Controls controls;
  LinkQuality link;
};

/// Who speaks for an entity.
struct Owner {
  std::string protocol;
  /// The peer, in words for an operator: an address, a relay's name.
  std::string origin;
  /// Whether its entities may be passed on to other servers, or only to this one's own clients.
  bool relayable = false;

  bool operator==(const Owner&) const = default;
};

struct Entity {
  EntityId id{};
  Owner owner;
  Identity identity;
  Update latest;
  Time heard_at{};
};

}  // namespace flockwire::world
