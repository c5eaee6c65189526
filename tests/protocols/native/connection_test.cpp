#include "protocols/native/discovery.hpp"
#include "protocols/native/raw_peer.hpp"
#include "protocols/native/scenarios.hpp"

#include <gmock/gmock.h>

namespace flockwire::native {
namespace {

using namespace test;
using testing::HasSubstr;
using testing::Not;

constexpr Endpoint stranger{Address::v4({203, 0, 113, 9}), 999};

schema::Template chat_template(const std::string& variables) {
  return must(
      schema::Template::parse("version 2.0 { Chat High 1 NotTrusted Unencoded { Line Single " + variables + " } }"));
}

TEST(Connecting, ProvesBothKeysOverAnyLink) {
  const KeyPair server_key = KeyPair::generate();
  const KeyPair client_key = KeyPair::generate();
  for (const io::LinkProfile& link : {io::LinkProfile{}, bad_link, io::LinkProfile{.delay = 900ms}}) {
    Rig rig({.key = server_key, .secret = "sesame", .on_globe = true}, link);
    Player& player =
        rig.join({.name = "ada", .key = client_key, .secret = "sesame", .server_key = server_key.public_key});
    EXPECT_EQ(rig.server.clients().at(0).key, client_key.public_key);
    EXPECT_EQ(take_events(rig.server, Event::Kind::joined).at(0).name, "ada");
    EXPECT_EQ(player.poll()->kind, Event::Kind::connected);
    EXPECT_TRUE(player.server().on_globe && !player.server().key_is_temporary);
  }
}

TEST(Connecting, SaysWhyItFails) {
  Rig rig({.secret = "sesame", .max_clients = 1, .admit = [](const ClientInfo& client, Allowance&) {
             return client.name == "eve" ? Error{"not you"} : Result<>{};
           }});
  EXPECT_EQ(rig.try_join().reason(), "the server requires a shared secret");
  EXPECT_EQ(rig.try_join({.secret = "barley"}).reason(), "the shared secret is wrong");
  EXPECT_THAT(rig.try_join({.secret = "sesame", .server_key = Key{1}}).reason(), HasSubstr("not the pinned 0100"));
  EXPECT_EQ(rig.try_join({.secret = "sesame", .trust = [](const ServerInfo&) { return Error{"no"}; }}).reason(), "no");
  EXPECT_THAT(rig.try_join({.name = std::string(65, 'x')}).reason(), HasSubstr("at most 64"));
  EXPECT_EQ(rig.try_join({.name = "eve", .secret = "sesame"}).reason(), "the server refused this client: not you");
  rig.run(1s);
  EXPECT_FALSE(rig.server.poll());
  rig.join({.secret = "sesame"});
  EXPECT_EQ(rig.try_join({.secret = "sesame"}).reason(), "the server is full");
  rig.net.detach(server_address);
  EXPECT_EQ(rig.try_join().reason(), "no answer from 192.0.2.1:5003 within 10 s");
  EXPECT_THAT(Rig().try_join({.secret = "sesame"}).reason(), HasSubstr("the server has none"));
  EXPECT_THROW(Server({.rate_hz = 0}), std::invalid_argument);
}

TEST(Connecting, NamesWhatDiffersBetweenTemplates) {
  Rig rig({.messages = chat_template("{ Text Variable 1 } { Volume Ranged 0 10 }")}, {.delay = 20ms, .loss = 0.2});
  const std::string reason =
      rig.try_join({.messages = chat_template("{ Text Variable 1 } { Volume Ranged 0 11 }")}).reason();
  EXPECT_THAT(reason, HasSubstr("template differs from the server's: Chat.Line.Volume"));
  EXPECT_THAT(reason, Not(HasSubstr("Text")));
  EXPECT_THAT(rig.try_join().reason(), HasSubstr("Chat"));
  EXPECT_FALSE(rig.server.poll());
  rig.join({.messages = chat_template("{Text   Variable 1} // a comment\n{ Volume Ranged 0 10 }")});
  rig.join({.any_template = true});
}

TEST(Connection, EndsAfterSilenceButNotAfterIdleness) {
  Rig rig;
  Player& player = rig.join();
  must(rig.server.spawn({}, at(0), rig.now()));
  rig.run(120s);
  EXPECT_EQ(player.status(), Client::Status::connected);
  rig.net.set_profile({.loss = 1});
  rig.run(16s);
  EXPECT_EQ(player.reason(), "nothing was heard for 15 s");
  EXPECT_TRUE(player.entities().empty());
  EXPECT_EQ(take_events(rig.server, Event::Kind::left).size(), 1U);
  EXPECT_EQ(rig.server.next_deadline(), never);
}

TEST(Connection, SurvivesAChangeOfAddress) {
  Rig rig;
  Player& player = rig.join();
  rig.run(3s);
  rig.net.detach(player.address);
  const Endpoint moved = must(Endpoint::parse("[2001:db8::7]:4321"));
  rig.net.attach(moved, player, player.offset);
  must(rig.server.send(player.id(), plain("still there?")));
  rig.run(2s);
  EXPECT_EQ(rig.server.clients().at(0).address, moved);
  EXPECT_EQ(take_events(player, Event::Kind::message).size(), 1U);
}

TEST(Security, NothingTravelsInTheClearAndNothingCanBeReplayedOrAltered) {
  Rig rig;
  std::vector<Bytes> to_server;
  rig.net.set_tap([&](Time, const Endpoint&, const Endpoint& to, ByteView bytes) {
    EXPECT_THAT(std::string(text_of(bytes)), Not(HasSubstr("private")));
    if (to == server_address) to_server.emplace_back(bytes.begin(), bytes.end());
  });
  Player& player = rig.join({.name = "private name"});
  must(player.spawn({"private entity"}, at(0), rig.now(player)));
  must(player.send(plain("private message"), {.reliable = false}));
  rig.run(1s);
  ASSERT_EQ(take_events(rig.server, Event::Kind::message).size(), 1U);
  rig.net.set_tap({});

  for (const Duration wait : {0s, 6s, 30s}) {
    rig.run(wait);
    for (const Bytes& datagram : to_server) rig.net.send(player.address, server_address, datagram);
  }
  Bytes forged = to_server.back();
  forged[6] ^= 0x40;
  rig.net.send(player.address, server_address, forged);
  rig.run(1s);
  EXPECT_FALSE(rig.server.poll());
  EXPECT_EQ(player.status(), Client::Status::connected);
  EXPECT_GE(rig.server.counters().replayed, 3 * (to_server.size() - 3));
  EXPECT_GE(rig.server.counters().unauthentic, 1U);
}

TEST(Security, ASpoofedAddressGetsNoMoreThanWasSentInItsName) {
  Rig rig;
  Player& player = rig.join();
  Churn churn(rig, 1);
  churn.populate(100);
  std::size_t spoofed = 0;
  std::size_t reflected = 0;
  Collector out;
  // An attacker on the path resends each of the client's packets first, in the stranger's name.
  rig.net.set_tap([&](Time now, const Endpoint& from, const Endpoint& to, ByteView bytes) {
    if (to == stranger) reflected += bytes.size();
    if (from != player.address) return;
    spoofed += bytes.size();
    rig.server.receive(stranger, bytes, now, out);
  });
  churn.run(3s);
  for (const auto& [to, bytes] : out.sent) reflected += to == stranger ? bytes.size() : 0;
  EXPECT_GT(reflected, 0U);
  EXPECT_LE(reflected, spoofed);
  EXPECT_EQ(rig.server.clients().at(0).address, player.address);
}

struct Caller {
  ClientOptions options;
  ClientHandshake handshake{options, KeyPair::generate(), KeyPair::generate()};

