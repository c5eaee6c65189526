// A circuit against datagrams written out byte by byte.

#include "protocols/lludp/hosts.hpp"

namespace flockwire::lludp {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;
using testing::StartsWith;

/// ChatFromViewer on channel 7, after the packet header.
const std::string chat_on_7 = "ffff0050" + std::string(64, '1') + "0000 01 07000000";

TEST(Circuit, AcknowledgesUseCircuitCodeOnItsFirstPing) {
  const ScriptedServer server;
  EXPECT_THAT(server.greeting, ElementsAre("1000000001000101010000000000000101"));
  EXPECT_THAT(server.log, ElementsAre("opened"));
  EXPECT_EQ(server.host->status(client_at)->credentials, login);
}

TEST(Circuit, SaysNothingToStrangers) {
  ScriptedServer server({.max_circuits = 2});
  const Endpoint stranger{client_at.address, 1};
  server.feed("40 00000001 00" + chat_on_7, stranger);
  server.feed("00 00000002 00 01 0100000000", stranger);
  server.feed("40 00000003 00 ffff0003" + std::string(72, '9'), stranger);
  server.feed("40 00000004 00 ffff0003", stranger);
  EXPECT_THAT(server.wait(1s), IsEmpty());
  EXPECT_EQ(server.counters().from_strangers, 4U);

  for (const std::uint16_t port : {std::uint16_t{1}, std::uint16_t{2}})
    server.feed("40 00000001 00" + std::string(ScriptedServer::use_circuit_code), {client_at.address, port});
  EXPECT_TRUE(server.host->status(stranger));
  EXPECT_FALSE(server.host->status({client_at.address, 2}));
}

TEST(Circuit, AcknowledgesADuplicateButDeliversItOnce) {
  ScriptedServer server;
  server.feed("60 00000102 00" + chat_on_7);
  server.feed("40 00000102 00" + chat_on_7);
  EXPECT_THAT(server.wait(19ms), IsEmpty());
  EXPECT_THAT(server.wait(1ms), ElementsAre("000000000200fffffffb020201000002010000"));
  EXPECT_THAT(server.channels, ElementsAre(7));
  EXPECT_EQ(server.counters().duplicates, 1U);
}

TEST(Circuit, TakesBothFormsOfAckEvenOnADuplicate) {
  ScriptedServer server;
  for (int i = 0; i < 3; ++i) ASSERT_TRUE(server.chat(client_at, i));
  EXPECT_THAT(server.wait(1ms),
              ElementsAre(StartsWith("c000000002"), StartsWith("c000000003"), StartsWith("c000000004")));
  server.feed("00 00000002 00 fffffffb 03 02000000 63000000 04000001");
  server.feed("70 00000001 00" + std::string(ScriptedServer::use_circuit_code) + "00000003 01");
  EXPECT_EQ(server.fates, (std::map<MessageId, bool>{{1, true}, {2, true}}));
  EXPECT_EQ(server.host->status(client_at)->unsettled, 1U);
}

TEST(Circuit, ResendsThenReportsFailureAndStaysOpen) {
  ScriptedServer server({.max_resends = 2, .ping_interval = 1h});
  const MessageId id = *server.chat(client_at, 1);
  const std::vector<std::string> sent = server.wait(10s);
  ASSERT_THAT(sent, SizeIs(3));
  EXPECT_THAT(sent[0], StartsWith("c0"));
  EXPECT_EQ(sent[1], "e0" + sent[0].substr(2));
  EXPECT_EQ(sent[2], sent[1]);
  EXPECT_EQ(server.fates, (std::map<MessageId, bool>{{id, false}}));
  EXPECT_EQ(server.counters().failed, 1U);
  EXPECT_TRUE(server.host->status(client_at)->open);
}

TEST(Circuit, PingsAndAnswers) {
  ScriptedServer server;
  server.feed("00 00000002 00 01 2a 00000000");
  server.feed("00 00000003 00 02 09");
  EXPECT_FALSE(server.host->status(client_at)->ping);
  server.feed("00 00000004 00 02 01");
  EXPECT_EQ(server.host->status(client_at)->ping, 100ms);
  EXPECT_THAT(server.wait(4800ms), ElementsAre("000000000200022a"));
  ASSERT_TRUE(server.chat(client_at, 1));
  EXPECT_THAT(server.wait(100ms), ElementsAre(StartsWith("c000000003"), "000000000400010203000000"));
}

TEST(Circuit, ClosesWhenThePeerFallsSilent) {
  ScriptedServer server({.max_resends = 1000});
  const MessageId id = *server.chat(client_at, 1);
  server.wait(59s);
  EXPECT_THAT(server.closed, IsEmpty());
  server.wait(1s);
  EXPECT_THAT(server.closed, ElementsAre(CloseReason::timed_out));
  EXPECT_FALSE(server.fates.at(id));
  EXPECT_EQ(server.host->next_deadline(), never);
}

// The viewer wraps at 24 bits although the field has 32, and others do not.
TEST(Circuit, FollowsAPeerThatWrapsAtEitherWidth) {
  for (const std::string top : {"00", "ff"}) {
    ScriptedServer server;
    const std::vector<std::string> sequences{"00600000", "00c00000", top + "ffffff",
                                             "00000000", "00000001", top + "ffffff"};
    for (const std::string& sequence : sequences)
      server.feed(std::string("40").append(sequence).append("00" + chat_on_7));
    EXPECT_THAT(server.channels, SizeIs(5));
    EXPECT_THAT(server.wait(1s), ElementsAre(EndsWith("ffffff" + top)));
  }
}

TEST(Circuit, WrapsItsOwnSequenceAt24Bits) {
  ScriptedServer server({.first_sequence = 0xfffffe});
  ASSERT_TRUE(server.chat(client_at, 1) && server.chat(client_at, 2));
  EXPECT_THAT(server.wait(1ms), ElementsAre(StartsWith("c000ffffff"), StartsWith("c000000000")));
  server.feed("00 00000002 00 fffffffb 02 00000000 ffffff00");
  EXPECT_EQ(server.acknowledged(), 2U);
}

TEST(Circuit, DoesNotAcknowledgeWhatIsTooOldToJudge) {
  ScriptedServer server;
  server.feed("40 00020000 00" + chat_on_7);
  server.feed("40 00000005 00" + chat_on_7);
  EXPECT_THAT(server.wait(1s), ElementsAre(EndsWith("fffffffb0100000200")));
  EXPECT_EQ(server.counters().too_old, 1U);
}

TEST(Circuit, DeniesTrustedMessagesFromAnUntrustedPeer) {
  ScriptedServer server;
  server.feed("40 00000002 00 10 01 05000000");
  server.feed("40 00000003 00 10 01 05000000");
  EXPECT_THAT(server.wait(1s), ElementsAre("000000000200ffff0189" + std::string(32, '0')));
  EXPECT_THAT(server.names, IsEmpty());
  EXPECT_EQ(server.counters().untrusted, 2U);

  server.admission = Admission::trusted;
  server.feed("40 00000001 00" + std::string(ScriptedServer::use_circuit_code), server_at);
  server.feed("40 00000002 00 10 01 05000000", server_at);
  EXPECT_THAT(server.names, ElementsAre("UseCircuitCode", "KillObject"));
}

// Elsewhere a newer peer has flooded the log, and an older one has made the reader run off the end.
TEST(Circuit, TreatsAnotherTemplateAsNormalTraffic) {
  ScriptedServer server;
  ASSERT_TRUE(server.chat(client_at, 1));
  server.wait(1ms);
  server.feed("50 00000002 00" + chat_on_7 + "01abcdef 00000002 01");
  server.feed("40 00000003 00 ffff0050" + std::string(64, '1'));
  server.feed("40 00000004 00 ffff7777 0102");
  server.feed("40 00000005 00 ffff0050 11");
  EXPECT_THAT(server.channels, ElementsAre(7, 0));
  EXPECT_EQ(server.acknowledged(), 1U);
  EXPECT_THAT(server.wait(1s), ElementsAre(EndsWith("fffffffb03020000000300000004000000")));
  EXPECT_EQ(server.counters().with_surplus_bytes, 1U);
  EXPECT_EQ(server.counters().with_missing_blocks, 1U);
  EXPECT_EQ(server.counters().unknown, 1U);
  EXPECT_EQ(server.counters().malformed, 1U);
}

TEST(Circuit, RefusesRetiredMessagesBothWays) {
  const schema::Template messages = *schema::Template::parse(
      "version 2.0 { Moved High 40 NotTrusted Unencoded UDPDeprecated }"
      "{ Banned High 41 NotTrusted Unencoded UDPBlackListed } { Gone High 42 NotTrusted Unencoded Deprecated }");
  ScriptedServer server({}, messages);
  for (const char* hex : {"00000000020028", "00000000030029", "0000000004002a"}) server.feed(hex);
  EXPECT_THAT(server.names, ElementsAre("Moved"));
  EXPECT_EQ(server.counters().retired, 2U);
  EXPECT_THAT(server.host->send(client_at, *messages.find("Banned"), {}, Delivery::reliable).error().message,
              HasSubstr("it is UDPBlackListed"));
}

TEST(Circuit, NeverSendsMoreThan1200Bytes) {
  ScriptedServer server;
  for (const char* sequence : {"02", "03", "04"}) server.feed(std::string("40 000000") + sequence + "00" + chat_on_7);
  builtin::ChatFromViewer chat{{}, {std::string(1152, 'c'), 1, -1}};
  chat.agent_data.agent_id.bytes.fill(1);
  chat.agent_data.session_id.bytes.fill(1);
  EXPECT_THAT(server.host->send(client_at, chat, Delivery::unreliable).error().message,
              HasSubstr("1201 bytes are over the limit of 1200"));
  chat.chat_data.message.resize(1151);
  ASSERT_TRUE(server.host->send(client_at, chat, Delivery::unreliable));
  chat.chat_data.message.resize(1142);
  ASSERT_TRUE(server.host->send(client_at, chat, Delivery::unreliable));
  const std::vector<std::string> sent = server.wait(1s);
  ASSERT_THAT(sent, ElementsAre(SizeIs(2400), SizeIs(2400), EndsWith("fffffffb0104000000")));
  EXPECT_THAT(sent[1], EndsWith("000000020000000302"));
}

TEST(Circuit, KeepsTheOrderOfSendingAndBoundsItsQueue) {
  ScriptedServer server({.max_queued_messages = 2});
  for (const Delivery delivery : {Delivery::unreliable, Delivery::reliable, Delivery::unreliable, Delivery::reliable})
    ASSERT_TRUE(server.chat(client_at, 1, delivery));
  EXPECT_THAT(server.chat(client_at, 1).error().message, HasSubstr("the queue of 2 messages is full"));
  EXPECT_THAT(server.chat(server_at, 1).error().message, HasSubstr("there is no circuit"));
  EXPECT_THAT(server.wait(1ms), ElementsAre(StartsWith("80"), StartsWith("c0"), StartsWith("80"), StartsWith("c0")));
}

TEST(Circuit, IsReplacedByANewLoginFromTheSameAddress) {
  ScriptedServer server;
  server.feed("40 00000002 00" + chat_on_7);
  server.feed("40 00000001 00 ffff0003 01000000 11" + std::string(62, '0'));
  server.feed("40 00000002 00" + chat_on_7);
  EXPECT_THAT(server.closed, ElementsAre(CloseReason::replaced));
  EXPECT_THAT(server.channels, ElementsAre(7, 7));
}

TEST(Host, RefusesATemplateThatTakesTheCircuitsNumbers) {
  const auto refusal = [](const std::string& message) {
    return Host::create(*schema::Template::parse("version 2.0" + message), {}, {}).error().message;
  };
  EXPECT_EQ(refusal("{ Fire High 1 Trusted Unencoded }"),
            "the template gives High 1 to Fire, but circuits need it for StartPingCheck");
  EXPECT_EQ(refusal("{ PacketAck Fixed 0xFFFFFFFB NotTrusted Unencoded { Packets Variable { ID F32 } } }"),
            "the template's PacketAck is not laid out as circuits need it");
  EXPECT_FALSE(Host::create({}, {.ping_interval = 0s}, {}));
}

}  // namespace
}  // namespace flockwire::lludp
