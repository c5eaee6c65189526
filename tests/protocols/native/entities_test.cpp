#include "protocols/native/rig.hpp"

#include <gtest/gtest.h>

#include <algorithm>

namespace flockwire::native {
namespace {

using namespace test;

TEST(LastState, ArrivesOnceBeforeTheEntityVanishesWhoeverOwnsIt) {
  Rig rig({}, {.delay = 40ms, .jitter = 10ms, .loss = 0.2, .duplication = 0.1});
  Player& owner = rig.join();
  Player& viewer = rig.join();
  for (int shot = 0; shot < 8; ++shot) {
    Peer& shooter = shot % 2 == 0 ? static_cast<Peer&>(rig.server) : owner;
    const auto now = [&] { return shot % 2 == 0 ? rig.now() : rig.now(owner); };
    const EntityId rocket = must(shooter.spawn({"rocket"}, {.velocity_mps = {30, 0, 0}}, now()));
    ASSERT_TRUE(rig.net.run_until([&] { return viewer.find(rocket) != nullptr; }, 5s));
    must(shooter.update(rocket, at(17), now()));
    must(shooter.set_custom(rocket, plain("boom")));
    must(shooter.remove(rocket));
    ASSERT_TRUE(rig.net.run_until([&] { return viewer.find(rocket)->state.position_m.x == 17; }, 5s));
    rig.run(1s);
    const auto vanished = take_events(viewer, Event::Kind::vanished);
    ASSERT_EQ(vanished.size(), 1U);
    EXPECT_EQ(vanished[0].state.position_m.x, 17);
    EXPECT_EQ(text_of(vanished[0].payload.bytes), "boom");
  }
}

TEST(Scenery, DoesNotHoldUpAPlayerAndStillArrives) {
  Rig rig({.allowance = {.bytes_per_s = 16'000}});
  Player& viewer = rig.join();
  const EntityId runner = must(rig.server.spawn({"runner"}, at(0), rig.now()));
  rig.run(500ms);
  // At this budget they take several seconds.
  constexpr std::size_t props = 2000;
  for (std::size_t i = 0; i < props; ++i) must(rig.server.spawn({"prop"}, at(static_cast<double>(i), 3), rig.now()));
  const Time start = rig.now();
  Duration oldest{};
  while (viewer.entities().size() <= props) {
    ASSERT_LT(rig.now() - start, 10s);
    must(rig.server.move_to(runner, {7 * to_seconds(rig.now() - start), 0, 0}, rig.now()));
    rig.run(50ms);
    if (rig.now() > start + 200ms) oldest = std::max(oldest, rig.now(viewer) - viewer.find(runner)->sampled_at);
  }
  EXPECT_GT(rig.now() - start, 2s);
  EXPECT_LT(oldest, 200ms);
}

}  // namespace
}  // namespace flockwire::native
