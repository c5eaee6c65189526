#include "check.h"

#include <flockwire/geodesy/geodesy.hpp>

using namespace flockwire;

int main() {
  CHECK(glm::distance(geo::to_ecef({.lat_deg = 0, .lon_deg = 90, .alt_m = 100}), Vec3{0, 6378237, 0}) < 1e-6);
  const geo::Geodetic place = geo::to_geodetic(geo::to_ecef({64, -22, 1000 * geo::metres_per_foot}));
  CHECK(std::abs(place.lat_deg - 64) < 1e-9 && std::abs(place.alt_m - 304.8) < 1e-6);
  const geo::Euler angles = geo::to_euler(place, geo::to_attitude(place, {120, 10, -30}));
  CHECK(glm::distance(Vec3{angles.heading_deg, angles.pitch_deg, angles.roll_deg}, Vec3{120, 10, -30}) < 1e-9);
}
