// What other implementations, narrow paths and long frames ask of a Peer. tests/live has the runs against real ones.

#include "protocols/raknet/control.hpp"
#include "protocols/raknet/identity.hpp"
#include "protocols/raknet/offline.hpp"
#include "protocols/raknet/session.hpp"

#include <functional>
#include <set>

namespace flockwire::raknet {
namespace {

std::vector<Frame> frames_in(ByteView datagram) {
  std::vector<Frame> frames;
  if (is_offline(datagram) || kind_of(datagram) != DatagramKind::data) return frames;
  wire::ByteReader in(datagram.subspan(data_header_bytes));
  for (Frame frame; read_frame(in, frame);) frames.push_back(frame);
  return frames;
}

/// Takes the server's place on the network, and makes it look like go-raknet: its guid is a stranger's, and its ACKs
/// leave every 100 ms.
struct GoLikeServer final : Node, DatagramSink {
  explicit GoLikeServer(Session& session) : peer(session.server.peer) {
    session.network.detach(server_at);
    session.network.attach(server_at, *this);
  }

  void receive(const Endpoint& from, ByteView datagram, Time now, DatagramSink& out) override {
    network = &out;
    if (drops && drops(datagram)) return;
    for (const Frame& frame : frames_in(datagram)) note(frame);
    peer.receive(from, datagram, now, *this);
  }

  void advance(Time now, DatagramSink& out) override {
    network = &out;
    peer.advance(now, *this);
    if (now < next_tick) return;
    next_tick = now + 100ms;
    for (const Bytes& ack : std::exchange(acks, {})) out.send(client_at, ack);
  }

  Time next_deadline() const override { return std::min(next_tick, peer.next_deadline()); }

  void send(const Endpoint& to, ByteView datagram) override {
    if (auto offline = read_offline(datagram)) {
      DatagramBuffer buffer;
      offline->guid = Guid{7};
      return network->send(to, write_offline(*offline, buffer));
    }
    if (kind_of(datagram) == DatagramKind::ack) return void(acks.emplace_back(datagram.begin(), datagram.end()));
    for (const Frame& frame : frames_in(datagram)) {
      const ControlMessage control = read_control(frame.payload.bytes).value_or(ControlMessage{.id = Id::disconnect});
      readings_sent.insert(control.time_ms);
      if (control.id == Id::connected_ping) --unasked_pongs;
    }
    network->send(to, datagram);
  }

  void note(const Frame& frame) {
    const bool recognises_copies = frame.reliability == Reliability::reliable_ordered && frame.fragment_count == 0;
    if (is_reliable(frame.reliability) && !recognises_copies && !seen.insert(frame.reliable_number).second)
      ++duplicates;
    const auto control = frame.fragment_count == 0 ? read_control(frame.payload.bytes) : std::nullopt;
    if (!control || control->id != Id::connected_pong) return;
    ASSERT_TRUE(readings_sent.contains(control->echoed_ms)) << "a pong echoes a time that was never sent";
    ++unasked_pongs;
  }

