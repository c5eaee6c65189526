// FlightGear pilots in the shared world, and the world as they see it.

#include "protocols/flightgear/gateway/airfield.hpp"
#include "protocols/flightgear/gateway/controls.hpp"
#include "protocols/flightgear/gateway/demo.hpp"

#include <flockwire/io/virtual_network.hpp>

namespace flockwire::server::fg {
namespace {

class SharedWorld : public Airfield {
 protected:
  /// It flies along y at 50 m/s, and does not say so.
  world::Update visitor_now() const {
    const Duration stamp = now - Time{900s};
    return {.sample = {.stamp = stamp, .state = {{6.38e6, 50 * to_seconds(stamp), 0}}, .has_velocity = false},
            .sampled_at = now,
            .controls = {.gear = 1, .flaps = 0.5, .nav_lights = true}};
  }

  world::Key add_visitor(const std::string& name, const std::string& model = "B738", bool relayable = false) {
    other.publish(++last_key, {.name = name, .model = model, .relayable = relayable}, visitor_now(), now);
    return last_key;
  }

  world::Gateway other{world, "other"};
  world::Key last_key = 0;
};

TEST_F(SharedWorld, HoldsPilotsWithTheirControlsAndLink) {
  alpha.clock_offset_s = 5000;
  const world::Controls controls{.gear = 1, .slats = 0.25, .engine_rpm = 2700, .on_ground = true};
  for (int i = 0; i < 200; ++i, wait(100ms)) {
    flightgear::Packet packet = alpha.message(now - (i % 2) * 20ms);
    append_controls(controls, packet);
    if (i % 10 != 7) deliver(alpha.at, packet.bytes());
  }
  ASSERT_EQ(world.entities().size(), 1U);
  const world::Entity& entity = world.entities().begin()->second;
  EXPECT_EQ(entity.identity, (world::Identity{"ALPHA", alpha.model}));
  EXPECT_EQ(entity.owner, (world::Owner{"flightgear", "192.0.2.1:5000", true}));
  EXPECT_EQ(
      entity.latest.controls,
      (world::Controls{.gear = 1, .slats = 0.25, .thrust = 1, .engine_rpm = 2700, .beacon = true, .on_ground = true}));
  EXPECT_NEAR(entity.latest.link.loss, 0.1, 0.02);
  EXPECT_NEAR(to_seconds(entity.latest.link.jitter), 0.009, 0.004);
  // The last message was held up by 20 ms, and a link of which nothing is known is taken to be 30 ms long.
  EXPECT_NEAR(to_seconds(entity.heard_at - entity.latest.sampled_at), 0.05, 0.003);
}

TEST_F(SharedWorld, GetsFewerUpdatesOnlyWhileForwardingIsBehind) {
  std::vector<Flyer> crowd(90, alpha);
  for (std::size_t i = 0; i < crowd.size(); ++i)
    crowd[i] = {"P" + std::to_string(i), host(1, static_cast<std::uint16_t>(6000 + i))};
  fly(crowd, 300ms);
  const world::Entity& entity = *world.find(*server.roster().find("P1")->entity);
  const auto receive_only = [&](const Flyer& flyer) {
    server.receive(flyer.at, flyer.message(now).bytes(), now, *this);
  };
  receive_only(crowd[0]);
  receive_only(crowd[1]);
  EXPECT_EQ(entity.heard_at, now);
  now += 10ms;
  receive_only(crowd[1]);
  EXPECT_EQ(entity.heard_at, now - 10ms);
}

TEST_F(SharedWorld, VisitorsComeAtASaneRateWithVelocityTimeAndControls) {
  fly({alpha});
  const world::Key id = add_visitor("DLH 400 heavy");
  for (int i = 0; i < 100; ++i, wait(20ms)) other.publish(id, {"DLH 400 heavy"}, visitor_now(), now);
  EXPECT_EQ(copies("DLH400h", alpha.at), 25U);
  const flightgear::Message message = last_to(alpha.at);
  EXPECT_EQ(message.model.text(), Settings{}.fallback_model);
  EXPECT_NEAR(message.motion.time_s, 102.92, 1e-9);
  EXPECT_LT(glm::distance(message.motion.velocity_body_mps, Vec3(0, 50, 0)), 1e-3);
  EXPECT_NEAR(std::get<double>(to_values(message.records).at(104)), 0.5, 1e-4);
  EXPECT_EQ(to_values(message.records).at(1005), flightgear::Value{1.0});
}

TEST_F(SharedWorld, RestingVisitorsStayUntilTheyAreRemoved) {
  const world::Key id = add_visitor("PARKED", "Aircraft/777/Models/777-200ER.xml");
  fly({alpha}, 30s);
  EXPECT_GE(copies("PARKED", alpha.at), 28U);
  EXPECT_EQ(last_to(alpha.at).model.text(), "Aircraft/777/Models/777-200ER.xml");
  EXPECT_GT(last_to(alpha.at).motion.time_s, 128);
  other.withdraw(id);
  fly({alpha}, 3s);
  EXPECT_THAT(sent, IsEmpty());
  EXPECT_EQ(server.roster().size(), 1U);
}

TEST_F(SharedWorld, ANewLimitOnVisitorsActsAtOnceEvenOnThoseAtRest) {
  for (const char* name : {"ONE", "TWO", "THREE"}) add_visitor(name);
  for (const std::size_t limit : {3U, 1U, 0U, 2U}) {
    server.configure({.max_visitors = limit});
    fly_settled({alpha}, 3s);
    const auto is_seen = [&](const char* name) { return copies(name, alpha.at) > 0; };
    EXPECT_EQ(std::ranges::count_if(std::array{"ONE", "TWO", "THREE"}, is_seen), limit);
    EXPECT_EQ(server.roster().size(), 1 + limit);
  }
  Report report;
  server.report(report, now);
  EXPECT_THAT(report.status, testing::Contains(testing::HasSubstr("not shown to pilots, because max_visitors is 2")));
}

TEST_F(SharedWorld, VisitorsGetCallsignsOfTheirOwnAndReachRelaysOnlyIfAllowed) {
  server.configure({.relays = {"192.0.2.101:5000"}});
  fly({alpha});
  for (const char* name : {"ALPHA", "ALPHA", "", "observer", "\n<b>"}) add_visitor(name);
  add_visitor("PUBLIC", "", true);
  fly({alpha}, 500ms);
  std::set<std::string> seen;
  for (const Bytes& datagram : sent[alpha.at]) seen.emplace(flightgear::MessageView::parse(datagram)->callsign());
  EXPECT_EQ(seen.size(), 6U);
  EXPECT_FALSE(seen.contains("ALPHA"));
  EXPECT_EQ(copies("PUBLIC", host(101)), 1U);
  EXPECT_EQ(sent[host(101)].size(), 1 + copies("ALPHA", host(101)));
}

TEST_F(SharedWorld, AVisitorGivesUpItsCallsignToAPilotAndFollowsItsOwnName) {
  const world::Key id = add_visitor("ALPHA");
  wait(200ms);
  ASSERT_EQ(server.roster().find("ALPHA")->origin.presence, Presence::visitor);
  fly({alpha}, 2s);
  EXPECT_EQ(server.roster().find("ALPHA")->origin.presence, Presence::local);
  EXPECT_THAT(last_to(alpha.at).header.callsign.text(), testing::StartsWith("ALP-"));
  other.publish(id, {"RENAMED"}, visitor_now(), now);
  fly({alpha}, 2s);
  EXPECT_EQ(last_to(alpha.at).header.callsign.text(), "RENAMED");
  EXPECT_EQ(server.roster().size(), 2U);
}

TEST_F(SharedWorld, AClientJoinsTheDemoAndSeesItWhereItIs) {
  io::VirtualNetwork network({.delay = 20ms, .jitter = 2ms, .loss = 0.02}, 1, now);
  Demo demo(host(100));
  flightgear::Client client({.server = host(100), .callsign = "GUEST", .lead = 40ms},
                            [](Time time) { return demo_flight(0, time - 5s); });
  std::vector<std::string> chat;
  client.on_chat([&](std::string_view callsign, std::string_view /*text*/) { chat.emplace_back(callsign); });
  network.attach(host(100), server);
  network.attach(host(3), demo);
  network.attach(host(4), client);
  network.run_for(10s);
  for (int frame = 0; frame < 200; ++frame) {
    network.run_for(50ms);
    const auto others = client.others(network.now());
    ASSERT_EQ(others.size(), 4U);
    const Kinematics truth = demo_flight(3, network.now());
    ASSERT_LT(glm::distance(others[3].shown.state.position_m, truth.position_m), 0.3);
  }
  EXPECT_THAT(chat, ElementsAre("DEMO1"));
  EXPECT_EQ(client.properties_of("DEMO2").at(302), flightgear::Value{2300.0});
  EXPECT_EQ(world.entities().size(), 5U);

  network.detach(host(3));
  network.run_for(11s);
  EXPECT_THAT(client.others(network.now()), IsEmpty());
}

TEST_F(SharedWorld, AClientsChatIsHeardOnceAndCanBeRepeated) {
  io::VirtualNetwork network({}, 1, now);
  const auto flight = [](Time time) { return demo_flight(0, time); };
  flightgear::Client speaker({.server = host(100), .callsign = "OLD", .version = flightgear::PropertyVersion::v1},
                             flight);
  flightgear::Client listener({.server = host(100), .callsign = "NEW"}, flight);
  std::vector<std::string> chat;
  listener.on_chat([&](std::string_view /*callsign*/, std::string_view text) { chat.emplace_back(text); });
  network.attach(host(100), server);
  network.attach(host(3), speaker);
  network.attach(host(4), listener);
  for (int round = 0; round < 2; ++round) {
    ASSERT_TRUE(speaker.say("Grüße", network.now()));
    EXPECT_THAT(speaker.say(std::string(300, 'x'), network.now()).error().message, HasSubstr("1200 bytes"));
    network.run_for(11s);
  }
  EXPECT_THAT(chat, ElementsAre("Grüße", "Grüße"));
  EXPECT_FALSE(speaker.set_property("no/such/property", 1));
}

TEST(DemoFlight, IsSmoothAllTheWayRoundAndFliesWhereItPoints) {
  for (Time time{}; time < Time{250s}; time += 500ms) {
    const Kinematics state = demo_flight(0, time);
    EXPECT_LT(glm::distance(state.velocity_mps, state.attitude * Vec3(48, 0, 0)), 0.02);
    const Vec3 ahead_m = state.position_m + 0.5 * state.velocity_mps;
    EXPECT_LT(glm::distance(demo_flight(0, time + 500ms).position_m, ahead_m), 0.5);
  }
}

}  // namespace
}  // namespace flockwire::server::fg
