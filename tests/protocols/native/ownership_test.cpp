#include "protocols/native/parts.hpp"
#include "protocols/native/raw_peer.hpp"
#include "protocols/native/rig.hpp"
#include "protocols/native/snapshot_sender.hpp"

#include <gmock/gmock.h>

namespace flockwire::native {
namespace {

using namespace test;
using testing::HasSubstr;

TEST(Ownership, ClientsHearOfEachOtherAndALeaversEntitiesGo) {
  Rig rig;
  Player& first = rig.join({.name = "first"});
  Player& second = rig.join({.name = "second"});
  const EntityId own = must(second.spawn({"own"}, at(1), rig.now(second)));
  const EntityId lent = must(rig.server.spawn({"lent"}, at(2), rig.now()));
  must(rig.server.transfer(lent, second.id()));
  rig.run(500ms);
  EXPECT_EQ(take_events(first, Event::Kind::joined).at(0).name, "second");
  EXPECT_EQ(take_events(second, Event::Kind::joined).at(0).name, "first");
  EXPECT_EQ(first.find(own)->owner, second.id());

  second.disconnect();
  rig.run(500ms);
  EXPECT_EQ(second.status(), Client::Status::closed);
  EXPECT_EQ(take_events(rig.server, Event::Kind::left).at(0).reason, "the client left");
  EXPECT_EQ(take_events(first, Event::Kind::left).at(0).client, second.id());
  EXPECT_FALSE(first.find(own));
  EXPECT_EQ(first.find(lent)->owner, ClientId::server);
}

TEST(Ownership, ALeaversLastChangeToALentEntityStays) {
  for (std::uint64_t seed = 1; seed <= 10; ++seed) {
    Rig rig({}, {.delay = 20ms, .loss = 0.1}, seed);
    Player& player = rig.join();
    const EntityId car = must(rig.server.spawn({"car"}, at(0), rig.now()));
    must(rig.server.transfer(car, player.id()));
    rig.run(2s);
    must(player.update(car, at(7), rig.now(player)));
    player.disconnect();
    rig.run(2s);
    EXPECT_EQ(rig.server.find(car)->owner, ClientId::server) << seed;
    EXPECT_EQ(rig.server.find(car)->state.position_m.x, 7) << seed;
  }
}

TEST(Ownership, PassesFromClientToClientAndLateChangesAreRefused) {
  Rig rig;
  Player& giver = rig.join();
  Player& taker = rig.join();
  const EntityId ball = must(giver.spawn({"ball"}, at(1), rig.now(giver)));
  must(giver.set_custom(ball, plain("red")));
  rig.run(500ms);
  EXPECT_THAT(failure(taker.update(ball, at(9), rig.now(taker))), HasSubstr("belongs to client 1"));
  EXPECT_THAT(failure(rig.server.update(ball, at(9), rig.now())), HasSubstr("belongs to client 1"));
  EXPECT_FALSE(taker.remove(ball));

  must(rig.server.transfer(ball, taker.id()));
  must(giver.update(ball, at(666), rig.now(giver)));
  must(giver.set_custom(ball, plain("bad")));
  rig.run(500ms);
  EXPECT_EQ(rig.server.counters().refused_changes, 1U);
  EXPECT_EQ(giver.find(ball)->state.position_m.x, 1);
  EXPECT_EQ(take_events(taker, Event::Kind::transferred).at(0).client, taker.id());
  EXPECT_TRUE(rig.all_agree());
  EXPECT_FALSE(giver.update(ball, at(3), rig.now(giver)));
  must(taker.update(ball, at(2), rig.now(taker)));
  rig.run(500ms);
  EXPECT_EQ(giver.find(ball)->state.position_m.x, 2);
  EXPECT_EQ(text_of(giver.find(ball)->custom.bytes), "red");
}

TEST(Ownership, ReachesAClientOutOfRangeWhichMayRemoveItAtOnce) {
  Rig rig;
  Player& player = rig.join({.interest = {.range_m = 1}});
  const EntityId id = must(rig.server.spawn({}, at(5000), rig.now()));
  must(rig.server.transfer(id, player.id()));
  rig.net.set_profile(player.address, server_address, {.loss = 1});
  ASSERT_TRUE(rig.net.run_until([&] { return player.find(id) != nullptr; }, 1s));
  must(player.remove(id));
  rig.net.set_profile({.delay = 20ms});
  rig.run(1s);
  EXPECT_FALSE(rig.server.find(id));
  EXPECT_FALSE(player.find(id));
}

TEST(Ownership, ACreatorLearnsOfItsLossThoughItNeverHeardOfItsSpawn) {
  Rig rig;
  Player& player = rig.join({.interest = {.range_m = 1}});
  rig.net.set_profile(server_address, player.address, {.loss = 1});
  const EntityId id = must(player.spawn({}, at(5000), rig.now(player)));
  rig.run(500ms);
  must(rig.server.transfer(id, ClientId::server));
  rig.run(500ms);
  rig.net.set_profile({.delay = 20ms});
  rig.run(2s);
  EXPECT_FALSE(player.find(id));
  EXPECT_EQ(take_events(player, Event::Kind::revoked).size(), 1U);
}

TEST(Ownership, TheServerRemovesAndLimits) {
  Rig rig({.max_entities = 3, .allowance = {.max_entities = 2}});
  Player& player = rig.join();
  const EntityId first = must(player.spawn({}, at(1), rig.now(player)));
  must(player.spawn({}, at(2), rig.now(player)));
  EXPECT_THAT(failure(player.spawn({}, at(3), rig.now(player))), HasSubstr("own 2 entities"));
  rig.run(500ms);
  EXPECT_FALSE(rig.server.transfer(must(rig.server.spawn({}, at(4), rig.now())), player.id()));
  must(rig.server.remove(first));
  must(rig.server.spawn({}, at(5), rig.now()));
  rig.run(500ms);
  EXPECT_EQ(take_events(player, Event::Kind::revoked).at(0).entity, first);
  must(player.spawn({}, at(6), rig.now(player)));
  rig.run(500ms);
  EXPECT_THAT(take_events(player, Event::Kind::revoked).at(0).reason, HasSubstr("the world is full"));
  EXPECT_TRUE(rig.all_agree());
}

TEST(Ownership, AClientAtItsLimitCanReplaceEntitiesThroughLoss) {
  Rig rig({.allowance = {.max_entities = 1}}, {.delay = 30ms, .loss = 0.3, .reordering = 0.3});
  Player& player = rig.join();
  EntityId id = must(player.spawn({}, at(0), rig.now(player)));
  for (int i = 0; i < 100; ++i, rig.run(70ms)) {
    must(player.remove(id));
    id = must(player.spawn({}, at(i), rig.now(player)));
  }
  rig.run(5s);
  EXPECT_EQ(rig.server.counters().refused_changes, 0U);
  EXPECT_EQ(rig.server.find(id)->state.position_m.x, 99);
}

/// A snapshot frame that introduces an entity as if the sender owned it.
Bytes forged_introduction(EntityId id, std::uint32_t epoch, Round round, Duration stamp = {}) {
  const auto source = std::make_shared<Source>(Source{.id = id});
  source->move(quantise(at(666), stamp, 0.01).value(), round);
  source->assign(description_part, encode_fields<Description>({ClientId::server, epoch, {"forged"}}), round);
  SnapshotSender sender;
  sender.configure(std::nullopt, 1);
  sender.add(source, round);
  sender.begin_round(round, 1e6);
  CarriedRecords carried;
  return make_bytes(1000, [&](wire::ByteWriter& out) {
    out.be(FrameType::snapshot);
    sender.write(out, carried);
  });
}

TEST(Ownership, IsEnforcedAgainstAClientThatLies) {
  Server server;
  const EntityId treasure = must(server.spawn({"treasure"}, at(1), Time{}));
  RawPeer liar(server, {Address::loopback(), 1}, Time{1h});
  liar.say(forged_introduction(treasure, 0, 1));
  liar.say(forged_introduction(EntityId{2ULL << 32 | 1}, 0, 2));
  liar.say(forged_introduction(treasure, 1, 3));
  EXPECT_EQ(server.counters().refused_changes, 3U);
  liar.say_control(control::Remove{treasure, 0});
  ASSERT_EQ(server.entities().size(), 1U);
  EXPECT_EQ(server.find(treasure)->state.position_m.x, 1);

  const EntityId its_own{1ULL << 32 | 1};
  liar.say(forged_introduction(its_own, 0, 4, 2h));
  EXPECT_EQ(server.find(its_own)->owner, ClientId{1}) << "whatever the description claims";
  EXPECT_LE(server.find(its_own)->sampled_at, Time{1h + 250ms});
}

TEST(Ownership, AClientThatMayNotSpawnCannot) {
  Server server({.allowance = {.may_spawn = false}});
  RawPeer liar(server, {Address::loopback(), 1}, Time{});
  liar.say(forged_introduction(EntityId{1ULL << 32 | 1}, 0, 1));
  EXPECT_EQ(server.counters().refused_changes, 1U);
  EXPECT_TRUE(server.entities().empty());
}

}  // namespace
}  // namespace flockwire::native
