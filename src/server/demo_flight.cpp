#include "server/demo_flight.hpp"

#include <array>
#include <cmath>

namespace flockwire::server {
namespace {

constexpr std::chrono::seconds demo_lap{240};
constexpr double gravity_mps2 = 9.81;
constexpr double lap_radps = 2 * std::numbers::pi / to_seconds(demo_lap);

/// A heading that swings as A sin(wt) closes into a figure of eight when A is the first zero of Bessel's J0.
/// The track is then the integral of the Jacobi-Anger series, whose terms are J1(A), J2(A) and so on.
constexpr double heading_swing_rad = 2.404825557695773;
constexpr std::array bessel_terms{0.519147497, 0.431754807, 0.198999905, 0.064746666,
                                  0.016389243, 0.003404818, 0.000600688, 0.000092166};

/// Metres forward, right and down from the leader.
constexpr std::array<Vec3, demo_aircraft> stations{Vec3{0, 0, 0}, Vec3{-14, -16, 1}, Vec3{-14, 16, 1},
                                                   Vec3{-28, 32, 2}};

Kinematics demo_pose(int index, double time_s) {
  const double phase = lap_radps * time_s;
  Vec3 north_east_down{0};
  for (std::size_t i = 0; i < bessel_terms.size(); ++i) {
    const auto order = static_cast<double>(i + 1);
    const double amplitude_m = 2 * demo_speed_mps * bessel_terms[i] / (order * lap_radps);
    north_east_down +=
        amplitude_m * (i % 2 == 0 ? Vec3{0, -std::cos(order * phase), 0} : Vec3{std::sin(order * phase), 0, 0});
  }
  const double turn_radps = heading_swing_rad * lap_radps * std::cos(phase);
  const geo::Euler angles{.heading_deg = geo::degrees(heading_swing_rad * std::sin(phase)),
                          .roll_deg = geo::degrees(std::atan(demo_speed_mps * turn_radps / gravity_mps2))};
  const Quat attitude = geo::to_attitude(demo_centre, angles);
  const Vec3 leader_m = geo::to_ecef(demo_centre) + geo::ned_to_ecef(demo_centre) * north_east_down;
  return {leader_m + attitude * stations.at(static_cast<std::size_t>(index)), attitude};
}

}  // namespace

Kinematics demo_flight(int index, Time time) {
  constexpr double step_s = 0.01;
  const double time_s = to_seconds(time.time_since_epoch() % demo_lap);
  const Kinematics before = demo_pose(index, time_s - step_s);
  const Kinematics after = demo_pose(index, time_s + step_s);
  Kinematics state = demo_pose(index, time_s);
  state.velocity_mps = (after.position_m - before.position_m) / (2 * step_s);
  state.body_rate_radps = geo::to_rotation_vector(glm::conjugate(before.attitude) * after.attitude) / (2 * step_s);
  return state;
}

}  // namespace flockwire::server
