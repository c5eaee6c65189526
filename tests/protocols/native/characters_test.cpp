#include "protocols/native/skirmish.hpp"

#include <gtest/gtest.h>

#include <functional>

namespace flockwire::native {
namespace {

using namespace test;

TEST(Duel, OverWifiHitsWhatWasSeenAndRarelyCorrects) {
  SkirmishScore score;
  Duel(wifi, 1, score).play(12s, 75);
  EXPECT_GT(score.fired, 1300U);
  EXPECT_GE(score.inside_hits, score.fired * 999 / 1000);
  EXPECT_GE(score.outside_misses, score.fired * 999 / 1000);
  EXPECT_LT(score.corrections, score.ticks / 100);
  EXPECT_GT(score.presses, 30U);
  EXPECT_EQ(score.presses_shown, score.presses);
}

/// One player with a character, and a server that steps it.
class Playing : public testing::Test {
 protected:
  Playing() { referee.enter(rig.server, player.id(), rig.now()); }

  /// Calls `each_frame` after the player's ticks.
  void play(Duration span, const std::function<void()>& each_frame = {}) {
    for (const Time end = rig.now() + span; rig.now() < end;) {
      rig.run(10ms);
      while (const auto tick = rig.server.next_tick(rig.now())) referee.step(rig.server, *tick);
      view = player.view(rig.now(player));
      while (const auto tick = player.next_tick(rig.now(player))) last_tick = *tick;
      if (each_frame) each_frame();
    }
  }
  Referee::Runner& runner() { return referee.runners[player.id()]; }
  Vec3 drawn(EntityId id) { return player.pose_in(view, id).value().position_m; }

