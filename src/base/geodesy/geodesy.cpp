#include <flockwire/geodesy/geodesy.hpp>

#include <GeographicLib/Geocentric.hpp>

#include <cmath>

namespace flockwire::geo {
namespace {

Quat turn(const Vec3& axis, double angle_deg) {
  return from_rotation_vector(axis * radians(angle_deg));
}

constexpr Vec3 x_axis{1, 0, 0};
constexpr Vec3 y_axis{0, 1, 0};
constexpr Vec3 z_axis{0, 0, 1};

}  // namespace

Vec3 to_ecef(const Geodetic& place) {
  Vec3 ecef{0};
  GeographicLib::Geocentric::WGS84().Forward(place.lat_deg, place.lon_deg, place.alt_m, ecef.x, ecef.y, ecef.z);
  return ecef;
}

Geodetic to_geodetic(const Vec3& ecef_m) {
  Geodetic place;
  GeographicLib::Geocentric::WGS84().Reverse(ecef_m.x, ecef_m.y, ecef_m.z, place.lat_deg, place.lon_deg, place.alt_m);
  return place;
}

Quat ned_to_ecef(const Geodetic& place) {
  return turn(z_axis, place.lon_deg) * turn(y_axis, -place.lat_deg - 90);
}

Quat to_attitude(const Geodetic& place, const Euler& angles) {
  return ned_to_ecef(place) * turn(z_axis, angles.heading_deg) * turn(y_axis, angles.pitch_deg) *
         turn(x_axis, angles.roll_deg);
}

Euler to_euler(const Geodetic& place, const Quat& attitude) {
  const Quat local = glm::normalize(glm::conjugate(ned_to_ecef(place)) * attitude);
  const Vec3 forward = local * x_axis;
  const Vec3 right = local * y_axis;
  const double level = std::hypot(forward.x, forward.y);
  // Pointing straight up or down, heading and roll are one rotation; call it heading.
  const bool vertical = level < 1e-9;
  const double heading = degrees(vertical ? std::atan2(-right.x, right.y) : std::atan2(forward.y, forward.x));
  return {.heading_deg = std::fmod(heading + 360, 360),
          .pitch_deg = degrees(std::atan2(-forward.z, level)),
          .roll_deg = vertical ? 0 : degrees(std::atan2(right.z, (local * z_axis).z))};
}

}  // namespace flockwire::geo
