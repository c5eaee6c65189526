#include "protocols/xpmp2/records.hpp"

#include <cmath>

namespace flockwire::xpmp2 {
namespace {

constexpr double metres_per_step = feet_per_step * geo::metres_per_foot;

long hundredths_within_half_turn(double degrees) {
  return std::isfinite(degrees) ? std::lround(std::remainder(degrees, 360) * 100) : 0;
}

}  // namespace

SenderId SenderId::from_random(std::uint32_t random, bool bridge) {
  const std::uint32_t session = (random >> 12) % 0x7fff + 1;
  return {static_cast<std::uint16_t>(0xf000 | (random & 0xfff)),
          static_cast<std::uint16_t>(session | (bridge ? 0x8000 : 0))};
}

Attitude Attitude::from(const geo::Euler& angles) {
  return {.pitch = static_cast<std::int16_t>(hundredths_within_half_turn(angles.pitch_deg)),
          .heading = static_cast<std::uint16_t>((hundredths_within_half_turn(angles.heading_deg) + 36000) % 36000),
          .roll = static_cast<std::int16_t>(hundredths_within_half_turn(angles.roll_deg))};
}

geo::Euler Attitude::angles() const {
  return {.heading_deg = heading % 36000 / 100.0, .pitch_deg = pitch / 100.0, .roll_deg = roll / 100.0};
}

geo::Geodetic PositionChange::applied_to(const geo::Geodetic& place) const {
  return {place.lat_deg + lat_steps * degrees_per_step, place.lon_deg + lon_steps * degrees_per_step,
          place.alt_m + alt_steps * metres_per_step};
}

bool is_on_globe(const geo::Geodetic& place) {
  return std::abs(place.lat_deg) <= 90 && std::abs(place.lon_deg) <= 360 && std::abs(place.alt_m) <= 4e8;
}

void set_place(Details& details, const geo::Geodetic& place) {
  details.lat_deg = place.lat_deg;
  details.lon_deg = place.lon_deg;
  details.alt_ft = static_cast<float>(place.alt_m / geo::metres_per_foot);
}

bool set_steps(PositionChange& change, const geo::Geodetic& from, const geo::Geodetic& to) {
  const auto set = [](std::int16_t& field, double steps) {
    if (!(std::abs(steps) <= 32767)) return false;
    field = static_cast<std::int16_t>(std::lround(steps));
    return true;
  };
  return set(change.lat_steps, (to.lat_deg - from.lat_deg) / degrees_per_step) &&
         set(change.lon_steps, (to.lon_deg - from.lon_deg) / degrees_per_step) &&
         set(change.alt_steps, (to.alt_m - from.alt_m) / metres_per_step);
}

}  // namespace flockwire::xpmp2