  Rig rig{skirmish_options(), {.delay = 60ms}};
  Player& player = rig.join({.step = step_runner});
  Referee referee;
  View view;
  Tick last_tick;
};

TEST_F(Playing, ACleanLinkNeedsNoCorrectionAndInputsComeJustInTime) {
  play(500ms);
  must(player.set_input(Stick{.way = 1}.pack()));
  play(3s);
  must(player.set_input(Stick{}.pack()));
  play(500ms);
  EXPECT_EQ(player.counters().corrections, 0U);
  EXPECT_EQ(rig.server.counters().missed_inputs, 0U);
  EXPECT_EQ(player.character()->state.position_m, runner().body.position_m);
  EXPECT_LT(last_tick.time - rig.now(player), 60ms + 40ms);
}

TEST_F(Playing, AShoveIsReplayedAndFadedInButATeleportIsNot) {
  must(player.set_input(Stick{.way = 0}.pack()));
  play(1s);
  runner().body.position_m.y += 1;
  double last_m = drawn(runner().entity).y;
  play(1s, [&] {
    const double y_m = drawn(runner().entity).y;
    EXPECT_LT(y_m - std::exchange(last_m, y_m), 0.1);
  });
  EXPECT_EQ(last_m, 1);
  EXPECT_EQ(player.counters().corrections, 1U);

  runner().body.position_m.y = 3;
  must(rig.server.teleport(runner().entity, runner().body, rig.now()));
  play(500ms, [&] { EXPECT_TRUE(drawn(runner().entity).y == 1 || drawn(runner().entity).y == 3); });
  EXPECT_EQ(drawn(runner().entity).y, 3);
}

TEST_F(Playing, PrivateStateIsRolledBackWithTheCharacter) {
  play(500ms);
  must(rig.server.set_private(runner().entity, plain("stunned")));
  play(1s);
  EXPECT_EQ(text_of(player.character()->private_state.bytes), "stunned");
  EXPECT_EQ(text_of(player.private_state(runner().entity)->bytes), "stunned");
  must(rig.server.set_character(player.id(), {}));
  play(300ms);
  EXPECT_EQ(player.character(), nullptr);
  EXPECT_EQ(player.private_state(runner().entity), nullptr);
}

TEST_F(Playing, ASilentPlayerStopsAndLateInputsAreReported) {
  must(player.set_input(Stick{.way = 0}.pack()));
  play(1s);
  rig.net.set_profile(player.address, server_address, {.delay = 600ms});
  play(450ms);
  EXPECT_EQ(rig.server.input(player.id()), nullptr);
  EXPECT_EQ(runner().body.velocity_mps.x, 0);
  play(500ms);
  const auto late = take_events(rig.server, Event::Kind::late_input);
  ASSERT_FALSE(late.empty());
  EXPECT_EQ(Stick::from(late[0].payload).way, 0);
  play(2s);
  EXPECT_FALSE(rig.server.input(player.id())->repeated) << "the lead has grown to suit the link";
}

TEST_F(Playing, APredictedRocketIsMatchedWithoutAJumpOrElseRevoked) {
  play(1s);
  const Tick fired = last_tick;
  const Kinematics east{.velocity_mps = {20, 0, 0}};
  const EntityId dud = must(player.predict_spawn({.model = "rocket"}, {.velocity_mps = {0, 20, 0}}));
  EntityId shown = must(player.predict_spawn({.model = "rocket"}, east));
  const EntityId guess = shown;
  play(fired.time - rig.now(player));
  const EntityId real = must(
      rig.server.spawn_predicted(player.id(), fired.number, {.model = "rocket"}, east, fired.time - player.offset));
  double last_m = drawn(shown).x;
  EntityId revoked{};
  play(1s, [&] {
    for (const Event& event : take_events(player)) {
      if (event.predicted == guess) shown = event.entity;
      if (event.kind == Event::Kind::revoked) revoked = event.entity;
    }
    const double x_m = drawn(shown).x;
    EXPECT_NEAR(x_m - std::exchange(last_m, x_m), 0.2, 0.03);
  });
  EXPECT_EQ(shown, real);
  EXPECT_EQ(revoked, dud);
  EXPECT_EQ(player.entities().size(), 2U);
}

TEST_F(Playing, AMessageCarriesItsViewAndRewindingStopsAtTheLimit) {
  const Time start = rig.now();
  const EntityId target = must(rig.server.spawn({"target"}, at(0), start));
  const auto run = [&] { must(rig.server.move_to(target, {7 * to_seconds(rig.now() - start), 0, 0}, rig.now())); };
  play(2s, run);
  const Vec3 seen_m = drawn(target);
  must(player.send(plain("bang"), {.view = view}));
  play(100ms, run);
  const View shot = take_events(rig.server, Event::Kind::message).at(0).view.value();
  EXPECT_EQ(rig.server.pose_in(shot, target).value().position_m, seen_m);

  // A cheat claims a view of long ago, and to have received nothing since.
  play(1500ms, run);
  const double limit_m = 7 * to_seconds(rig.now() - 1s - start);
  EXPECT_NEAR(rig.server.pose_in(shot, target).value().position_m.x, limit_m, 0.2);
}

TEST_F(Playing, ARemovedEntityStaysUntilTheViewHasReachedItsEnd) {
  const EntityId rocket = must(rig.server.spawn({"rocket"}, {.velocity_mps = {10, 0, 0}}, rig.now()));
  play(500ms);
  must(rig.server.update(rocket, {.position_m = {5, 0, 0}, .velocity_mps = {10, 0, 0}}, rig.now()));
  must(rig.server.remove(rocket));
  double last_m = 0;
  play(500ms, [&] { last_m = player.find(rocket) != nullptr ? drawn(rocket).x : last_m; });
  EXPECT_EQ(last_m, 5);
  EXPECT_EQ(player.find(rocket), nullptr);
}

TEST(Resume, GivesTheCharacterAndItsPrivateStateBack) {
  Rig rig({.resume_window = 10s, .tick_hz = 60});
  Player& first = rig.join({.step = step_runner});
  Referee referee;
  referee.enter(rig.server, first.id(), rig.now());
  const EntityId runner = referee.runners[first.id()].entity;
  must(rig.server.set_private(runner, plain("ammo")));
  rig.net.detach(first.address);
  Player& second = rig.join({.resume_token = first.resume_token(), .step = step_runner});
  must(second.set_input(Stick{.way = 0}.pack()));
  for (int frame = 0; frame < 50; ++frame) {
    rig.run(10ms);
    while (const auto tick = rig.server.next_tick(rig.now())) referee.step(rig.server, *tick);
    second.next_tick(rig.now(second));
  }
  ASSERT_NE(second.character(), nullptr);
  EXPECT_EQ(second.character()->entity, runner);
  EXPECT_EQ(text_of(second.character()->private_state.bytes), "ammo");
  EXPECT_GT(rig.server.find(runner)->state.position_m.x, 1);
}

TEST(Inputs, AreRefusedWithoutTicksOrIfTooLong) {
  EXPECT_EQ(Rig().join().set_input(plain("x")).error().code, ErrorCode::unsupported);
  EXPECT_EQ(Rig({.tick_hz = 60}).join().set_input({.bytes = Bytes(129)}).error().code, ErrorCode::too_large);
  EXPECT_THROW(Server({.max_rewind = 2s}), std::invalid_argument);
}

}  // namespace
}  // namespace flockwire::native