  /// The size of the answer.
  std::size_t ask(ServerHandshake& server_side, const Endpoint& from, Time now) {
    Collector out;
    server_side.receive(from, open_envelope(handshake.request()).value(), now, out);
    if (out.sent.empty()) return 0;
    EXPECT_LE(out.sent[0].second.size(), handshake.request().size());
    (void)handshake.receive(open_envelope(out.sent[0].second).value());
    return out.sent[0].second.size();
  }
};

TEST(Security, TheServerKeepsNothingUntilAnAddressIsProven) {
  Counters counters;
  ServerHandshake server_side({KeyPair::generate(), "", {}, [](const Address&) { return true; }}, counters);
  Caller caller;
  for (std::uint16_t port = 1; port < 1000; ++port)
    EXPECT_EQ(caller.ask(server_side, {stranger.address, port}, Time{}), 30U);
  EXPECT_EQ(caller.ask(server_side, {stranger.address, 999}, Time{21s}), 30U) << "the cookie is too old";
  EXPECT_EQ(server_side.pending(), 0U);
  caller.ask(server_side, stranger, Time{22s});
  EXPECT_TRUE(caller.handshake.welcome());
  EXPECT_EQ(server_side.pending(), 1U);
  Caller().ask(server_side, stranger, Time{28s});
  EXPECT_EQ(server_side.pending(), 0U);
}

TEST(Security, OneAddressCannotKeepTheServerBusy) {
  Counters counters;
  ServerHandshake server_side({KeyPair::generate(), "", {}, [](const Address&) { return true; }}, counters);
  for (int i = 0; i < 200; ++i) {
    Caller caller;
    caller.ask(server_side, stranger, Time{});
    caller.ask(server_side, stranger, Time{});
  }
  EXPECT_EQ(server_side.pending(), 150U);
  EXPECT_EQ(counters.rate_limited, 50U);
}

TEST(Security, ShortQuestionsGetNoAnswer) {
  Server server({.lan_name = std::string(64, 'n')});
  Collector out;
  for (const Bytes& whole : {make_search({1}), make_datagram(DatagramKind::hello, {1}, {}, request_bytes)}) {
    for (std::size_t size = 0; size <= whole.size(); ++size)
      server.receive(stranger, ByteView(whole).first(size), {}, out);
  }
  ASSERT_EQ(out.sent.size(), 2U);
  EXPECT_LE(out.sent[0].second.size(), request_bytes);
  EXPECT_EQ(read_offer(out.sent[0].second, {1}).value().key, server.public_key());
  EXPECT_FALSE(read_offer(out.sent[0].second, {2}));
  EXPECT_EQ(server.counters().malformed, 2 * request_bytes);
  Server().receive(stranger, make_search({1}), {}, out);
  EXPECT_EQ(out.sent.size(), 2U) << "a server without a LAN name keeps quiet";
}

TEST(Security, AnotherVersionIsToldOurs) {
  Server server;
  Client client(server_address);
  Collector hello;
  Collector answer;
  client.advance({}, hello);
  hello.sent.at(0).second[5] = 2;
  server.receive(stranger, hello.sent[0].second, {}, answer);
  answer.sent.at(0).second[5] = 3;
  client.receive(server_address, answer.sent[0].second, {}, hello);
  EXPECT_EQ(client.reason(), "the server speaks version 3 of the protocol, and this client version 1");
}

TEST(Security, AClientThatBreaksTheRulesIsDropped) {
  const auto chunk = [](std::uint32_t serial) {
    return make_bytes(1200, [&](wire::ByteWriter& out) {
      out.be(FrameType::chunk);
      put_u24(out, serial);
      put_text(out, std::string(1000, 'x'));
    });
  };
  const std::vector<std::vector<Bytes>> offences{
      {{0x7f}}, {chunk(5000)}, {chunk(0), chunk(1), chunk(2)}, {{0x06, 1, 0, 1, 0, 0}}};
  for (const auto& packets : offences) {
    Server server({.max_message_bytes = 2000});
    RawPeer peer(server, stranger, Time{});
    for (const Bytes& frames : packets) {
      ASSERT_EQ(server.clients().size(), 1U);
      peer.say(frames);
    }
    EXPECT_THAT(take_events(server, Event::Kind::left).at(0).reason, HasSubstr("broke the protocol's rules"));
  }
}

}  // namespace
}  // namespace flockwire::native
