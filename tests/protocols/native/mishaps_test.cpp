// Narrow tunnels, long frames and restarts.

#include "protocols/native/raw_peer.hpp"
#include "protocols/native/reset.hpp"
#include "protocols/native/scenarios.hpp"

#include <gmock/gmock.h>

namespace flockwire::native {
namespace {

using namespace test;
using testing::HasSubstr;

/// Stands in for a player on the network, and drops the datagrams to and from it that are too long.
struct Tunnel final : Node, DatagramSink {
  Tunnel(Rig& rig, Player& inner, std::size_t limit) : player(inner), max_bytes(limit) {
    rig.net.detach(player.address);
    rig.net.attach(player.address, *this, player.offset);
  }

  void receive(const Endpoint& from, ByteView datagram, Time now, DatagramSink& out) override {
    network = &out;
    if (datagram.size() <= max_bytes) player.receive(from, datagram, now, *this);
  }
  void advance(Time now, DatagramSink& out) override {
    network = &out;
    player.advance(now, *this);
  }
  Time next_deadline() const override { return player.next_deadline(); }
  void send(const Endpoint& to, ByteView datagram) override {
    if (datagram.size() <= max_bytes) network->send(to, datagram);
  }

  Player& player;
  std::size_t max_bytes;
  DatagramSink* network = nullptr;
};

TEST(NarrowPath, EverythingArrivesThroughATunnel) {
  // What IP packets of 1200 bytes hold over IPv4 and over IPv6, and the least that is promised.
  for (const std::size_t limit : {1172U, 1152U, 1108U}) {
    for (const double loss : {0.0, 0.1}) {
      SCOPED_TRACE(testing::Message() << limit << " bytes, loss " << loss);
      Rig rig({}, {.delay = 20ms, .loss = loss});
      Player& player = rig.join();
      const Tunnel tunnel(rig, player, limit);
      for (int i = 0; i < 300; ++i) must(rig.server.spawn({"crowd"}, at(i), rig.now()));
      const world::Identity longest{std::string(64, 'n'), std::string(255, 'm'), std::string(32, 't'),
                                    std::string(32, 'a')};
      const EntityId largest = must(rig.server.spawn(
          longest, {{1e9, -1e9, 1e9}, {0.5, 0.5, 0.5, 0.5}, {1e6, 1e6, 1e6}, {800, 800, 800}}, rig.now()));
      must(rig.server.set_custom(largest, plain(std::string(500, 'c'))));
      must(rig.server.set_controls(largest, {.gear = 1}));
      const std::string message(2000, 'x');
      for (int i = 0; i < 20; ++i) {
        must(rig.server.send(player.id(), plain(message)));
        must(player.send(plain(message)));
        must(player.send(plain(std::string(100, 'y'))));
      }
      rig.run(3s);
      EXPECT_TRUE(rig.agrees(player));
      EXPECT_EQ(take_events(player, Event::Kind::message).size(), 20U);
      EXPECT_EQ(take_events(rig.server, Event::Kind::message).size(), 40U);
      rig.net.set_profile({.delay = 20ms});
      rig.run(30s);
      must(player.send(plain(std::string(Delivery::max_unreliable_bytes, 'u')), {.reliable = false}));
      rig.run(1s);
      EXPECT_EQ(take_events(rig.server, Event::Kind::message).size(), 1U);
    }
  }
}

TEST(NarrowPath, BothSidesAreToldIfNoSizePasses) {
  for (const bool from_server : {false, true}) {
    Rig rig;
    Player& player = rig.join();
    const Tunnel tunnel(rig, player, 972);
    const Payload message = plain(std::string(2000, 'x'));
    must(from_server ? rig.server.send(player.id(), message) : player.send(message));
    rig.run(10s);
    EXPECT_THAT(player.reason(), HasSubstr("drops those of 1100 bytes"));
    EXPECT_EQ(take_events(rig.server, Event::Kind::left).at(0).reason, player.reason());
  }
}

TEST(NarrowPath, IsNotMistakenForOutagesOrHeavyLoss) {
  Rig rig;
  Player& player = rig.join();
  std::size_t largest = 0;
  rig.net.set_tap(
      [&](Time, const Endpoint&, const Endpoint&, ByteView bytes) { largest = std::max(largest, bytes.size()); });
  for (const double loss : {1.0, 0.5, 1.0, 0.0}) {
    rig.net.set_profile({.delay = 20ms, .loss = loss});
    largest = 0;
    for (int i = 0; i < 50; ++i) {
      for (int j = 0; j < 5; ++j) must(player.send(plain(std::string(280, 'x'))));
      rig.run(200ms);
    }
  }
  EXPECT_EQ(take_events(rig.server, Event::Kind::message).size(), 1000U);
  EXPECT_GT(largest, reduced_datagram_bytes + ping_frame_bytes) << "the full size is in use again";
}

TEST(NarrowPath, IsNotMistakenForAReceiverThatDeclines) {
  Rig rig;
  Player& player = rig.join();
  // The server's events fill up, since nobody polls them.
  for (int i = 0; i < 70; ++i) {
    for (int j = 0; j < 1000; ++j) must(player.send(plain("")));
    rig.run(200ms);
  }
  must(player.send(plain(std::string(2000, 'x'))));
  rig.run(20s);
  EXPECT_EQ(player.status(), Client::Status::connected);
  EXPECT_GT(player.link().bytes_queued, 2000U);
}

// Nothing is delivered to a detached node, as when its socket's buffer is full.
TEST(LongFrame, IsNotTakenForThePeersSilence) {
  for (const bool server_pauses : {false, true}) {
    Rig rig({.timeout = server_pauses ? 15s : 60s});
    Player& player = rig.join({.timeout = server_pauses ? 60s : 15s});
    const auto pause = [&] {
      rig.net.detach(server_pauses ? server_address : player.address);
      rig.run(16s);
      if (server_pauses) return rig.net.attach(server_address, rig.server);
      rig.net.attach(player.address, player, player.offset);
    };
    pause();
    rig.run(5s);
    EXPECT_EQ(player.status(), Client::Status::connected);
    ASSERT_EQ(rig.server.clients().size(), 1U);

    rig.net.set_profile({.loss = 1});
    pause();
    rig.run(2100ms);
    EXPECT_TRUE(server_pauses ? rig.server.clients().empty() : player.status() == Client::Status::closed);
  }
}

TEST(LongFrame, AlwaysSlowStillNoticesThatThePeerIsGone) {
  Client client(server_address);
  RawPeer server(client, server_address, Time{});
  for (Time now{}; now <= Time{21s}; now += 3s) client.advance(now, server.heard);
  EXPECT_EQ(client.reason(), "nothing was heard for 15 s");
}

TEST(Restart, ClientsKnowWithinTwoSecondsIfTheKeyIsTheSame) {
  const KeyPair key = KeyPair::generate();
  for (Duration phase{}; phase < 1s; phase += 130ms) {
    Rig rig({.key = key}, {.delay = 100ms});
    Player& player = rig.join();
    Player& moved = rig.join();
    rig.net.detach(moved.address);
    rig.net.attach({moved.address.address, 4321}, moved, moved.offset);
    rig.run(3s + phase);
    Server restarted({.key = key});
    rig.net.detach(server_address);
    rig.net.attach(server_address, restarted);
    rig.run(2s);
    EXPECT_EQ(player.reason(), "the server has restarted, or has dropped this client");
    EXPECT_EQ(moved.reason(), player.reason());
  }
}

TEST(Restart, AServerWithAnotherKeyIsNotBelieved) {
  Rig rig;
  Player& player = rig.join();
  Server impostor;
  rig.net.detach(server_address);
  rig.net.attach(server_address, impostor);
  rig.run(16s);
  EXPECT_GT(impostor.counters().unknown_connection, 10U);
  EXPECT_EQ(player.reason(), "nothing was heard for 15 s");
}

TEST(Restart, ATwinWithTheSameKeyCannotEndALiveConnection) {
  const KeyPair key = KeyPair::generate();
  Rig rig({.key = key});
  Player& player = rig.join();
  Server twin({.key = key});
  Collector resets;
  Collector to_others;
  rig.net.set_tap([&](Time now, const Endpoint& from, const Endpoint&, ByteView bytes) {
    if (from != player.address) return;
    twin.receive(from, bytes, now, resets);
    twin.receive({from.address, 1}, bytes, now, to_others);
  });
  rig.run(3s);
  rig.net.set_tap({});
  const Bytes reset = resets.sent.at(0).second;
  rig.net.send(server_address, player.address, reset);
  rig.run(3s);
  EXPECT_EQ(player.status(), Client::Status::connected);

  rig.net.detach(server_address);
  rig.net.send(server_address, player.address, to_others.sent.at(0).second);
  rig.run(1s);
  EXPECT_EQ(player.status(), Client::Status::connected) << "a token is good for one address";
  rig.net.send(server_address, player.address, reset);
  rig.run(1s);
  EXPECT_EQ(player.status(), Client::Status::closed);
}

TEST(Restart, NoTokenIsGivenForAShortPacketOrAnUnfinishedHandshake) {
  Server server;
  const Endpoint from{Address::v4({203, 0, 113, 9}), 999};
  const ClientOptions options;
  ClientHandshake handshake(options, KeyPair::generate(), KeyPair::generate());
  Collector out;
  while (!handshake.welcome()) {
    server.receive(from, handshake.request(), {}, out);
    must(handshake.receive(open_envelope(out.sent.back().second).value()));
  }
  const auto is_answered = [&](ConnectionId id, std::size_t bytes) {
    out.sent.clear();
    server.receive(from, seal_packet(handshake.keys().sending, id, 0, Bytes(bytes - packet_header_bytes - tag_bytes)),
                   {}, out);
    return !out.sent.empty();
  };
  const ConnectionId pending = handshake.welcome()->connection;
  EXPECT_FALSE(is_answered(pending, 100));
  EXPECT_FALSE(is_answered(pending + 1, reset_bytes));
  EXPECT_TRUE(is_answered(pending + 1, reset_bytes + 1));
}

}  // namespace
}  // namespace flockwire::native
