#pragma once

// Converts between latitude, longitude and the local horizon, and earth-centred, earth-fixed (ECEF) coordinates.

#include <flockwire/geo/kinematics.hpp>

namespace flockwire::geo {

inline constexpr double metres_per_foot = 0.3048;
inline constexpr double metres_per_nautical_mile = 1852;

/// WGS 84. Altitude is above the ellipsoid.
struct Geodetic {
  double lat_deg = 0;
  double lon_deg = 0;
  double alt_m = 0;
};

/// Attitude against the local horizon. Heading is true, from 0 to under 360.
struct Euler {
  double heading_deg = 0;
  double pitch_deg = 0;
  double roll_deg = 0;
};

Vec3 to_ecef(const Geodetic& place);
Geodetic to_geodetic(const Vec3& ecef_m);

/// Turns north-east-down vectors at `place` into ECEF vectors.
Quat ned_to_ecef(const Geodetic& place);
/// The body-to-ECEF attitude of something at `place`.
Quat to_attitude(const Geodetic& place, const Euler& angles);
Euler to_euler(const Geodetic& place, const Quat& attitude);

}  // namespace flockwire::geo
