#include "base/core/random.hpp"
#include "protocols/raknet/connection.hpp"
#include "protocols/raknet/session.hpp"

#include <set>

namespace flockwire::raknet {
namespace {

/// One end of a connection whose counters start just below their wrap. It sends in every mode, and checks each promise.
class SoakEnd final : public Node, ConnectionHost {
 public:
  SoakEnd(const Endpoint& other, bool is_client, std::uint64_t seed)
      : random_(seed),
        connection_(*this,
                    {.info = {.endpoint = other, .mtu = 1200},
                     .is_client = is_client,
                     .paces_fragments = is_client,
                     .first_serial = Sequence24::period - 300},
                    Time{}) {}

  void receive(const Endpoint& /*from*/, ByteView datagram, Time now, DatagramSink& out) override {
    connection_.receive(datagram, now, out);
  }
  void advance(Time now, DatagramSink& out) override {
    changed_ = false;
    connection_.advance(now, out);
  }
  Time next_deadline() const override { return changed_ ? Time::min() : connection_.next_deadline(); }

  void send_one() {
    SendOptions how{
        .reliability = random_.chance(0.3) ? Reliability::reliable_ordered : static_cast<Reliability>(random_.below(5)),
        .priority = static_cast<Priority>(random_.below(4))};
    if (has_channel(how.reliability)) how.channel = static_cast<std::uint8_t>(random_.below(2) * 31);
    const auto number = static_cast<std::uint32_t>(sent_.size());
    if (!is_sequenced(how.reliability) && random_.chance(0.2)) how.receipt = number;
    const Bytes message = numbered(number, 5 + random_.below(random_.chance(0.01) ? 5000 : 100));
    ASSERT_TRUE(connection_.send({message}, how));
    sent_.push_back({how, message.size()});
    changed_ = true;
  }

  void check_deliveries_to(const SoakEnd& other) const {
    std::set<std::uint32_t> arrived;
    std::map<std::uint8_t, std::uint32_t> latest;
    for (const Bytes& message : other.heard_) {
      const std::uint32_t number = number_in(message);
      const Sent& sent = sent_.at(number);
      ASSERT_TRUE(message == numbered(number, sent.size)) << number << " is damaged";
      ASSERT_TRUE(arrived.insert(number).second) << number << " came twice";
      if (has_channel(sent.how.reliability)) {
        ASSERT_LE(std::exchange(latest[sent.how.channel], number), number);
      }
    }
    for (std::uint32_t number = 0; number < sent_.size(); ++number) {
      const SendOptions& how = sent_[number].how;
      const bool promised = is_reliable(how.reliability) && !is_sequenced(how.reliability);
      ASSERT_EQ(receipts_.count(number), how.receipt ? 1U : 0U) << number;
      const bool acknowledged = how.receipt && receipts_.find(number)->second;
      ASSERT_TRUE(arrived.contains(number) || !(promised || acknowledged)) << number << " is lost";
      ASSERT_TRUE(acknowledged || !(promised && how.receipt)) << number;
    }
  }

  const Connection& connection() const { return connection_; }

 private:
  struct Sent {
    SendOptions how;
    std::size_t size;
  };

  void connected(const ConnectionInfo& /*connection*/) override {}
  void deliver(const Envelope& envelope) override {
    heard_.emplace_back(envelope.message.data.bytes.begin(), envelope.message.data.bytes.end());
  }
  void settled(const Receipt& receipt) override { receipts_.emplace(receipt.tag, receipt.acknowledged); }
  void ended(const ConnectionInfo& /*connection*/, DisconnectReason reason, bool /*was_connected*/) override {
    ADD_FAILURE() << to_string(reason);
  }

  Random random_;
  Connection connection_;
  bool changed_ = false;
  std::vector<Sent> sent_;
  std::vector<Bytes> heard_;
  std::multimap<std::uint32_t, bool> receipts_;
};

constexpr io::LinkProfile terrible_link{
    .delay = 30ms, .jitter = 15ms, .loss = 0.3, .duplication = 0.1, .reordering = 0.1};

TEST(Soak, EveryPromiseHoldsAcrossTheWrapOnATerribleLink) {
  for (std::uint64_t seed = 1; seed <= 4; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    SoakEnd server(client_at, false, seed);
    SoakEnd client(server_at, true, ~seed);
    io::VirtualNetwork network(terrible_link, seed);
    network.attach(server_at, server);
    network.attach(client_at, client);
    ASSERT_TRUE(network.run_until([&] { return client.connection().is_connected(); }, 20s));
    for (int i = 0; i < 6000; ++i) {
      server.send_one();
      client.send_one();
      network.run_for(5ms);
    }
    network.run_for(30s);
    server.check_deliveries_to(client);
    client.check_deliveries_to(server);
    EXPECT_GT(client.connection().stats().datagrams_sent, 600U);
  }
}

TEST(Soak, SeventeenMillionMessagesWrapTheCountersOfRealPeers) {
#ifndef NDEBUG
  GTEST_SKIP() << "needs an optimised build";
#endif
  constexpr std::uint32_t total = 17'000'000;
  Session session({.link = terrible_link, .server = {.max_clients = 1, .timeout = 30s}, .client = {.timeout = 30s}});
  std::uint32_t next = 0;
  session.server.peer.on_other([&](const Envelope& envelope) {
    if (number_in(envelope.message.data.bytes) == next) return void(++next);
    throw std::logic_error("out of order at " + std::to_string(next));
  });
  ASSERT_TRUE(session.connect());
  for (std::uint32_t sent = 0; next < total && session.client.ends.empty(); session.network.run_for(100ms)) {
    while (sent < total && sent - next < 20'000) session.client.send(numbered(sent++, 5));
  }
  EXPECT_EQ(next, total);
}

}  // namespace
}  // namespace flockwire::raknet
