#include "check.h"

#include <flockwire/geo/kinematics.hpp>

using namespace flockwire;

int main() {
  const Quat turn = geo::from_rotation_vector({0, 0, geo::radians(90)});
  const Kinematics state{.position_m = {1, 0, 0}, .attitude = turn, .velocity_mps = {}, .body_rate_radps = {}};
  CHECK(geo::is_finite(state) && glm::distance(state.attitude * state.position_m, Vec3{0, 1, 0}) < 1e-12);
  CHECK(std::abs(geo::degrees(geo::angle_between_rad(turn, Kinematics{}.attitude)) - 90) < 1e-9);
  CHECK(std::abs(geo::to_rotation_vector(turn).z - geo::radians(90)) < 1e-12);
}
