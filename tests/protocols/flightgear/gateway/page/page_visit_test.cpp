#include "protocols/flightgear/gateway/page/page_visit.hpp"
#include "protocols/flightgear/gateway/airfield.hpp"

#include <nlohmann/json.hpp>

namespace flockwire::server::fg {
namespace {

class PrivateAirfield : public Airfield {
 protected:
  PrivateAirfield() {
    access.set_rules({.is_private = true,
                      .allowed = SubnetSet(std::array{*Subnet::parse("192.0.2.16/28")}),
                      .owners = {{"leader1", SubnetSet(std::array{*Subnet::parse("192.0.2.40")})}}});
    access.expire(0s);
    access.on_admission = [this](const Invitation& /*invitation*/, const Address& /*address*/) {
      server.enforce_bans();
    };
    server.configure({.relays = {"192.0.2.8:5000"}, .present = presenter::Present::nearby});
    token = *access.edit([](Invitations& invitations) { return invitations.add("ALPHA", 48h); });
  }

  bool gets_in(const Flyer& flyer, const std::string& line = "") {
    for (int message = 0; message < 5; ++message, wait(100ms)) {
      flightgear::Packet packet = flyer.message(now);
      packet.append({flightgear::chat_property, flightgear::Form::long_form, line});
      deliver(flyer.at, packet.bytes());
    }
    const Pilot* pilot = server.roster().find(flyer.callsign);
    return pilot != nullptr && pilot->origin.endpoint == flyer.at;
  }

  nlohmann::json ask(PageVisit& visit, const std::string& text, Duration since_answer = {}) {
    const auto answer = visit.answer({text, since_answer}, {server, access, facts}, now);
    return answer ? nlohmann::json::parse(*answer) : nlohmann::json();
  }

  /// Opens the invitation, and checks a link whose least round trip is 100 ms.
  PageVisit open_invitation(const web::Client& client) {
    PageVisit visit(client);
    EXPECT_EQ(ask(visit, "open " + token)["callsign"], "ALPHA");
    for (int i = 0; i < PageVisit::least_round_trips; ++i) {
      ask(visit, "pong " + ask(visit, "ping")["nonce"].get<std::string>(), 100ms + 7ms * ((i + 5) % 8));
    }
    return visit;
  }

