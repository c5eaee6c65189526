#include "base/core/text.hpp"
#include "protocols/raknet/ack_queue.hpp"
#include "protocols/raknet/session.hpp"

namespace flockwire::raknet {
namespace {

/// A connected server that then hears crafted datagrams in place of its client's.
struct BadInput : testing::Test {
  void SetUp() override {
    ASSERT_TRUE(session.connect());
    session.network.run_for(1s);
    session.network.detach(client_at);
  }
  void feed(ByteView datagram) {
    session.network.send(client_at, server_at, datagram);
    session.network.run_for(20ms);
  }
  void feed(const std::vector<Frame>& frames) { feed(datagram_of(next_number++, frames)); }
  Frame fragment(std::uint16_t split_id, std::uint32_t count, std::uint32_t index) {
    return {.reliability = Reliability::reliable,
            .reliable_number = next_reliable++,
            .fragment_count = count,
            .fragment_index = index,
            .split_id = split_id,
            .payload = payload};
  }
  void expect_overloaded() { EXPECT_THAT(server.ends, testing::ElementsAre(DisconnectReason::overloaded)); }

  Session session{{.server = {.max_clients = 1, .max_message_bytes = 20'000, .max_held_bytes = 100'000}}};
  Party& server = session.server;
  Bytes payload = numbered(1, 1000);
  Serial next_number = 100;
  std::uint32_t next_reliable = 2;
};

TEST_F(BadInput, AHugeFragmentCountEndsTheConnection) {
  feed({fragment(0, 0xffffffff, 0)});
  expect_overloaded();
}

TEST_F(BadInput, UnfinishedMessagesAreBoundedInBytes) {
  for (std::uint16_t id = 0; id < 200 && server.ends.empty(); ++id) {
    EXPECT_LE(server.stats().held_bytes, 100'000U);
    feed({fragment(id, 2, 0)});
  }
  expect_overloaded();
}

TEST_F(BadInput, AnUnfinishedMessageIsBoundedInTime) {
  feed({fragment(0, 2, 0)});
  for (int second = 0; second < 62; ++second) {
    feed({{.payload = payload}});
    session.network.run_for(1s);
  }
  expect_overloaded();
}

TEST_F(BadInput, MessagesBehindAGapAreBoundedInBytes) {
  for (std::uint32_t i = 0; i < 200; ++i) {
    feed({{.reliability = Reliability::reliable_ordered,
           .reliable_number = 2 + i,
           .order_index = 5 + i,
           .payload = payload}});
  }
  EXPECT_TRUE(server.heard.empty());
  expect_overloaded();
}

TEST_F(BadInput, UnreliableFragmentsAreJoinedOrQuietlyForgotten) {
  feed({{.fragment_count = 2, .fragment_index = 1, .payload = payload}});
  feed({{.fragment_count = 2, .fragment_index = 0, .payload = payload}});
  feed({{.fragment_count = 2, .split_id = 1, .payload = payload}});
  session.network.run_for(7s);
  EXPECT_EQ(server.heard.at(0).bytes.size(), 2000U);
  EXPECT_EQ(server.stats().held_bytes, 0U);
}

TEST_F(BadInput, WideRangesCostOnlyWhatIsOutstanding) {
  for (const char* kind : {"a0", "c0"}) {
    std::string hex = kind + std::string("00c8");
    for (int i = 0; i < 200; ++i) hex += "00 000000 ffffff";
    // Walked number by number, these would take minutes.
    for (int i = 0; i < 100; ++i) feed(*from_hex(hex));
  }
  EXPECT_EQ(server.peer.counters().malformed_datagrams, 0U);
  feed(*from_hex("c0 0001 00 020000 010000"));
  feed(*from_hex("c0 ffff 01 000000"));
  EXPECT_EQ(server.peer.counters().malformed_datagrams, 2U);
}

TEST_F(BadInput, FramesBeforeABadOneStand) {
  const Bytes small = numbered(2);
  feed({{.payload = small},
        {.reliability = Reliability::unreliable_sequenced, .channel = 32, .payload = small},
        {.payload = small}});
  Bytes padded = datagram_of(next_number++, {{.payload = small}});
  padded.resize(200);
  feed(padded);
  feed(padded);
  EXPECT_EQ(server.heard.size(), 2U);
  EXPECT_EQ(server.peer.counters().malformed_datagrams, 1U);
  EXPECT_EQ(server.peer.counters().duplicate_datagrams, 1U);
}

TEST_F(BadInput, NumbersFarAheadAreNotAcknowledged) {
  int acks = 0;
  session.network.run_for(100ms);
  session.network.set_tap([&](Time, const Endpoint&, const Endpoint&, ByteView bytes) {
    acks += kind_of(bytes) == DatagramKind::ack ? 1 : 0;
  });
  feed(datagram_of(60'000, {{.payload = payload}}));
  feed({{.reliability = Reliability::reliable, .reliable_number = 40'000, .payload = payload}});
  session.network.run_for(100ms);
  EXPECT_EQ(acks, 0);
  EXPECT_TRUE(server.heard.empty());
  EXPECT_EQ(server.peer.counters().out_of_window_datagrams, 2U);
}

TEST_F(BadInput, ForgedReceiptsPongsAndRepeatedRequestsDoNothing) {
  const Duration offset = server.stats().clock.value().offset;
  for (const char* hex :
       {"0e 01000000", "09 0000000000000001 0000000000000001 00", "03 00000000000000ff 7000000000000000"}) {
    const Bytes message = *from_hex(hex);
    feed({{.payload = message}});
  }
  EXPECT_TRUE(server.receipts.empty() && server.heard.empty() && server.ends.empty());
  EXPECT_EQ(server.peer.counters().ignored_messages, 2U);
  EXPECT_LE(std::chrono::abs(server.stats().clock.value().offset - offset), 1ms);
}

TEST_F(BadInput, ALittleEndianTimestampIsWithheldNotShifted) {
  const Bytes message = *from_hex("1b b001000000000000 86 00");
  feed({{.payload = message}});
  EXPECT_EQ(to_hex(server.heard.at(0).bytes), "8600");
  EXPECT_FALSE(server.heard.at(0).timestamp);
}

TEST(Acknowledgements, NeverSpanTheWrapAndPutItsLastNumberLast) {
  AckQueue acks(0xfffffd);
  for (Serial number = 0xfffffd; number <= 0x1000001; ++number) acks.add(number);
  Outbox out;
  acks.flush(client_at, out);
  EXPECT_THAT(out.sent, testing::ElementsAre(*from_hex("c0 0003 00 fdffff feffff 00 000000 010000 01 ffffff")));
}

TEST(Acknowledgements, ReportAGapOnceAndRepeatEarlierNumbers) {
  AckQueue acks(1);
  Outbox out;
  for (const Serial number : {1, 2000, 2001}) {
    acks.add(number);
    acks.flush(client_at, out);
  }
  EXPECT_THAT(out.sent, testing::ElementsAre(*from_hex("c0 0001 01 010000"), *from_hex("c0 0002 01 010000 01 d00700"),
                                             *from_hex("a0 0001 00 e80300 cf0700"),
                                             *from_hex("c0 0002 01 010000 00 d00700 d10700")));
}

}  // namespace
}  // namespace flockwire::raknet
