// A client and a server over a simulated link.

#include "protocols/lludp/hosts.hpp"

#include <numeric>

namespace flockwire::lludp {
namespace {

using testing::ElementsAre;

struct Pair {
  explicit Pair(const io::LinkProfile& profile = {.delay = 50ms}, std::uint64_t seed = 1,
                const HostOptions& options = {})
      : network(profile, seed), client(options), server(with_region(options)) {
    network.attach(server_at, *server.host, 1h);
    network.attach(client_at, *client.host);
    EXPECT_TRUE(client.host->connect(server_at, login, network.now()));
  }

  static HostOptions with_region(HostOptions options) {
    options.region = Region{"Harbour", {{7}}, 0x0003e8000003e900, 21, {1, 2, 3}};
    return options;
  }
  bool join() {
    return network.run_until([this] { return client.log.size() == 2 && server.log.size() == 2; }, 60s);
  }

  io::VirtualNetwork network;
  Party client;
  Party server;
};

TEST(Session, JoinsARegion) {
  Pair pair;
  ASSERT_TRUE(pair.client.chat(server_at, 5));
  ASSERT_TRUE(pair.join());
  EXPECT_THAT(pair.client.log, ElementsAre("opened", "joined"));
  EXPECT_THAT(pair.client.names, ElementsAre("RegionHandshake", "AgentMovementComplete"));
  EXPECT_THAT(pair.server.names,
              ElementsAre("UseCircuitCode", "CompleteAgentMovement", "RegionHandshakeReply", "ChatFromViewer"));
  EXPECT_EQ(pair.client.region.name, "Harbour");
  EXPECT_EQ(pair.client.region.handle, 0x0003e8000003e900U);
  EXPECT_EQ(pair.client.region.position_m, (schema::Vector3{1, 2, 3}));
  EXPECT_TRUE(pair.client.host->status(server_at)->trusted);
  EXPECT_FALSE(pair.server.host->status(client_at)->trusted);

  pair.network.run_for(10min);
  EXPECT_EQ(pair.client.host->status(server_at)->ping, 100ms);
  EXPECT_EQ(pair.client.counters().resent + pair.server.counters().resent, 0U);
  EXPECT_FALSE(pair.client.host->connect(server_at, login, pair.network.now()));
}

// In other viewers a lost handshake message has stayed lost, with little in the log.
TEST(Session, JoinsThroughHeavyLoss) {
  for (std::uint64_t seed = 1; seed <= 50; ++seed) {
    Pair pair({.delay = 50ms, .jitter = 20ms, .loss = 0.3, .duplication = 0.1}, seed);
    EXPECT_TRUE(pair.join()) << "seed " << seed;
  }
}

TEST(Session, NamesTheStepThatNeverCame) {
  Pair refused;
  refused.server.admission = Admission::refused;
  const MessageId waiting = *refused.client.chat(server_at, 1);
  refused.network.run_for(30s);
  EXPECT_THAT(refused.client.closed, ElementsAre(CloseReason::no_circuit_ack));
  EXPECT_FALSE(refused.client.fates.at(waiting));
  EXPECT_EQ(refused.server.counters().sent, 0U);

  io::VirtualNetwork network;
  Party bare_server;
  Party client;
  network.attach(server_at, *bare_server.host);
  network.attach(client_at, *client.host);
  ASSERT_TRUE(client.host->connect(server_at, login, network.now()));
  network.run_for(61s);
  EXPECT_THAT(client.closed, ElementsAre(CloseReason::no_region_handshake));

  ScriptedServer server(Pair::with_region({}));
  server.wait(50s);
  server.feed("40 00000002 00 ffff00f9" + std::string(72, '9'));
  server.wait(10s);
  EXPECT_THAT(server.closed, ElementsAre(CloseReason::no_agent_movement));
}

TEST(Session, DeliversWhatIsQueuedBeforeItCloses) {
  Pair pair({.delay = 50ms, .loss = 0.1});
  ASSERT_TRUE(pair.join());
  for (int i = 0; i < 100; ++i) ASSERT_TRUE(pair.client.chat(server_at, i));
  pair.client.host->close(server_at);
  EXPECT_FALSE(pair.client.chat(server_at, 100));
  pair.network.run_for(11s);
  EXPECT_EQ(pair.server.channels.size(), 100U);
  EXPECT_EQ(pair.client.acknowledged(), 100U);
  EXPECT_THAT(pair.client.closed, ElementsAre(CloseReason::closed));
  EXPECT_THAT(pair.server.closed, ElementsAre(CloseReason::closed_by_peer));
}

TEST(Session, EndsByLogoutKickOrDisabling) {
  Pair leaving;
  ASSERT_TRUE(leaving.join());
  leaving.client.host->log_out(server_at);
  leaving.network.run_for(1s);
  EXPECT_THAT(leaving.client.closed, ElementsAre(CloseReason::logged_out));
  EXPECT_THAT(leaving.server.closed, ElementsAre(CloseReason::logged_out));

  Pair kicked;
  ASSERT_TRUE(kicked.join() && kicked.server.host->send(client_at, builtin::KickUser{}, Delivery::reliable));
  kicked.network.run_for(1s);
  EXPECT_THAT(kicked.client.closed, ElementsAre(CloseReason::kicked));
  EXPECT_EQ(kicked.client.names.back(), "KickUser");
  EXPECT_EQ(kicked.server.acknowledged(), 1U);

  Pair disabled;
  ASSERT_TRUE(disabled.join() &&
              disabled.server.host->send(client_at, builtin::DisableSimulator{}, Delivery::reliable));
  disabled.network.run_for(1s);
  EXPECT_THAT(disabled.client.closed, ElementsAre(CloseReason::closed_by_peer));
}

TEST(Session, DeliversEachReliableMessageOnceAcrossTheWrap) {
  Pair pair({.delay = 40ms, .jitter = 20ms, .loss = 0.2, .duplication = 0.1, .reordering = 0.1}, 3,
            {.max_resends = 20, .first_sequence = 0xfffc00});
  ASSERT_TRUE(pair.join());
  std::vector<int> all(2000);
  std::iota(all.begin(), all.end(), 0);
  for (const int channel : all)
    ASSERT_TRUE(pair.client.chat(server_at, channel) && pair.server.chat(client_at, channel));
  ASSERT_TRUE(
      pair.network.run_until([&] { return pair.client.fates.size() + pair.server.fates.size() == 4000; }, 10min));
  for (Party* party : {&pair.client, &pair.server}) {
    std::sort(party->channels.begin(), party->channels.end());
    EXPECT_EQ(party->channels, all);
    EXPECT_EQ(party->acknowledged(), all.size());
    EXPECT_GT(party->counters().duplicates, 0U);
  }
}

// In other viewers the burst on joining has overflowed buffers, and late acks have caused yet more resends.
TEST(Session, PacesTheBurstOnJoining) {
  Pair pair({.delay = 40ms, .rate_bytes_per_s = 200'000, .max_queue = 150ms});
  ASSERT_TRUE(pair.join());
  for (int i = 0; i < 2000; ++i) ASSERT_TRUE(pair.server.chat(client_at, i, Delivery::reliable, 1000));
  // The link needs a little over 10 s for these.
  ASSERT_TRUE(pair.network.run_until([&] { return pair.server.fates.size() == 2000; }, 14s));
  EXPECT_EQ(pair.server.acknowledged(), 2000U);
  EXPECT_LT(pair.server.counters().resent, 100U);
  EXPECT_EQ(pair.client.counters().duplicates, 0U);
}

TEST(Session, DoesNotResendToAPeerThatHoldsItsAcks) {
  Pair pair({.delay = 30ms}, 1, {.ack_delay = 500ms});
  ASSERT_TRUE(pair.join());
  for (int i = 0; i < 100; ++i) {
    ASSERT_TRUE(pair.client.chat(server_at, i));
    pair.network.run_for(700ms);
  }
  EXPECT_EQ(pair.client.acknowledged(), 100U);
  EXPECT_LE(pair.client.counters().resent, 3U);
}

}  // namespace
}  // namespace flockwire::lludp
