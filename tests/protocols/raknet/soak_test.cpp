#include "base/core/random.hpp"
#include "protocols/raknet/connection.hpp"
#include "protocols/raknet/offline.hpp"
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

/// Notes which of one sender's 24-bit counters have been seen near their top, and after that near zero.
class WrapWatcher {
 public:
  void see(ByteView datagram) {
    if (is_offline(datagram) || kind_of(datagram) != DatagramKind::data) return;
    note(0, datagram_number(datagram));
    wire::ByteReader in(datagram.subspan(data_header_bytes));
    for (Frame frame; read_frame(in, frame);) {
      if (is_reliable(frame.reliability)) note(1, frame.reliable_number);
      if (frame.reliability == Reliability::reliable_ordered) note(2, frame.order_index);
      if (is_sequenced(frame.reliability)) note(3, frame.sequence_index);
    }
  }

  const std::set<std::string>& wrapped() const { return wrapped_; }

 private:
  static constexpr std::array names{"datagram", "reliable", "order", "sequence"};
  static constexpr Serial margin = 100;

  void note(std::size_t counter, std::uint32_t value) {
    if (value >= Sequence24::period - margin) was_near_top_.at(counter) = true;
    if (value < margin && was_near_top_.at(counter)) wrapped_.insert(names.at(counter));
  }

  std::array<bool, names.size()> was_near_top_{};
  std::set<std::string> wrapped_;
};

/// Sends `total` ordered messages from one Peer to another over the terrible link, with a sequenced message now and
/// then on another channel. Returns the names of the counters that were seen to wrap on the wire.
std::set<std::string> soak_real_peers(std::uint32_t total, std::uint32_t backlog) {
  constexpr SendOptions sequenced{.reliability = Reliability::reliable_sequenced, .channel = 1};
  Session session({.link = terrible_link, .server = {.max_clients = 1, .timeout = 30s}, .client = {.timeout = 30s}});
  WrapWatcher watcher;
  session.network.set_tap([&](Time /*time*/, const Endpoint& from, const Endpoint& /*to*/, ByteView datagram) {
    if (from == client_at) watcher.see(datagram);
  });
  std::uint32_t next = 0;
  std::uint32_t next_sequenced = 0;
  session.server.peer.on_other([&](const Envelope& envelope) {
    const std::uint32_t number = number_in(envelope.message.data.bytes);
    const bool is_ordered = envelope.channel == 0;
    if (is_ordered ? number != next : number < next_sequenced)
      throw std::logic_error("out of order at " + std::to_string(number));
    (is_ordered ? next : next_sequenced) = number + 1;
  });
  if (!session.connect()) throw std::logic_error("cannot connect");
  std::uint32_t sent_sequenced = 0;
  for (std::uint32_t sent = 0; next < total && session.client.ends.empty(); session.network.run_for(100ms)) {
    while (sent < total && sent - next < backlog) session.client.send(numbered(sent++, 5));
    session.client.send(numbered(sent_sequenced++, 5), sequenced);
  }
  session.network.run_for(20s);
  EXPECT_EQ(next, total);
  EXPECT_EQ(next_sequenced, sent_sequenced);
  return watcher.wrapped();
}

TEST(Soak, RealPeersThatStartNearTheWrapCrossIt) {
  default_first_serial = Sequence24::period - 300;
  std::set<std::string> wrapped;
  EXPECT_NO_THROW(wrapped = soak_real_peers(40'000, 200));
  default_first_serial = 0;
  EXPECT_THAT(wrapped, testing::UnorderedElementsAre("datagram", "reliable", "order", "sequence"));
}

TEST(Soak, SeventeenMillionMessagesWrapTheCountersOfRealPeers) {
#ifndef NDEBUG
  GTEST_SKIP() << "needs an optimised build";
#endif
  EXPECT_THAT(soak_real_peers(17'000'000, 20'000), testing::UnorderedElementsAre("reliable", "order"));
}

}  // namespace
}  // namespace flockwire::raknet
