#include "protocols/native/raw_peer.hpp"
#include "protocols/native/scenarios.hpp"

#include <game.hpp>

#include <gmock/gmock.h>

#include <set>

namespace flockwire::native {
namespace {

using namespace test;
using testing::HasSubstr;

Payload noise_of(std::size_t size, std::uint64_t seed) {
  Payload payload{.bytes = Bytes(size)};
  Random random(seed);
  for (std::uint8_t& byte : payload.bytes) byte = static_cast<std::uint8_t>(random.next());
  return payload;
}

TEST(Messages, SmallReliableOnesArriveWithinATenthOfASecond) {
  const Latencies latencies = measure_latency(1, 3600);
  ASSERT_EQ(latencies.all.size(), 3600U);
  EXPECT_TRUE(latencies.in_order);
  EXPECT_LE(latencies.percentile_ms(0.99), 100);
}

TEST(Messages, TypedOnesBringTheirTimestampsToTheReceiversClock) {
  const schema::Template messages = game::Messages::dictionary();
  Rig rig({.messages = messages});
  Player& shooter = rig.join({.messages = messages});
  Player& victim = rig.join({.messages = messages});
  const Time fired = rig.now();
  must(shooter.send(game::Player{{.health = 9, .fired_at = rig.now(shooter)}}, {.channel = 3}));
  rig.run(100ms);
  const Event at_server = take_events(rig.server, Event::Kind::message).at(0);
  EXPECT_EQ(at_server.client, shooter.id());
  EXPECT_EQ(at_server.channel, 3);
  EXPECT_LT(std::chrono::abs(at_server.payload.as<game::Player>().value().state.fired_at - fired), 1ms);
  must(rig.server.broadcast(at_server.payload));
  rig.run(100ms);
  const auto relayed = take_events(victim, Event::Kind::message).at(0).payload.as<game::Player>().value();
  EXPECT_EQ(relayed.state.health, 9);
  EXPECT_LT(std::chrono::abs(relayed.state.fired_at - victim.offset - fired), 1ms);
}

TEST(Messages, TrustedOnesComeOnlyFromTheServer) {
  const schema::Template messages = game::Messages::dictionary();
  Rig rig({.messages = messages});
  Player& player = rig.join({.messages = messages});
  const game::Inventory gift{.footer = {5}};
  EXPECT_THAT(failure(player.send(gift)), HasSubstr("only the server"));
  must(rig.server.send(player.id(), gift));
  rig.run(100ms);
  EXPECT_EQ(take_events(player, Event::Kind::message).size(), 1U);

  Server server({.messages = messages});
  RawPeer liar(server, {Address::loopback(), 1}, Time{});
  for (const schema::Message* type : {messages.find("Inventory"), messages.find("Player")}) {
    liar.say(Bytes{static_cast<std::uint8_t>(FrameType::unreliable), 1, static_cast<std::uint8_t>(type->index + 1)});
  }
  const auto delivered = take_events(server, Event::Kind::message);
  ASSERT_EQ(delivered.size(), 1U);
  EXPECT_EQ(delivered[0].payload.type->name, "Player");
}

TEST(Messages, OfEverySizeArriveOnceAndInOrderOnEachChannel) {
  Rig rig({}, bad_link);
  Player& player = rig.join();
  std::array<std::vector<Bytes>, Delivery::channels> sent;
  Random random(3);
  for (std::size_t i = 0; i < 400; ++i, rig.run(10ms)) {
    const std::array<std::size_t, 8> sizes{0, 1, 100, 1138, 1139, 1140, 2279, random.below(i % 50 == 7 ? 50'000 : 300)};
    const auto channel = static_cast<std::uint8_t>(random.below(Delivery::channels));
    const Payload message = noise_of(sizes[random.below(8)], i);
    must(rig.server.send(player.id(), message, {channel}));
    sent[channel].push_back(message.bytes);
  }
  ASSERT_TRUE(rig.net.run_until([&] { return rig.server.link(player.id())->bytes_queued == 0; }, 120s));
  std::array<std::vector<Bytes>, Delivery::channels> got;
  for (const Event& event : take_events(player, Event::Kind::message))
    got[event.channel].push_back(event.payload.bytes);
  EXPECT_TRUE(got == sent);
}

TEST(Messages, UnreliableOnesAreNeitherResentNorDuplicated) {
  Rig rig;
  Player& player = rig.join();
  rig.net.set_profile({.delay = 20ms, .loss = 0.3, .duplication = 0.5});
  for (int i = 0; i < 500; ++i, rig.run(10ms)) must(player.send(plain(std::to_string(i)), {.reliable = false}));
  rig.run(2s);
  std::set<Bytes> distinct;
  for (const Event& event : take_events(rig.server, Event::Kind::message))
    EXPECT_TRUE(distinct.insert(event.payload.bytes).second);
  EXPECT_NEAR(static_cast<double>(distinct.size()), 350, 45);
}

TEST(Messages, ALargeOneFillsANarrowLinkWithoutFloodingItOrShuttingOthersOut) {
  Rig rig({}, {.delay = 25ms, .rate_bytes_per_s = 100'000});
  Player& player = rig.join({.report_updates = true});
  const EntityId id = must(rig.server.spawn({}, at(0), rig.now()));
  const Payload large = noise_of(1 << 20, 1);
  must(rig.server.send(player.id(), large));
  int steps = 0;
  int updates = 0;
  int chats = 0;
  for (bool arrived = false; !arrived && steps < 200; ++steps, rig.run(100ms)) {
    must(rig.server.update(id, wander({}, 0, steps / 10.0), rig.now()));
    must(rig.server.send(player.id(), plain("chat"), {.channel = 1}));
    for (const Event& event : take_events(player)) {
      updates += event.kind == Event::Kind::updated ? 1 : 0;
      chats += event.channel;
      arrived = arrived || event.payload.bytes == large.bytes;
    }
  }
  EXPECT_LT(steps, 125) << "the link alone needs 11 s";
  EXPECT_LT(static_cast<double>(rig.server.link(player.id())->bytes_sent), 1.15 * (1 << 20));
  EXPECT_GT(updates, steps * 8 / 10);
  EXPECT_GT(chats, steps - 6);
}

TEST(Messages, LimitsAreRefusedAtOnceWithTheirCause) {
  Rig rig({.max_message_bytes = 5000});
  Player& player = rig.join();
  EXPECT_THAT(failure(player.send(noise_of(5001, 1))), HasSubstr("limit for a reliable one is 5000"));
  EXPECT_THAT(failure(player.send(noise_of(1025, 1), {.reliable = false})), HasSubstr("unreliable one is 1024"));
  EXPECT_THAT(failure(player.send(plain(""), {.channel = 8})), HasSubstr("no channel 8"));
  EXPECT_THAT(failure(player.send(game::Goodbye{})), HasSubstr("Goodbye is not in the template"));
  EXPECT_THAT(failure(rig.server.send(ClientId{9}, plain(""))), HasSubstr("no client 9"));
  std::size_t accepted = 0;
  for (const Payload longest = noise_of(5000, 1); player.send(longest);) ++accepted;
  EXPECT_NEAR(static_cast<double>(accepted), 200, 10);
  rig.run(5s);
  EXPECT_EQ(take_events(rig.server, Event::Kind::message).size(), accepted);
}

TEST(Messages, WaitAtTheSenderWhileTheReceiverDoesNotPoll) {
  Rig rig;
  Player& player = rig.join();
  constexpr std::size_t count = 70'000;
  for (std::size_t sent = 0; sent < count; rig.run(20ms)) {
    while (sent < count && player.send(plain(""))) ++sent;
  }
  rig.run(2s);
  std::size_t got = take_events(rig.server, Event::Kind::message).size();
  EXPECT_LT(got, count);
  rig.run(3s);
  got += take_events(rig.server, Event::Kind::message).size();
  EXPECT_EQ(got, count);
}

TEST(Messages, SentJustBeforeLeavingStillArrive) {
  Rig rig;
  Player& player = rig.join();
  must(rig.server.send(player.id(), noise_of(40'000, 1)));
  rig.server.disconnect(player.id(), "game \x1b over");
  rig.run(2s);
  EXPECT_EQ(take_events(player, Event::Kind::message).size(), 1U);
  EXPECT_EQ(player.reason(), "game \\x1b over");
  EXPECT_TRUE(rig.server.clients().empty());
}

}  // namespace
}  // namespace flockwire::native
