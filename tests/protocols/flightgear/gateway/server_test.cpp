#include "base/core/text.hpp"
#include "protocols/flightgear/gateway/airfield.hpp"

namespace flockwire::server::fg {
namespace {

using Forwarding = Airfield;
using Callsigns = Airfield;
using Limits = Airfield;

Bytes copy_of(const flightgear::Packet& packet) {
  return {packet.bytes().begin(), packet.bytes().end()};
}

TEST_F(Forwarding, IsUnchangedAndAtOnceFromTheFirstMessage) {
  deliver(bravo.at, bravo.message(now).bytes());
  flightgear::Packet message = alpha.message(now);
  message.append(ByteView(*from_hex("000a0002 7530beef01")));
  deliver(alpha.at, message.bytes());
  EXPECT_THAT(sent[bravo.at], ElementsAre(copy_of(message)));
  EXPECT_THAT(sent[alpha.at], IsEmpty());
}

TEST_F(Forwarding, GoesByTheReceiversOwnRange) {
  alpha.range_field = 200;
  bravo.east_nm = 100.001;
  fly_settled({alpha, bravo});
  EXPECT_EQ(copies("BRAVO", alpha.at), 10U);
  EXPECT_EQ(copies("ALPHA", bravo.at), 0U);
  bravo.east_nm = 99.999;
  fly({bravo, alpha});
  EXPECT_EQ(copies("ALPHA", bravo.at), 10U);
}

TEST_F(Forwarding, IgnoresAnInvalidRange) {
  bravo.east_nm = 150;
  for (const auto& [field, expected] : std::vector<std::pair<std::uint32_t, std::size_t>>{
           {2001, 0}, {0xc8000000, 0}, {200, 10}, {0, 10}, {0xc0a80001, 10}, {100, 0}}) {
    alpha.range_field = field;
    fly_settled({alpha, bravo});
    EXPECT_EQ(copies("BRAVO", alpha.at), expected) << field;
  }
}

TEST_F(Forwarding, ObserversSeeButAreNotSeen) {
  bravo.callsign = "obs1";
  fly_settled({alpha, bravo});
  EXPECT_EQ(copies("ALPHA", bravo.at), 10U);
  EXPECT_THAT(sent[alpha.at], IsEmpty());
  EXPECT_EQ(world.entities().size(), 1U);
}

TEST_F(Forwarding, EndsWhenAPilotFallsSilent) {
  fly({alpha, bravo});
  fly({alpha}, 9s);
  EXPECT_EQ(copies("ALPHA", bravo.at), 90U);
  fly({alpha}, 1500ms);
  fly({alpha});
  EXPECT_THAT(sent[bravo.at], IsEmpty());
  wait(11s);
  EXPECT_THAT(world.entities(), IsEmpty());
  EXPECT_EQ(server.next_deadline(), never);
}

TEST_F(Forwarding, CarriesOldChatOnlyForThoseWhoHaveJoined) {
  flightgear::Packet chat({.id = flightgear::MessageId::old_chat, .callsign = "ALPHA"});
  chat.resize(288);
  deliver(alpha.at, chat.bytes());
  EXPECT_EQ(dropped("not_registered"), 1);
  fly({alpha, bravo});
  deliver(alpha.at, chat.bytes());
  EXPECT_EQ(sent[bravo.at].back(), copy_of(chat));
}

TEST_F(Forwarding, DropsWhatWouldHarmReceiversAndSaysWhy) {
  fly({alpha, bravo});
  sent.clear();
  for (const auto& [reason, at, hex] :
       std::vector<std::tuple<std::string, std::size_t, std::string>>{{"bad_magic", 0, "00"},
                                                                      {"unknown_relay", 0, "53464746"},
                                                                      {"bad_version", 5, "02"},
                                                                      {"length_mismatch", 15, "ff"},
                                                                      {"bad_callsign", 26, "0a"},
                                                                      {"bad_model", 32, "1b"},
                                                                      {"bad_position", 144, std::string(48, '0')},
                                                                      {"not_finite", 168, "7fc0"}}) {
    flightgear::Packet packet = alpha.message(now);
    packet.resize(240);
    Bytes datagram = copy_of(packet);
    const Bytes patch = *from_hex(hex);
    std::copy(patch.begin(), patch.end(), &datagram[at]);
    deliver(alpha.at, datagram);
    EXPECT_EQ(dropped(reason), 1) << reason;
  }
  EXPECT_THAT(sent, IsEmpty());
  EXPECT_EQ(report().participants.at(0).drops.size(), 6U);
  EXPECT_EQ(refusals.recent(now).size(), 8U);
  // None of it, not even the forged relay message, is held against the address.
  fly({alpha, bravo});
  EXPECT_EQ(copies("ALPHA", bravo.at), 10U);
}

TEST_F(Forwarding, TrimsTextThatAFullSenderCut) {
  fly({alpha, bravo});
  flightgear::Packet packet = alpha.message(now);
  packet.append(ByteView(*from_hex("277402bc" + std::string(1400, '4') + "27750103" + std::string(514, '4'))));
  deliver(alpha.at, packet.bytes());
  EXPECT_EQ(last_to(bravo.at).records.size(), 1U);
  EXPECT_THAT(last_to(bravo.at).trailing, IsEmpty());
}

TEST_F(Forwarding, MendsAnOverrunningText) {
  fly({alpha, bravo});
  flightgear::Packet packet = alpha.message(now);
  packet.append(ByteView(*from_hex("00002712 00000005 486f776479000000")));
  deliver(alpha.at, packet.bytes());
  EXPECT_EQ(flightgear::to_values(last_to(bravo.at).records), (flightgear::PropertyValues{{10002, "Howdy"}}));
}

TEST_F(Callsigns, AreToldApartByAllEightBytes) {
  const std::vector<std::string> names{"FEEDER0", "FEEDER01", "FEEDER02", "TST123", "TST123  "};
  std::vector<Flyer> flyers{bravo};
  for (const std::string& name : names) flyers.push_back({name, alpha.at});
  fly_settled(flyers);
  for (const std::string& name : names) EXPECT_EQ(copies(name, bravo.at), 10U) << name;
  ASSERT_TRUE(bans.add({std::string("FEEDER01")}));
  server.enforce_bans();
  fly(flyers);
  std::vector<std::string> in_world;
  for (const auto& [id, entity] : world.entities()) in_world.push_back(entity.identity.name);
  EXPECT_THAT(in_world, testing::UnorderedElementsAre("BRAVO", "FEEDER0", "FEEDER02", "TST123", "TST123  "));
  EXPECT_EQ(refusals.recent(now).at(0).name, "FEEDER01");
}

TEST_F(Forwarding, CanThinOutDistantAircraft) {
  server.configure({.distant_nm = 10, .distant_rate_hz = 2});
  const Flyer distant{"FAR", host(3), 50};
  fly_settled({alpha, bravo, distant}, 10s);
  EXPECT_EQ(copies("ALPHA", bravo.at), 100U);
  EXPECT_EQ(copies("ALPHA", distant.at), 20U);
}

TEST_F(Forwarding, AnswersPingsWithoutRegistering) {
  deliver(alpha.at, flightgear::make_ping("PING", bytes_of("payload")).bytes());
  EXPECT_EQ(last_to(alpha.at).header.id, flightgear::MessageId::pong);
  EXPECT_EQ(text_of(last_to(alpha.at).trailing), "payload");
  deliver(alpha.at, Bytes(sent[alpha.at].back()));
  deliver(alpha.at, flightgear::make_ping("PING", Bytes(1000)).bytes());
  EXPECT_EQ(dropped("stray_pong"), 1);
  EXPECT_EQ(dropped("large_ping"), 1);
  for (int i = 0; i < 500; ++i) deliver(alpha.at, flightgear::make_ping("PING", {}).bytes());
  EXPECT_EQ(sent[alpha.at].size(), 100U);
  EXPECT_EQ(server.roster().size(), 0U);
}

TEST_F(Callsigns, SurviveAChangeOfPort) {
  fly({alpha, bravo});
  const Endpoint old_port = std::exchange(alpha.at, host(1, 6000));
  const flightgear::Packet straggler = alpha.message(now - 50ms);
  deliver(alpha.at, alpha.message(now).bytes());
  deliver(old_port, straggler.bytes());
  fly({alpha, bravo});
  EXPECT_EQ(copies("BRAVO", alpha.at), 10U);
  EXPECT_EQ(copies("ALPHA", bravo.at), 10U);
  EXPECT_THAT(sent[old_port], IsEmpty());
}

TEST_F(Callsigns, SurviveAChangeOfAddressAfterThreeSeconds) {
  fly({alpha, bravo});
  alpha.at = host(9);
  fly({alpha, bravo}, 3s);
  EXPECT_THAT(sent[alpha.at], IsEmpty());
  fly({alpha, bravo});
  EXPECT_EQ(copies("BRAVO", alpha.at), 10U);
}

TEST_F(Callsigns, SurviveARestartElsewhere) {
  fly({alpha, bravo});
  wait(2s);
  alpha = {.callsign = "ALPHA", .at = host(1, 6000), .east_nm = 20, .model = "Aircraft/other/other.xml"};
  fly({alpha, bravo});
  EXPECT_EQ(copies("BRAVO", alpha.at), 10U);
  EXPECT_EQ(server.roster().find("ALPHA")->model, alpha.model);
}

TEST_F(Callsigns, StayWithTheFirstHolderUntilItExpires) {
  const Flyer rival{"ALPHA", host(9), 5};
  fly({alpha, bravo});
  fly({rival, alpha, bravo});
  EXPECT_EQ(copies("ALPHA", bravo.at), 10U);
  EXPECT_EQ(dropped("callsign_taken"), 10);
  EXPECT_EQ(report().participants.at(0).note, "callsign clash with 192.0.2.9:5000");
  fly({rival, bravo}, 9s);
  EXPECT_THAT(sent[rival.at], IsEmpty());
  fly({rival, bravo}, 2s);
  EXPECT_GT(copies("BRAVO", rival.at), 0U);
}

TEST_F(Callsigns, ClashBehindOneAddressEvenOnOneSpot) {
  const Flyer twin{"ALPHA", host(1, 6000)};
  fly({alpha, bravo});
  fly_settled({twin, alpha, bravo});
  EXPECT_EQ(copies("BRAVO", alpha.at), 10U);
  EXPECT_EQ(copies("ALPHA", bravo.at), 10U);
  EXPECT_THAT(sent[twin.at], IsEmpty());
  EXPECT_EQ(report().participants.at(0).note, "callsign clash with 192.0.2.1:6000");
}

TEST_F(Callsigns, MayShareAnAddress) {
  bravo.at = host(1, 6000);
  fly_settled({alpha, bravo});
  EXPECT_EQ(copies("BRAVO", alpha.at), 10U);
  EXPECT_EQ(copies("ALPHA", bravo.at), 10U);
}

TEST_F(Limits, OneForgedMessageEarnsLittleTraffic) {
  fly({alpha});
  deliver(bravo.at, bravo.message(now).bytes());
  fly({alpha}, 10s);
  EXPECT_EQ(sent[bravo.at].size(), 31U);

  std::vector<Flyer> crowd(50, alpha);
  for (std::size_t i = 0; i < crowd.size(); ++i) crowd[i].callsign = "P" + std::to_string(i);
  deliver(host(3), Flyer{"VICTIM"}.message(now).bytes());
  fly(crowd);
  EXPECT_EQ(sent[host(3)].size(), 100U);
}

TEST_F(Limits, AFlooderIsSlowedAndOthersAtItsAddressAreNot) {
  const Flyer neighbour{"NEXT", host(1, 6000)};
  fly_settled({alpha, bravo, neighbour});
  sent.clear();
  for (int i = 0; i < 2000; ++i) deliver(alpha.at, alpha.message(now).bytes());
  EXPECT_EQ(copies("ALPHA", bravo.at), 500U);
  EXPECT_EQ(dropped("rate_limited"), 1500);
  fly({neighbour, bravo});
  EXPECT_EQ(copies("NEXT", bravo.at), 10U);
}

TEST_F(Limits, AnAddressHasOneRateForAllItsPilots) {
  server.configure({.max_address_rate_hz = 10});
  const Flyer neighbour{"NEXT", host(1, 6000)};
  fly({alpha, bravo, neighbour}, 5s);
  fly({alpha, bravo, neighbour}, 5s);
  EXPECT_NEAR(static_cast<double>(sent[bravo.at].size()), 50, 1);
}

TEST_F(Limits, PilotsAreCountedInAllAndByAddress) {
  server.configure({.max_pilots = 3, .max_pilots_per_address = 2});
  const auto in_one_network = [](const char* callsign, const char* endpoint) {
    return Flyer{callsign, *Endpoint::parse(endpoint)};
  };
  fly({in_one_network("A", "[2001:db8::1]:1"), in_one_network("B", "[2001:db8::2]:1"),
       in_one_network("C", "[2001:db8::3]:1")});
  EXPECT_EQ(dropped("address_full"), 10);
  fly({alpha, bravo});
  EXPECT_EQ(dropped("server_full"), 10);
}

TEST_F(Limits, BansRemovePilotsAndKeepThemOut) {
  const Flyer charlie{"CHARLIE", host(200)};
  fly({alpha, bravo, charlie});
  ASSERT_TRUE(bans.add({*parse_ban_target("192.0.2.128/25")}));
  ASSERT_TRUE(bans.add({*parse_ban_target("BRAVO")}));
  server.enforce_bans();
  fly({alpha, bravo, charlie});
  EXPECT_THAT(sent, IsEmpty());
  EXPECT_EQ(dropped("banned"), 20);
  EXPECT_EQ(world.entities().size(), 1U);
}

}  // namespace
}  // namespace flockwire::server::fg
