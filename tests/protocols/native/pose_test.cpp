#include "protocols/native/rig.hpp"

#include <gtest/gtest.h>

namespace flockwire::native {
namespace {

using namespace test;

class Pose : public testing::Test {
 protected:
  Kinematics draw_for(Duration span) {
    Kinematics drawn;
    for (const Time end = rig.now() + span; rig.now() < end;) {
      rig.run(50ms);
      drawn = viewer.pose(crate, rig.now(viewer)).value_or(Kinematics{});
    }
    return drawn;
  }

  Rig rig;
  Player& viewer = rig.join();
  const EntityId crate = must(rig.server.spawn({"crate"}, at(0), rig.now()));
};

TEST_F(Pose, OfAThingPutDownElsewhereEndsExactlyThere) {
  double x_m = 0;
  for (const Duration pause : {100ms, 500ms, 2000ms}) {
    draw_for(pause);
    const Kinematics put{{x_m += 1.5, 0, 0}, geo::from_rotation_vector({0, 0, x_m / 5})};
    must(rig.server.update(crate, put, rig.now()));
  }
  EXPECT_TRUE(same_state(draw_for(2s), rig.server.find(crate)->state));
  EXPECT_NEAR(viewer.pose_at(crate, rig.now(viewer) - 2500ms).value().position_m.x, 3, 0.01);
}

TEST_F(Pose, FollowsAnUpdateThatIsDatedBeforeTheLast) {
  const Time spawned = rig.now();
  draw_for(500ms);
  must(rig.server.update(crate, at(5), spawned - 1ms));
  EXPECT_EQ(draw_for(2s).position_m.x, 5);
}

TEST_F(Pose, OfAMomentThatIsForgottenIsRefused) {
  for (int step = 1; step <= 100; ++step) {
    rig.run(50ms);
    must(rig.server.update(crate, {.position_m = {step, 0, 0}, .velocity_mps = {20, 0, 0}}, rig.now()));
  }
  EXPECT_NEAR(rig.server.pose_at(crate, rig.now() - 1s).value().position_m.x, 80, 0.01);
  EXPECT_FALSE(rig.server.pose_at(crate, rig.now() - 2s));
}

}  // namespace
}  // namespace flockwire::native