  PageFacts facts{"club", "", 5000, true};
  std::string token;
};

TEST_F(PrivateAirfield, AdmitsByAddressAndKeepsReservedCallsignsForTheirOwners) {
  EXPECT_FALSE(gets_in(bravo));
  deliver(bravo.at, flightgear::make_ping("BRAVO", {}).bytes());
  EXPECT_THAT(sent[bravo.at], IsEmpty());
  EXPECT_EQ(dropped("not_invited"), 6);
  EXPECT_TRUE(gets_in({"BRAVO", host(17)}));
  // FlightGear would show each of these as the owner's, or near enough.
  for (const char* callsign : {"LEADER1", "leader1", "LEADER1X", "ALPHA", "ALPHA  "}) {
    EXPECT_FALSE(gets_in({callsign, host(18)})) << callsign;
    EXPECT_FALSE(gets_in({callsign, host(8), 0, 100, true})) << callsign;
  }
  EXPECT_TRUE(gets_in({"LEADER1", host(40)}));
  EXPECT_FALSE(gets_in({"OTHER", host(40)}));
  EXPECT_TRUE(gets_in({"RELAYED", host(8), 0, 100, true}));
}

TEST_F(PrivateAirfield, DoesNotLetAStrangerContinueAMembersFlight) {
  ASSERT_TRUE(gets_in({"BRAVO", host(17)}));
  wait(4s);
  EXPECT_FALSE(gets_in({"BRAVO", host(2)}));
  EXPECT_TRUE(gets_in({"BRAVO", host(18)}));
}

TEST_F(PrivateAirfield, AdmitsAnInvitedPilotAtThePressOfTheButtonAndForATime) {
  PageVisit visit = open_invitation({alpha.at.address});
  EXPECT_FALSE(gets_in(alpha));
  EXPECT_EQ(ask(visit, "finish OTHER")["admitted"], true);
  EXPECT_FALSE(gets_in({"OTHER", alpha.at}));
  EXPECT_EQ(ask(visit, "status")["joined"], false);
  EXPECT_TRUE(gets_in(alpha));
  EXPECT_EQ(ask(visit, "status"), nlohmann::json({{"joined", true}, {"same_path", true}}));
  EXPECT_EQ(server.roster().find("ALPHA")->delay.delay, 50ms);

  EXPECT_FALSE(access.expire(Invitations::admission_time - 1s));
  EXPECT_TRUE(access.expire(Invitations::admission_time));
  server.enforce_bans();
  EXPECT_FALSE(gets_in(alpha));
}

TEST_F(PrivateAirfield, BindsTheSimulatorsOwnAddressByTheCode) {
  PageVisit visit = open_invitation({*Address::parse("2001:db8::1")});
  const nlohmann::json ticket = ask(visit, "finish");
  EXPECT_EQ(ticket["admitted"], false);
  const std::string line = "/join " + ticket["code"].get<std::string>();
  EXPECT_FALSE(gets_in(bravo, line));
  EXPECT_TRUE(gets_in(alpha, line));
  EXPECT_EQ(ask(visit, "status"), nlohmann::json({{"joined", true}, {"same_path", false}}));

  // The pilot opens the link again on a phone, and flies on.
  PageVisit phone = open_invitation({host(99).address});
  const std::string later_line = "/join " + ask(phone, "finish")["code"].get<std::string>();
  EXPECT_NE(server.roster().find("ALPHA"), nullptr);

  access.edit([](Invitations& invitations) { return invitations.remove("alpha"); });
  server.enforce_bans();
  EXPECT_FALSE(gets_in(alpha, later_line));
  EXPECT_THAT(ask(phone, "finish")["error"].get<std::string>(), HasSubstr("revoked"));
}

TEST_F(PrivateAirfield, KeepsAPilotWhoTypedNoCodeWhenThePhoneIsAdmitted) {
  PageVisit visit = open_invitation({alpha.at.address});
  ask(visit, "finish");
  ASSERT_TRUE(gets_in(alpha));
  PageVisit phone = open_invitation({host(99).address});
  ask(phone, "finish");
  EXPECT_NE(server.roster().find("ALPHA"), nullptr);

  ASSERT_TRUE(bans.add({std::string("ALPHA")}));
  EXPECT_THAT(ask(phone, "finish")["error"].get<std::string>(), HasSubstr("banned"));
}

TEST_F(PrivateAirfield, DoesNotLetANeighbourWithALikeCallsignSetThePilotsDelay) {
  const Flyer lead{"LEAD", host(17)};
  ASSERT_TRUE(gets_in(lead, "/ping 100"));
  ASSERT_TRUE(gets_in({"lead", host(17, 5001)}, "/ping 900"));
  ASSERT_TRUE(gets_in(lead));
  EXPECT_EQ(server.roster().find("LEAD")->delay.delay, 50ms);
}

TEST(JoinCodes, OfOthersOutlastOneAddressThatAsksForMany) {
  JoinCodes codes;
  const std::string code = codes.issue({"ALPHA"}, host(1).address, Time{});
  for (std::size_t i = 0; i <= JoinCodes::max_codes; ++i) codes.issue({"X"}, host(2).address, Time{1s});
  EXPECT_TRUE(codes.redeem(code, "ALPHA", host(1).address, Time{2s}));
}

TEST_F(PrivateAirfield, TellsStrangersNothingAndNeverAdmitsAProxysAddress) {
  PageVisit stranger({bravo.at.address});
  EXPECT_THAT(ask(stranger, "open").dump(), testing::AllOf(HasSubstr("private"), testing::Not(HasSubstr("club"))));
  EXPECT_EQ(ask(stranger, "open " + token.substr(1)).size(), 1);
  for (const char* word : {"ping", "finish BRAVO", "status"}) EXPECT_TRUE(ask(stranger, word).is_null());

  PageVisit hidden = open_invitation({alpha.at.address, true});
  EXPECT_EQ(ask(hidden, "finish")["admitted"], false);
  EXPECT_FALSE(access.knows(alpha.at.address));
}

TEST_F(PrivateAirfield, TimesOnlyTheAnswerToItsLastPing) {
  PageVisit visit = open_invitation({alpha.at.address});
  const std::string pong = "pong " + ask(visit, "ping")["nonce"].get<std::string>();
  EXPECT_EQ(ask(visit, pong, 130ms)["round_trip_ms"], 100);
  EXPECT_TRUE(ask(visit, pong, 1ms).is_null());
  ask(visit, "ping");
  EXPECT_TRUE(ask(visit, "pong 1", 1ms).is_null());
}

}  // namespace
}  // namespace flockwire::server::fg
