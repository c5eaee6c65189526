#include "protocols/native/rig.hpp"

#include <gmock/gmock.h>

#include <algorithm>

namespace flockwire::native {
namespace {

using namespace test;
using testing::ElementsAre;
using testing::HasSubstr;

std::vector<Event::Kind> kinds_of_events(Peer& peer) {
  std::vector<Event::Kind> kinds;
  for (const Event& event : take_events(peer)) kinds.push_back(event.kind);
  return kinds;
}

schema::Template template_of(const std::string& messages) {
  return must(schema::Template::parse("version 2.0 " + messages));
}

TEST(Codes, TellTheWaysOfNotGettingInApart) {
  const auto by_login = [](const ClientInfo& client, Allowance&) -> Result<> {
    return client.login_token == std::string(800, 't') ? Result<>{} : Error{"who are you?"};
  };
  Rig rig({.secret = "s", .max_clients = 1, .admit = by_login});
  EXPECT_EQ(rig.try_join({.secret = "x"}).reason_code(), ErrorCode::wrong_secret);
  EXPECT_EQ(rig.try_join({.secret = "s", .server_key = Key{1}}).reason_code(), ErrorCode::untrusted_server);
  EXPECT_EQ(rig.try_join({.login_token = std::string(801, 't')}).reason_code(), ErrorCode::too_large);
  EXPECT_EQ(rig.try_join({.secret = "s", .login_token = "forged"}).reason_code(), ErrorCode::refused);
  rig.run(1s);
  rig.join({.secret = "s", .login_token = std::string(800, 't')});
  EXPECT_EQ(rig.try_join({.secret = "s"}).reason_code(), ErrorCode::server_full);
}

TEST(Codes, TellTheWaysOfEndingApartOnBothSides) {
  Rig rig({.timeout = 2s});
  Player& kicked = rig.join();
  Player& leaver = rig.join();
  Player& silent = rig.join();
  Player& last = rig.join();
  EXPECT_EQ(last.remove(EntityId{9}).error().code, ErrorCode::not_found);
  EXPECT_EQ(last.send({.bytes = Bytes(2000)}, {.reliable = false}).error().code, ErrorCode::too_large);
  rig.server.disconnect(kicked.id(), "cheat");
  rig.run(500ms);
  leaver.disconnect();
  rig.net.detach(silent.address);
  rig.run(3s);
  rig.server.shut_down("bedtime");
  rig.run(500ms);
  std::vector<ErrorCode> codes;
  for (const Event& event : take_events(rig.server, Event::Kind::left)) codes.push_back(event.code);
  EXPECT_THAT(codes,
              ElementsAre(ErrorCode::kicked, ErrorCode::client_left, ErrorCode::timed_out, ErrorCode::server_stopped));
  EXPECT_EQ(kicked.reason_code(), ErrorCode::kicked);
  EXPECT_EQ(take_events(last, Event::Kind::disconnected).at(0).code, ErrorCode::server_stopped);
}

TEST(ShutDown, EndsWhileClientsKeepJoining) {
  Rig rig;
  rig.join();
  // This one is admitted, but has not yet said that it is ready.
  Player& halfway = rig.try_join();
  rig.server.shut_down("bedtime");
  EXPECT_EQ(rig.try_join({.connect_timeout = 1s}).reason_code(), ErrorCode::no_answer);
  EXPECT_TRUE(rig.server.clients().empty());
  EXPECT_EQ(halfway.reason_code(), ErrorCode::server_stopped);
}

TEST(Linger, CanBeSetAndItsOutcomeIsReported) {
  for (const Duration linger : {1s, 20s}) {
    Rig rig({}, {.delay = 20ms, .rate_bytes_per_s = 20'000});
    Player& player = rig.join({.linger = linger});
    must(player.send({.bytes = Bytes(60'000)}));
    player.disconnect();
    ASSERT_TRUE(rig.net.run_until([&] { return player.status() == Client::Status::closed; }, linger + 1s));
    const bool arrived = !take_events(rig.server, Event::Kind::message).empty();
    EXPECT_EQ(arrived, linger == 20s);
    EXPECT_EQ(take_events(player, Event::Kind::disconnected).at(0).undelivered_bytes == 0, arrived);
  }
}

TEST(Ghost, GivesWayOnlyToItsOwnKey) {
  std::optional<ClientId> replaces;
  const auto note = [&](const ClientInfo& client, Allowance&) -> Result<> {
    replaces = client.replaces;
    return client.name == "banned" ? Error{"no"} : Result<>{};
  };
  Rig rig({.max_clients = 1, .admit = note, .replace_same_key = true});
  const KeyPair key = KeyPair::generate();
  Player& ghost = rig.join({.name = "ada", .key = key});
  EXPECT_EQ(rig.try_join({.name = "ada"}).reason_code(), ErrorCode::server_full);
  EXPECT_EQ(rig.try_join({.name = "banned", .key = key}).reason_code(), ErrorCode::refused);
  rig.run(500ms);
  EXPECT_EQ(ghost.status(), Client::Status::connected);

  const Time before = rig.now();
  EXPECT_NE(rig.join({.name = "ada", .key = key}).id(), ghost.id());
  EXPECT_LT(rig.now() - before, 500ms);
  EXPECT_EQ(replaces, ghost.id());
  EXPECT_EQ(ghost.reason_code(), ErrorCode::replaced);
  EXPECT_THAT(kinds_of_events(rig.server), ElementsAre(Event::Kind::joined, Event::Kind::left, Event::Kind::joined));
}

TEST(Resume, KeepsTheIdAndEntitiesWhetherOrNotTheServerHasNoticed) {
  for (const Duration dropout : {100ms, 4000ms}) {
    Rig rig({.max_clients = 2, .timeout = 2s, .resume_window = 10s});
    Player& witness = rig.join();
    Player& first = rig.join();
    const EntityId cart = must(first.spawn({"cart"}, at(1), rig.now(first)));
    rig.run(500ms);
    rig.net.detach(first.address);
    take_events(witness);
    rig.run(dropout);
    EXPECT_EQ(rig.try_join({.resume_token = ResumeToken{7}}).reason_code(), ErrorCode::server_full);

    Player& second = rig.join({.resume_token = first.resume_token()});
    EXPECT_TRUE(second.resumed());
    EXPECT_EQ(second.id(), first.id());
    EXPECT_NE(must(second.spawn({"horse"}, at(2), rig.now(second))), cart);
    rig.run(500ms);
    must(second.update(cart, at(5), rig.now(second)));
    rig.run(500ms);
    EXPECT_EQ(witness.find(cart)->state.position_m.x, 5);
    EXPECT_TRUE(rig.agrees(second));
    EXPECT_THAT(kinds_of_events(witness), ElementsAre(Event::Kind::appeared));
    const auto kinds = kinds_of_events(rig.server);
    EXPECT_EQ(std::ranges::count(kinds, Event::Kind::suspended), dropout > 2s ? 1 : 0);
    EXPECT_EQ(std::ranges::count(kinds, Event::Kind::resumed), 1);
    EXPECT_EQ(std::ranges::count(kinds, Event::Kind::left), 0);
  }
}

TEST(Resume, IsNotPossibleAfterTheWindowOrAKick) {
  Rig rig({.timeout = 2s, .resume_window = 3s});
  Player& late = rig.join();
  Player& kicked = rig.join();
  must(late.spawn({"cart"}, at(1), rig.now(late)));
  rig.run(500ms);
  rig.net.detach(late.address);
  rig.net.detach(kicked.address);
  rig.run(3s);
  rig.server.disconnect(kicked.id(), "cheat");
  EXPECT_FALSE(rig.join({.resume_token = kicked.resume_token()}).resumed());
  EXPECT_EQ(rig.server.entities().size(), 1U);
  rig.run(3s);
  EXPECT_TRUE(rig.server.entities().empty());
  EXPECT_FALSE(rig.join({.resume_token = late.resume_token()}).resumed());
}

TEST(AddedMessages, LetOlderAndNewerClientsInIfTheServerAllows) {
  const std::string chat = "{ Chat Low 5 NotTrusted Unencoded { B Single { N U8 } } }";
  const schema::Template ours = template_of(chat + "{ Wave High 1 NotTrusted Unencoded }");
  const schema::Template theirs = template_of(chat + "{ Bow Low 9 NotTrusted Unencoded }");
  EXPECT_EQ(Rig({.messages = ours}).try_join({.messages = theirs}).reason_code(), ErrorCode::wrong_template);

  Rig rig({.messages = ours, .allow_added_messages = true});
  Player& player = rig.join({.messages = theirs});
  must(player.send({theirs.find("Chat"), {1}}));
  must(rig.server.broadcast({ours.find("Chat"), {2}}));
  EXPECT_EQ(player.send({theirs.find("Bow")}).error().code, ErrorCode::not_found);
  rig.run(200ms);
  EXPECT_EQ(take_events(rig.server, Event::Kind::message).at(0).payload.type->name, "Chat");
  EXPECT_EQ(take_events(player, Event::Kind::message).at(0).payload.type->name, "Chat");

  const Player& changed =
      rig.try_join({.messages = template_of("{ Chat Low 5 NotTrusted Unencoded { B Single { N U16 } } }")});
  EXPECT_EQ(changed.reason_code(), ErrorCode::wrong_template);
  EXPECT_THAT(changed.reason(), HasSubstr("Chat.B.N: is U16, was U8"));
}

}  // namespace
}  // namespace flockwire::native
