#include "protocols/raknet/control.hpp"
#include "protocols/raknet/offline.hpp"
#include "protocols/raknet/session.hpp"

namespace flockwire::raknet {
namespace {

using testing::ElementsAre;

TEST(Handshake, TellsBothEndsWhoIsWho) {
  Session session({.server = {.max_clients = 1, .password = "sesame"}});
  ASSERT_TRUE(session.connect("sesame"));
  const ConnectionInfo& seen_by_server = session.server.other;
  const ConnectionInfo& seen_by_client = session.client.other;
  EXPECT_EQ(seen_by_server.endpoint, client_at);
  EXPECT_EQ(seen_by_server.guid, session.client.peer.guid());
  EXPECT_EQ(seen_by_client.guid, session.server.peer.guid());
  EXPECT_EQ(seen_by_server.player, seen_by_client.self);
  EXPECT_EQ(seen_by_client.player, server_player);
  EXPECT_EQ(seen_by_client.mtu, 1492);
  EXPECT_EQ(session.server.peer.connections().size(), 1U);
  EXPECT_FALSE(session.client.peer.connect(server_at));
}

DisconnectReason refusal(Session& session, std::string_view password = {}) {
  EXPECT_FALSE(session.connect(password));
  session.network.run_for(5s);
  EXPECT_EQ(session.client.ends.size(), 1U);
  EXPECT_FALSE(session.server.connected());
  return session.client.ends.at(0);
}

TEST(Handshake, NamesEachWayOfFailing) {
  Session locked({.server = {.max_clients = 1, .password = "sesame"}});
  EXPECT_EQ(refusal(locked, "sesam"), DisconnectReason::wrong_password);
  EXPECT_EQ(refusal(locked, "Sesame"), DisconnectReason::wrong_password);
  locked.server.peer.set_banned(client_at.address, true);
  EXPECT_EQ(refusal(locked, "sesame"), DisconnectReason::banned);
  locked.server.peer.set_banned(client_at.address, false);
  EXPECT_TRUE(locked.connect("sesame"));

  Session full({.server = {.max_clients = 0}});
  EXPECT_EQ(refusal(full), DisconnectReason::server_full);
  Session newer({.client = {.protocol_version = 11}});
  EXPECT_EQ(refusal(newer), DisconnectReason::incompatible_version);
  Session silent({.link = {.loss = 1}});
  EXPECT_EQ(refusal(silent), DisconnectReason::no_answer);
}

TEST(Handshake, ARestartedClientMustWaitForItsOldConnection) {
  Session session;
  ASSERT_TRUE(session.connect());
  Party restarted;
  session.network.attach(client_at, restarted.peer);
  ASSERT_TRUE(restarted.peer.connect(server_at));
  session.network.run_for(11s);
  EXPECT_THAT(restarted.ends, ElementsAre(DisconnectReason::already_connected));
  EXPECT_THAT(session.server.ends, ElementsAre(DisconnectReason::timed_out));
}

TEST(Handshake, CanBeCancelledAtEveryStep) {
  for (Duration after{}; after < 200ms; after += 15ms) {
    Session session;
    const ConnectionId id = *session.client.peer.connect(server_at);
    session.network.run_for(after);
    session.client.peer.disconnect(id);
    session.network.run_for(15s);
    EXPECT_THAT(session.client.ends, ElementsAre(DisconnectReason::closed_locally));
    EXPECT_EQ(session.server.peer.next_deadline(), never);
    EXPECT_EQ(session.client.peer.next_deadline(), never);
  }
}

TEST(Handshake, TwoPeersThatCallEachOtherGetOneConnection) {
  Session session({.client = {.max_clients = 1}});
  ASSERT_TRUE(session.server.peer.connect(client_at));
  ASSERT_TRUE(session.client.peer.connect(server_at));
  session.network.run_for(12s);
  EXPECT_EQ(session.server.peer.connections().size(), 1U);
  EXPECT_EQ(session.client.peer.connections().size(), 1U);
}

TEST(Handshake, SendsTheAddressCountOfItsVersionAndMirrorsTheServers) {
  using Case = std::tuple<std::uint8_t, std::uint8_t, std::size_t>;
  for (const auto& [version, configured, expected] : {Case{6, 0, 10}, {10, 0, 20}, {11, 0, 20}, {11, 10, 10}}) {
    Session session({.server = {.max_clients = 1, .protocol_version = version, .address_count = configured},
                     .client = {.protocol_version = version}});
    std::vector<std::size_t> counts;
    session.network.set_tap([&](Time, const Endpoint&, const Endpoint&, ByteView bytes) {
      if (kind_of(bytes) != DatagramKind::data) return;
      wire::ByteReader in(bytes.subspan(data_header_bytes));
      for (Frame frame; read_frame(in, frame);) {
        if (frame.reliability == Reliability::reliable_ordered) {
          counts.push_back(read_control(frame.payload.bytes).value().address_count);
        }
      }
    });
    EXPECT_TRUE(session.connect());
    EXPECT_THAT(counts, ElementsAre(expected, expected));
  }
}

/// Hides large datagrams from a node, as a tunnel would.
struct Narrow final : Node {
  Narrow(Node& behind, std::size_t limit) : node(behind), max_bytes(limit) {}
  void receive(const Endpoint& from, ByteView datagram, Time now, DatagramSink& out) override {
    if (datagram.size() <= max_bytes) node.receive(from, datagram, now, out);
  }
  void advance(Time now, DatagramSink& out) override { node.advance(now, out); }
  Time next_deadline() const override { return node.next_deadline(); }
  Node& node;
  std::size_t max_bytes;
};

TEST(Handshake, FindsTheMtuOfEitherDirection) {
  for (const bool at_server : {true, false}) {
    for (const auto& [max_bytes, mtu] : {std::pair{1300U, 1200}, {600U, 576}}) {
      Session session;
      Narrow narrow(at_server ? session.server.peer : session.client.peer, max_bytes);
      session.network.attach(at_server ? server_at : client_at, narrow);
      ASSERT_TRUE(session.connect());
      EXPECT_EQ(session.server.other.mtu, mtu);
      session.client.send(numbered(1, 5000));
      session.server.send(numbered(2, 5000));
      session.network.run_for(1s);
      EXPECT_EQ(session.server.heard.size() + session.client.heard.size(), 2U);
    }
  }
}

TEST(Handshake, WorksOverIpv6WithinEthernetsLimit) {
  const Endpoint server_v6 = *Endpoint::parse("[2001:db8::1]:60000");
  Session session;
  session.network.attach(server_v6, session.server.peer);
  session.network.attach(*Endpoint::parse("[2001:db8::2]:60001"), session.client.peer);
  session.network.detach(server_at);
  session.network.detach(client_at);
  std::size_t largest = 0;
  session.network.set_tap(
      [&](Time, const Endpoint&, const Endpoint&, ByteView bytes) { largest = std::max(largest, bytes.size()); });
  ASSERT_TRUE(session.client.peer.connect(server_v6));
  session.network.run_for(1s);
  session.client.send(numbered(1, 9000));
  session.network.run_for(1s);
  EXPECT_EQ(session.server.heard.at(0).bytes, numbered(1, 9000));
  EXPECT_LE(largest + 48, 1500U);
}

std::optional<OfflineMessage> ask(Peer& server, const Endpoint& from, const OfflineMessage& request, Time now = {}) {
  DatagramBuffer buffer;
  Outbox out;
  server.receive(from, write_offline(request, buffer), now, out);
  return out.sent.empty() ? std::nullopt : read_offline(out.sent[0]);
}

TEST(Handshake, ACookieIsGoodOnlyForItsAddressAndForAWhile) {
  Peer server({.max_clients = 1, .cookies = CookiePolicy::always});
  const auto cookie =
      ask(server, client_at, {.id = Id::open_request_1, .version = 6, .mtu = 576, .padded = true}).value().cookie;
  OfflineMessage request{.id = Id::open_request_2, .mtu = 65535, .address = server_at};
  EXPECT_EQ(ask(server, client_at, request).value().id, Id::open_reply_1);
  request.cookie = cookie;
  EXPECT_FALSE(ask(server, {client_at.address, 1}, request));
  EXPECT_FALSE(ask(server, client_at, request, Time{33s}));
  EXPECT_EQ(server.counters().bad_cookies, 2U);
  EXPECT_EQ(server.next_deadline(), never);
  EXPECT_EQ(ask(server, client_at, request, Time{15s}).value().mtu, 1492);
  EXPECT_EQ(ask(server, client_at, request, Time{15s}).value().id, Id::open_reply_2);
}

TEST(Handshake, AFloodOfUnprovenRequestsTurnsCookiesOnAndRealClientsStillGetIn) {
  Session session({.server = {.max_clients = 10}});
  ASSERT_TRUE(session.client.peer.connect(server_at));
  // The client has been told that it needs no cookie.
  session.network.run_for(30ms);
  int admitted = 0;
  for (std::uint16_t port = 1; port <= 100; ++port) {
    const OfflineMessage request{.id = Id::open_request_2, .guid = Guid{port}, .mtu = 1200, .address = server_at};
    const auto reply = ask(session.server.peer, {Address::v4({192, 0, 2, 9}), port}, request, session.network.now());
    admitted += reply.value().id == Id::open_reply_2 ? 1 : 0;
  }
  EXPECT_EQ(admitted, 8);
  session.network.run_for(500ms);
  EXPECT_TRUE(session.client.connected());
}

TEST(Handshake, NothingIsDeliveredOrKeptBeforeThePassword) {
  const Bytes message = numbered(1);
  for (const Frame& frame : {Frame{.payload = message}, Frame{.fragment_count = 2, .payload = message}}) {
    Party server({.max_clients = 1, .password = "sesame", .cookies = CookiePolicy::never});
    ASSERT_TRUE(ask(server.peer, client_at, {.id = Id::open_request_2, .mtu = 1200, .address = server_at}));
    Outbox out;
    server.peer.receive(client_at, datagram_of(0, {frame}), {}, out);
    server.peer.advance({}, out);
    EXPECT_TRUE(server.heard.empty());
    EXPECT_EQ(server.peer.next_deadline(), never);
  }
}

TEST(Handshake, BadOptionsAreNamed) {
  EXPECT_THAT([] { Peer({.max_mtu = 9000}); },
              testing::ThrowsMessage<std::invalid_argument>(testing::HasSubstr("max_mtu")));
  EXPECT_FALSE(Peer().connect(server_at, std::string(256, 'x')));
  EXPECT_FALSE(Peer().connect({server_at.address, 0}));
}

TEST(Discovery, FindsServersInAMulticastGroup) {
  for (const std::uint8_t version : {std::uint8_t{6}, std::uint8_t{11}}) {
    Session session(
        {.server = {.max_clients = 1, .protocol_version = version}, .client = {.protocol_version = version}});
    ASSERT_TRUE(session.server.peer.set_advertisement(bytes_of("mines")));
    EXPECT_FALSE(session.server.peer.set_advertisement(Bytes(398)));
    int answers = 0;
    session.client.peer.on_discovery([&](const Discovery& found) {
      ++answers;
      EXPECT_EQ(found.endpoint, server_at);
      EXPECT_EQ(found.round_trip, 40ms);
      EXPECT_EQ(text_of(found.advertisement), "mines");
    });
    session.client.peer.discover({Address::v4({239, 1, 2, 3}), server_at.port});
    session.network.run_for(1s);
    EXPECT_EQ(answers, 1);
  }
}

TEST(Discovery, AnswersAreRateLimited) {
  Peer server({.max_clients = 1});
  int answered = 0;
  for (int i = 0; i < 600; ++i) answered += ask(server, client_at, {.id = Id::unconnected_ping}) ? 1 : 0;
  EXPECT_EQ(answered, 500);
  EXPECT_EQ(server.counters().unanswered_pings, 100U);
}

TEST(Disconnect, DeliversWhatWasQueuedFirst) {
  for (std::uint64_t seed = 1; seed <= 10; ++seed) {
    Session session({.link = {.delay = 20ms, .loss = 0.2}, .seed = seed});
    ASSERT_TRUE(session.connect());
    for (std::uint32_t i = 0; i < 64; ++i)
      session.server.send(numbered(i, 900), {.channel = static_cast<std::uint8_t>(i % 32)});
    session.server.peer.disconnect(session.server.other.id);
    EXPECT_EQ(session.server.peer.send(session.server.other.id, RawMessage{numbered(0)}).error(),
              SendError::not_connected);
    session.network.run_for(20s);
    EXPECT_EQ(session.client.heard.size(), 64U);
    EXPECT_THAT(session.server.ends, ElementsAre(DisconnectReason::closed_locally));
    EXPECT_THAT(session.client.ends, ElementsAre(DisconnectReason::closed_by_peer));
  }
}

TEST(Disconnect, AClientThatComesBackIsANewPlayer) {
  Session session({.server = {.max_clients = 1}});
  ASSERT_TRUE(session.connect());
  const ConnectionInfo first = session.server.other;
  session.client.peer.disconnect_all();
  ASSERT_TRUE(session.network.run_until([&] { return !session.client.ends.empty(); }, 1s));
  ASSERT_TRUE(session.connect());
  EXPECT_NE(session.server.other.player, first.player);
  EXPECT_FALSE(session.server.peer.send(first.id, RawMessage{numbered(0)}));
}

TEST(Disconnect, SilenceTimesOutAndSettlesReceiptsButIdlenessDoesNot) {
  Session session;
  ASSERT_TRUE(session.connect());
  session.network.run_for(2min);
  session.network.set_profile({.loss = 1});
  session.client.send(numbered(1), {.receipt = 7});
  session.network.run_for(8s);
  EXPECT_TRUE(session.client.ends.empty());
  session.network.run_for(2100ms);
  EXPECT_THAT(session.client.ends, ElementsAre(DisconnectReason::timed_out));
  EXPECT_THAT(session.server.ends, ElementsAre(DisconnectReason::timed_out));
  EXPECT_THAT(session.client.receipts, ElementsAre(std::pair{7U, false}));
}

}  // namespace
}  // namespace flockwire::raknet
