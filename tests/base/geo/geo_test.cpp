#include <flockwire/geodesy/geodesy.hpp>

#include "base/core/random.hpp"

#include <gtest/gtest.h>

namespace flockwire::geo {
namespace {

// A message from FlightGear, beside what its property tree said at that moment.
TEST(Geodesy, AgreesWithFlightGear) {
  const Geodetic place = to_geodetic({3869894.469831335, -2252545.434683125, 4529211.74218279});
  EXPECT_NEAR(place.lat_deg, 45.519855339, 2e-6);
  EXPECT_NEAR(place.lon_deg, -30.2023565642, 2e-6);
  EXPECT_NEAR(place.alt_m, 5500 * metres_per_foot, 1e-3);
  const Euler angles =
      to_euler(place, from_rotation_vector({-1.3561530113220215, 3.1623952388763428, 0.5801355838775635}));
  EXPECT_NEAR(angles.heading_deg, 285.1910401909, 1e-3);
  EXPECT_NEAR(angles.pitch_deg, 0, 1e-3);
  EXPECT_NEAR(angles.roll_deg, 17.8577910804, 1e-3);
}

TEST(Geodesy, ConversionsRoundTripEvenStraightUp) {
  Random random(1);
  for (int i = 0; i < 1000; ++i) {
    const Geodetic place{random.uniform(-90, 90), random.uniform(-180, 180), random.uniform(-500, 1e5)};
    const double pitch_deg = i % 10 == 0 ? 90 : random.uniform(-90, 90);
    const Quat attitude = to_attitude(place, {random.uniform(0, 360), pitch_deg, random.uniform(-180, 180)});
    ASSERT_LT(glm::distance(to_ecef(to_geodetic(to_ecef(place))), to_ecef(place)), 1e-6);
    ASSERT_LT(angle_between_rad(to_attitude(place, to_euler(place, attitude)), attitude), 1e-8);
  }
}

TEST(Rotation, VectorsRoundTripAtEverySize) {
  for (const double angle : {0.0, 1e-14, 1e-6, 0.49, 0.51, 3.1}) {
    const Vec3 rotation = Vec3{0.6, 0, -0.8} * angle;
    EXPECT_NEAR(from_rotation_vector(rotation).w, std::cos(angle / 2), 1e-12);
    EXPECT_LT(glm::distance(to_rotation_vector(from_rotation_vector(rotation)), rotation), 1e-11);
  }
}

}  // namespace
}  // namespace flockwire::geo
