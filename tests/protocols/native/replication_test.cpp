#include "protocols/native/scenarios.hpp"
#include "support/files.hpp"

#include <game.hpp>

#include <gmock/gmock.h>

#include <map>

namespace flockwire::native {
namespace {

using namespace test;
using testing::HasSubstr;

TEST(Replication, MeetsItsSizeAndAccuracyOnRealFlights) {
  std::vector<test::Flight> flights;
  for (const std::string name : {"aerobatic", "formation", "light", "tanker"}) {
    flights.push_back(load_flight(data_path("../../bench/motion/flights/" + name + ".csv.gz")));
  }
  const Traffic traffic = measure_traffic(flights, clean_link, 30);
  EXPECT_GT(traffic.share_delivered, 0.999);
  EXPECT_LE(traffic.bytes_down + traffic.bytes_up, 8);
  EXPECT_LE(traffic.worst_position_m, 0.01);
  EXPECT_LE(traffic.worst_attitude_deg, 0.05);
}

TEST(Replication, NeverDriftsUnderLoss) {
  test::Flight flight;
  for (int i = 0; i < 7200; ++i) flight.push_back(wander({6e6, 0, 0}, 0, i / 20.0));
  const Traffic traffic = measure_traffic({&flight, 1}, bad_link, 6);
  EXPECT_GT(traffic.share_delivered, 0.3);
  EXPECT_LE(traffic.worst_position_m, 0.01);
  EXPECT_LE(traffic.worst_attitude_deg, 0.05);
  EXPECT_GT(traffic.longest_datagram, 1150U);
  EXPECT_LE(traffic.longest_datagram, 1200U);
}

TEST(Replication, ConvergesWithinASecondOfAnOutage) {
  for (std::uint64_t seed = 1; seed <= 3; ++seed) {
    EXPECT_LE(to_seconds(measure_convergence(seed, 100).value_or(1h)), 1) << "seed " << seed;
  }
}

TEST(Replication, ConvergesWhileTheLinkStaysFoul) {
  for (std::uint64_t seed = 1; seed <= 12; ++seed) {
    Rig rig({.rate_hz = seed % 2 == 0 ? 60.0 : 20.0}, bad_link, seed);
    for (int i = 0; i < 3; ++i) rig.join();
    Churn churn(rig, seed);
    churn.populate(3);
    churn.run(6s);
    rig.run(8s);
    EXPECT_TRUE(rig.all_agree()) << "seed " << seed;
    EXPECT_EQ(rig.server.counters().malformed, 0U);
  }
}

TEST(Replication, RestingEntitiesCostNothingAndLateJoinersGetThem) {
  Rig rig;
  Player& early = rig.join();
  const auto bytes_in_five_seconds = [&](const std::function<void()>& each_tick) {
    const std::uint64_t before = early.link().bytes_received;
    for (int i = 0; i < 50; ++i, rig.run(100ms)) each_tick();
    return static_cast<double>(early.link().bytes_received - before);
  };
  rig.run(2s);
  const double idle = bytes_in_five_seconds([] {});
  for (int i = 0; i < 1000; ++i)
    must(rig.server.set_custom(must(rig.server.spawn({"rock"}, at(i), rig.now())), plain("moss")));
  rig.run(2s);
  const double resting = bytes_in_five_seconds([&] {
    for (const Entity* rock : rig.server.entities()) must(rig.server.update(rock->id, rock->state, rig.now()));
  });
  EXPECT_NEAR(resting, idle, 60);
  Player& late = rig.join();
  rig.run(1s);
  EXPECT_TRUE(rig.all_agree());
  EXPECT_EQ(take_events(late, Event::Kind::appeared).size(), 1000U);
}

TEST(Replication, AStoppedEntityEndsInItsExactPlaceThoughThatUpdateIsLost) {
  Rig rig;
  Player& player = rig.join();
  const EntityId id = must(rig.server.spawn({}, wander({}, 0, 0), rig.now()));
  for (int i = 0; i < 20; ++i, rig.run(100ms)) {
    must(rig.server.update(id, wander({}, 0, i / 10.0), rig.now()));
    player.pose(id, rig.now(player));
  }
  rig.net.set_profile({.loss = 1});
  must(rig.server.update(id, at(195.67, 41.23), rig.now()));
  rig.run(200ms);
  rig.net.set_profile({.delay = 20ms});
  for (int i = 0; i < 150; ++i, rig.run(16ms)) player.pose(id, rig.now(player));
  const Kinematics truth = rig.server.find(id)->state;
  EXPECT_NEAR(truth.position_m.x, 195.67, 1e-9);
  EXPECT_TRUE(same_state(player.pose(id, rig.now(player)).value(), truth));
  EXPECT_TRUE(same_state(player.pose_at(id, rig.now(player) + 1h).value(), truth));
}

TEST(Replication, ShowsAnotherClientsEntityWhereItIsNowAndWhereItWas) {
  Rig rig({}, {.delay = 40ms, .jitter = 3ms});
  Player& pilot = rig.join();
  Player& viewer = rig.join();
  rig.run(5s);
  const Time start = rig.now();
  const auto truth = [&](Time when) { return wander({}, 0, to_seconds(when - start)); };
  const EntityId id = must(pilot.spawn({"pilot"}, truth(start), rig.now(pilot)));
  for (int frame = 0; frame < 300; ++frame, rig.run(20ms)) {
    if (frame % 5 == 0) must(pilot.update(id, truth(rig.now()), rig.now(pilot)));
    if (frame < 100) continue;
    // Without compensation it would be 2 to 6 m behind.
    ASSERT_LT(glm::distance(viewer.pose(id, rig.now(viewer))->position_m, truth(rig.now()).position_m), 1.0);
    const Vec3 then = truth(rig.now() - 730ms).position_m;
    ASSERT_LT(glm::distance(viewer.pose_at(id, rig.now(viewer) - 730ms)->position_m, then), 0.07);
    ASSERT_LT(glm::distance(rig.server.pose_at(id, rig.now() - 730ms)->position_m, then), 0.07);
  }
  EXPECT_LT(std::chrono::abs(viewer.clock_offset() + viewer.offset), 1500us);
  EXPECT_FALSE(viewer.pose(EntityId{12345}, rig.now(viewer)));
}

TEST(Replication, SendsOnlyTheBytesOfCustomStateThatChanged) {
  Rig rig({.messages = game::Messages::dictionary()});
  Player& player = rig.join({.messages = game::Messages::dictionary()});
  const EntityId id = must(rig.server.spawn({}, at(0), rig.now()));
  game::Inventory inventory{.items = {{1, std::string(200, 'x')}, {2, std::string(200, 'y')}}, .footer = {5}};
  must(rig.server.set_custom(id, inventory));
  rig.run(2s);
  const std::uint64_t before = player.link().bytes_received;
  inventory.footer.total = 999;
  must(rig.server.set_custom(id, inventory));
  rig.run(200ms);
  EXPECT_EQ(player.find(id)->custom.as<game::Inventory>(), inventory);
  EXPECT_LT(player.link().bytes_received - before, 160U);
  inventory.items.push_back({3, std::string(200, 'z')});
  EXPECT_THAT(failure(rig.server.set_custom(id, inventory)), HasSubstr("the limit is 500"));
}

TEST(Replication, CarriesTheLargestEntity) {
  Rig rig({.position_step_m = 0.001});
  Player& owner = rig.join();
  rig.join();
  const world::Identity longest{std::string(64, 'n'), std::string(255, 'm'), std::string(32, 't'),
                                std::string(32, 'a')};
  const Kinematics extreme{Vec3{-1e9}, {0, 1, 0, 0}, Vec3{2e6}, Vec3{-870}};
  const EntityId id = must(owner.spawn(longest, extreme, rig.now(owner)));
  must(owner.set_custom(id, plain(std::string(500, 'c'))));
  must(owner.set_controls(id, {.gear = 1, .engine_rpm = 2400, .on_ground = true}));
  rig.run(1s);
  EXPECT_EQ(rig.server.find(id)->identity, longest);
  EXPECT_EQ(rig.server.find(id)->controls.engine_rpm, 2400);
  EXPECT_TRUE(rig.all_agree());
  EXPECT_THAT(failure(owner.set_identity(id, {std::string(65, 'n')})), HasSubstr("name may have at most 64"));
  EXPECT_THAT(failure(owner.update(id, at(INFINITY), rig.now(owner))), HasSubstr("not finite"));
}

TEST(Interest, FollowsAnEntityWithoutFlickerAtTheEdge) {
  Rig rig;
  Player& player = rig.join({.interest = {.range_m = 100}});
  const EntityId near = must(rig.server.spawn({"near"}, at(99), rig.now()));
  const EntityId far = must(rig.server.spawn({"far"}, at(5000), rig.now()));
  const EntityId own = must(player.spawn({"own"}, at(5050), rig.now(player)));
  for (int i = 0; i < 10; ++i) {
    rig.run(300ms);
    must(rig.server.update(near, at(i % 2 == 0 ? 105 : 95), rig.now()));
  }
  EXPECT_EQ(take_events(player, Event::Kind::appeared).size(), 1U);
  EXPECT_TRUE(player.find(near) && player.find(own) && !player.find(far));

  must(player.set_interest({.range_m = 100, .around = own}));
  rig.run(500ms);
  EXPECT_EQ(take_events(player, Event::Kind::vanished).at(0).name, "near");
  EXPECT_TRUE(player.find(far));
  must(player.set_interest({}));
  rig.run(500ms);
  EXPECT_TRUE(rig.agrees(player));
  EXPECT_FALSE(player.set_interest({.range_m = -1}));
}

TEST(Interest, IsBoundedByTheServer) {
  Rig rig({.allowance = {.max_range_m = 1000}});
  Player& player = rig.join();
  const EntityId near = must(rig.server.spawn({}, at(900), rig.now()));
  const EntityId far = must(rig.server.spawn({}, at(5000), rig.now()));
  rig.run(500ms);
  EXPECT_TRUE(player.find(near) && !player.find(far));
  must(rig.server.set_interest(player.id(), {10, {5000, 0, 0}}));
  must(player.set_interest({.range_m = 1e6}));
  rig.run(500ms);
  EXPECT_TRUE(!player.find(near) && player.find(far));
}

TEST(Interest, SharesATightBudgetByPriorityAndStarvesNothing) {
  Rig rig({.allowance = {.bytes_per_s = 4000}});
  Player& player = rig.join({.interest = {.range_m = 20'000}, .report_updates = true});
  std::vector<EntityId> ids(150);
  for (EntityId& id : ids) id = must(rig.server.spawn({}, at(0), rig.now()));
  must(rig.server.set_priority(ids[75], 10));
  must(rig.server.set_priority(ids[149], 0.25));
  std::map<EntityId, int> updates;
  for (int step = 0; step < 600; ++step, rig.run(50ms)) {
    for (std::size_t i = 0; i < ids.size(); ++i) {
      must(rig.server.update(ids[i], wander({130.0 * static_cast<double>(i), 0, 0}, i, step / 20.0), rig.now()));
    }
    for (const Event& event : take_events(player, Event::Kind::updated)) ++updates[event.entity];
  }
  EXPECT_NEAR(static_cast<double>(player.link().bytes_received) / 30, 4000, 200);
  for (const EntityId id : ids) EXPECT_GE(updates[id], 2);
  EXPECT_GT(updates[ids[0]], 2 * updates[ids[148]]);
  EXPECT_GT(updates[ids[75]], 2 * updates[ids[74]]);
  EXPECT_LT(updates[ids[149]], updates[ids[148]] / 2);
}

}  // namespace
}  // namespace flockwire::native