  Peer& peer;
  std::function<bool(ByteView)> drops;
  DatagramSink* network = nullptr;
  std::vector<Bytes> acks;
  Time next_tick{};
  std::set<std::uint64_t> readings_sent;
  std::set<std::uint32_t> seen;
  int duplicates = 0;
  int unasked_pongs = 0;
};

const Session::Setup version_11{
    .link = {.delay = 200us}, .server = {.max_clients = 1, .protocol_version = 11}, .client = {.protocol_version = 11}};

TEST(GoRaknet, EveryGuidHasItsTopBitSet) {
  for (int i = 0; i < 100; ++i) {
    const Guid guid = Peer().guid();
    EXPECT_EQ(static_cast<std::uint64_t>(guid) >> 63, 1U);
    EXPECT_TRUE(is_flockwire_guid(guid));
  }
}

TEST(GoRaknet, GetsNoCopiesAndNoInventedEchoesByDefault) {
  Session session(version_11);
  GoLikeServer server(session);
  ASSERT_TRUE(session.connect());
  // One loss turns repeating on.
  server.drops = [count = 0](ByteView datagram) mutable { return !frames_in(datagram).empty() && ++count == 50; };
  for (std::uint32_t i = 0; i < 200; ++i) {
    session.client.send(numbered(i), {.reliability = Reliability::reliable});
    // Messages that keep step with the ACKs teach a short round trip, and a change of step then outlasts it.
    session.network.run_for(i % 40 == 0 ? 137ms : 100ms);
  }
  EXPECT_EQ(session.server.heard.size(), 200U);
  EXPECT_EQ(server.duplicates, 0);
  EXPECT_GE(server.unasked_pongs, 3);
}

TEST(GoRaknet, ALateAckCausesNoCopyAndALostLastMessageIsSoonResent) {
  Session session(version_11);
  GoLikeServer server(session);
  ASSERT_TRUE(session.connect());
  session.network.run_for(3s);
  // A busy server misses several ticks.
  server.next_tick += 800ms;
  session.client.send(numbered(0), {.reliability = Reliability::reliable});
  session.network.run_for(3s);
  server.drops = [dropped = false](ByteView datagram) mutable {
    return datagram.size() > 100 && !std::exchange(dropped, true);
  };
  session.client.send(numbered(1, 200), {.reliability = Reliability::reliable});
  session.network.run_for(900ms);
  EXPECT_EQ(session.server.heard.size(), 2U);
  EXPECT_EQ(server.duplicates, 0);
}

TEST(GoRaknet, TheProfileSendsLargeMessagesAtOnce) {
  Session::Setup setup = version_11;
  setup.client = bedrock_profile();
  Session session(setup);
  const GoLikeServer server(session);
  ASSERT_TRUE(session.connect());
  session.client.send(numbered(0, 20'000));
  session.network.run_for(1ms);
  EXPECT_EQ(session.server.heard.size(), 1U);
  for (std::uint32_t i = 1; i <= 10; ++i) session.client.send(numbered(i, 100'000));
  session.network.run_for(800ms);
  EXPECT_EQ(session.server.heard.size(), 11U) << "slow ACKs are no sign of congestion";
}

TEST(GoRaknet, TheProfileRefusesWhatThePeerWouldDrop) {
  Session::Setup setup = version_11;
  setup.client = bedrock_profile();
  Session session(setup);
  ASSERT_TRUE(session.connect());
  Peer& client = session.client.peer;
  const ConnectionId id = session.client.other.id;
  const Bytes longest = numbered(1, std::size_t{128} * 1432);
  const Bytes longer = numbered(2, longest.size() + 1);
  EXPECT_EQ(client.send(id, RawMessage{longer}).error(), SendError::too_large);
  EXPECT_EQ(client.broadcast(RawMessage{longer}).error(), SendError::too_large);
  EXPECT_EQ(client.send(id, RawMessage{longest}, {.channel = 1}).error(), SendError::bad_options);
  session.client.send(longest);
  session.network.run_for(1s);
  EXPECT_EQ(session.server.heard.at(0).bytes, longest);
  EXPECT_THROW(Peer({.sent_channels = 33}), std::invalid_argument);
}

TEST(Mishaps, APathThatNarrowsEndsTheConnectionThoughSmallMessagesPass) {
  Session session;
  GoLikeServer server(session);
  ASSERT_TRUE(session.connect());
  server.drops = [](ByteView datagram) { return datagram.size() > 1172; };
  session.client.send(numbered(0, 1400));
  for (std::uint32_t i = 1; i < 110 && session.client.ends.empty(); ++i) {
    session.client.send(numbered(i, 100), {.channel = 1});
    session.network.run_for(100ms);
  }
  EXPECT_GT(session.server.heard.size(), 50U);
  EXPECT_THAT(session.client.ends, testing::ElementsAre(DisconnectReason::timed_out));
}

// Nothing is delivered to a detached node, as when its socket's buffer is full.
TEST(Mishaps, ALongFrameIsNotTakenForThePeersSilence) {
  Session session({.server = {.max_clients = 1, .timeout = 60s}});
  const auto pause = [&] {
    session.network.run_for(1ms);
    session.network.detach(client_at);
    session.network.run_for(16s);
    session.network.attach(client_at, session.client.peer, Session::client_ahead);
    session.network.run_for(2100ms);
  };
  ASSERT_TRUE(session.client.peer.connect(server_at));
  pause();
  ASSERT_TRUE(session.client.connected());
  session.client.send(numbered(1));
  pause();
  EXPECT_THAT(session.client.ends, testing::IsEmpty());
  EXPECT_EQ(session.server.heard.size(), 1U);

  session.network.set_profile({.loss = 1});
  pause();
  EXPECT_THAT(session.client.ends, testing::ElementsAre(DisconnectReason::timed_out));
}

}  // namespace
}  // namespace flockwire::raknet
