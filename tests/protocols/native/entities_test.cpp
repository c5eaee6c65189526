#include "protocols/native/rig.hpp"
#include "protocols/native/snapshot_sender.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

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

TEST(LastState, IsAcknowledgedBeforeTheRemovalByRelease01) {
  const auto rocket = std::make_shared<Source>(Source{.removed = true, .ended = true, .id = EntityId{1}});
  rocket->move({}, 1);
  SnapshotSender sender;
  sender.configure(std::nullopt, 1);
  sender.add(rocket, 1);
  for (const auto expected : {RecordShape::Kind::introduce, RecordShape::Kind::remove}) {
    sender.begin_round(expected == RecordShape::Kind::introduce ? 1 : 2, 1000);
    CarriedRecords carried;
    const Bytes frame = make_bytes(200, [&](wire::ByteWriter& out) { sender.write(out, carried); });
    // The round and the count take three bytes, and three bits come before the first shape.
    wire::BitReader in(frame);
    in.skip(3 * 8 + 3);
    EXPECT_EQ(RecordShape::read(in).kind, expected);
    sender.on_acked(carried);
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

TEST(Teleport, IsNeverDrawnOrRewoundHalfway) {
  Rig rig({.max_rewind = 1s}, {.delay = 40ms, .loss = 0.2});
  Player& viewer = rig.join();
  Kinematics state{.velocity_mps = {0, 6, 0}};
  const EntityId runner = must(rig.server.spawn({"runner"}, state, rig.now()));
  int beyond = 0;
  for (int frame = 1; frame <= 200; ++frame) {
    rig.run(10ms);
    state.position_m = {3 * std::floor(frame / 50.0), 0.06 * frame, 0};
    must(frame % 50 == 0 ? rig.server.teleport(runner, state, rig.now()) : rig.server.update(runner, state, rig.now()));
    const View view = viewer.view(rig.now(viewer));
    for (const auto& pose : {viewer.pose(runner, rig.now(viewer)), viewer.pose_in(view, runner),
                             rig.server.pose_in(view, runner), rig.server.pose_at(runner, rig.now() - 75ms)}) {
      const double x_m = pose.value_or(Kinematics{}).position_m.x;
      ASSERT_NEAR(std::remainder(x_m, 3), 0, 1e-9) << "frame " << frame;
      beyond += x_m > 0 ? 1 : 0;
    }
  }
  EXPECT_GT(beyond, 400);
}

TEST(Attachment, KeepsARiderOnItsSeatUntilItIsMoved) {
  Rig rig({}, {.delay = 40ms, .loss = 0.2});
  Player& owner = rig.join();
  Player& viewer = rig.join();
  const EntityId horse = must(rig.server.spawn({"horse"}, at(9), rig.now()));
  const EntityId rider = must(owner.spawn({"rider"}, at(0), rig.now(owner)));
  rig.run(1s);
  const Vec3 seat_m{0.5, 0, 1.5};
  must(owner.attach(rider, horse, seat_m, {1, 0, 0, 0}, rig.now(owner)));
  EXPECT_EQ(owner.attach(rider, rider, seat_m, {1, 0, 0, 0}, rig.now(owner)).error().code, ErrorCode::invalid_argument);
  EXPECT_EQ(owner.attach(rider, horse, seat_m, {0, 0, 0, 0}, rig.now(owner)).error().code, ErrorCode::invalid_argument);
  rig.run(1s);
  for (int frame = 1; frame <= 100; ++frame) {
    rig.run(20ms);
    const Quat heading = geo::from_rotation_vector({0, 0, 0.014 * frame});
    must(rig.server.move_to(horse, heading * Vec3{9, 0, 0}, heading, rig.now()));
    const Kinematics carrier = viewer.pose(horse, rig.now(viewer)).value();
    ASSERT_LT(glm::distance(viewer.pose(rider, rig.now(viewer)).value().position_m,
                            carrier.position_m + carrier.attitude * seat_m),
              1e-9);
  }
  EXPECT_EQ(viewer.find(rider)->parent, horse);
  EXPECT_LT(glm::distance(viewer.find(rider)->state.position_m, viewer.find(horse)->state.position_m), 3.5)
      << "its own motion follows, for those who do not know of attachments";

  must(owner.update(rider, at(1, 2, 3), rig.now(owner)));
  rig.run(1s);
  EXPECT_EQ(viewer.find(rider)->parent, EntityId{});
  EXPECT_EQ(viewer.pose_at(rider, rig.now(viewer)).value().position_m, Vec3(1, 2, 3));
}

TEST(Visibility, IsChosenForEachClient) {
  Rig rig;
  Player& friendly = rig.join();
  Player& enemy = rig.join();
  const EntityId spy = must(rig.server.spawn({"spy"}, at(1), rig.now()));
  must(rig.server.set_visible(spy, false));
  must(rig.server.set_visible(spy, friendly.id(), true));
  must(rig.server.broadcast(plain("psst"), {.wait_for = spy}));
  EXPECT_EQ(rig.server.send(enemy.id(), plain("psst"), {.wait_for = spy}).error().code, ErrorCode::not_permitted);
  take_events(enemy);
  rig.run(300ms);
  EXPECT_NE(friendly.find(spy), nullptr);
  EXPECT_EQ(take_events(friendly, Event::Kind::message).size(), 1U);
  for (const Event& event : take_events(enemy)) EXPECT_EQ(event.kind, Event::Kind::joined);
  EXPECT_TRUE(rig.join().entities().empty());

  must(rig.server.set_visible(spy, true));
  must(rig.server.set_visible(spy, friendly.id(), false));
  must(rig.server.update(spy, at(2), rig.now()));
  rig.run(300ms);
  EXPECT_EQ(enemy.find(spy)->state.position_m.x, 2);
  EXPECT_EQ(take_events(friendly, Event::Kind::vanished).at(0).state.position_m.x, 1);

  // Not even its last state reaches someone from whom it is hidden.
  must(rig.server.update(spy, at(3), rig.now()));
  must(rig.server.set_visible(spy, false));
  must(rig.server.remove(spy));
  rig.run(300ms);
  EXPECT_EQ(take_events(enemy, Event::Kind::vanished).at(0).state.position_m.x, 2);
}

TEST(Visibility, IsNotGivenAwayByWhatAClientAttachedAndLeftBehind) {
  Rig rig;
  Player& cheat = rig.join();
  const EntityId spy = must(rig.server.spawn({"spy"}, at(1), rig.now()));
  const EntityId flag = must(rig.server.spawn({"flag"}, at(5), rig.now()));
  must(rig.server.transfer(flag, cheat.id()));
  rig.run(300ms);
  must(cheat.attach(flag, spy, {0, 0, 0}, {1, 0, 0, 0}, rig.now(cheat)));
  rig.run(300ms);
  must(rig.server.set_visible(spy, false));
  must(rig.server.transfer(flag, ClientId::server));
  must(rig.server.update(spy, at(50), rig.now()));
  rig.run(300ms);
  EXPECT_EQ(cheat.find(flag)->state.position_m.x, 1);
}

TEST(ShortLivedEntity, ArrivesWithItsLastStateAndHoldsUpNoMessage) {
  Rig rig;
  Player& viewer = rig.join();
  rig.run(300ms);
  take_events(viewer);
  const EntityId rocket = must(rig.server.spawn({"rocket"}, at(1), rig.now()));
  must(rig.server.broadcast(plain("boom"), {.wait_for = rocket}));
  must(rig.server.update(rocket, at(2), rig.now() + 1ms));
  must(rig.server.remove(rocket));
  rig.run(300ms);
  const std::vector<Event> events = take_events(viewer);
  EXPECT_EQ(std::ranges::count(events, Event::Kind::message, &Event::kind), 1);
  const auto vanished = std::ranges::find(events, Event::Kind::vanished, &Event::kind);
  ASSERT_NE(vanished, events.end());
  EXPECT_EQ(vanished->state.position_m.x, 2);
}

TEST(PrivateState, FollowsTheOwnerAndReachesNobodyElse) {
  Rig rig;
  Player& first = rig.join();
  Player& second = rig.join();
  const EntityId chest = must(rig.server.spawn({"chest"}, at(1), rig.now()));
  must(rig.server.set_private(chest, plain("gold")));
  for (Player* owner : {&first, &second}) {
    must(rig.server.transfer(chest, owner->id()));
    rig.run(300ms);
    ASSERT_NE(owner->private_state(chest), nullptr);
    EXPECT_EQ(text_of(owner->private_state(chest)->bytes), "gold");
    EXPECT_EQ((owner == &first ? second : first).private_state(chest), nullptr);
  }
  must(rig.server.remove(chest));
  rig.run(300ms);
  EXPECT_EQ(second.private_state(chest), nullptr);
}

TEST(AMessageThatWaits, ComesAfterItsEntityAndKeepsItsChannelInOrder) {
  Rig rig({.rate_hz = 2});
  Player& player = rig.join();
  rig.run(100ms);
  take_events(player);
  const EntityId bomb = must(rig.server.spawn({"bomb"}, at(1), rig.now()));
  must(rig.server.broadcast(plain("armed"), {.wait_for = bomb}));
  must(rig.server.broadcast(plain("run")));
  must(rig.server.broadcast(plain("hello"), {.channel = 1}));
  rig.run(1s);
  std::string order;
  for (const Event& event : take_events(player)) order += event.name + std::string(text_of(event.payload.bytes)) + " ";
  EXPECT_EQ(order, "hello bomb armed run ");

  must(player.send(plain("never"), {.wait_for = EntityId{99}}));
  rig.run(2s);
  EXPECT_TRUE(take_events(rig.server, Event::Kind::message).empty());
  rig.run(2s);
  EXPECT_EQ(take_events(rig.server, Event::Kind::message).size(), 1U);
}

}  // namespace
}  // namespace flockwire::native
