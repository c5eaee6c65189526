#include "protocols/flightgear/gateway/airfield.hpp"
#include "protocols/flightgear/gateway/chat/chat_line.hpp"

#include <set>

namespace flockwire::server::fg {
namespace {

class FlyIn : public Airfield {
 protected:
  /// In a line, a tenth of a mile apart.
  static std::vector<Flyer> crowd(std::uint16_t count) {
    std::vector<Flyer> flyers;
    for (std::uint16_t i = 0; i < count; ++i) flyers.push_back({fmt::format("C{}", i), host(9, 6000 + i), 0.1 * i});
    return flyers;
  }

  double megabits_to(const Endpoint& to) {
    std::size_t bytes = 0;
    for (const Bytes& datagram : sent[to]) bytes += datagram.size() + Shedder::header_bytes;
    return static_cast<double>(bytes) * 8 / 1e6;
  }

  double metric(std::string_view name) const {
    const Report made = report();
    return made.metrics
        .at(static_cast<std::size_t>(std::ranges::find(made.metrics, name, &Metric::name) - made.metrics.begin()))
        .value;
  }
};

TEST_F(FlyIn, SendsAnEndpointOneCopyHoweverManyCallsignsItHas) {
  std::vector<Flyer> flyers{alpha};
  for (const char* callsign : {"FEED1", "FEED2", "FEED3"}) flyers.push_back({callsign, host(7), 2});
  // Only this one of the feeder's has BRAVO in range.
  flyers.push_back({"FEED4", host(7), 500});
  bravo.east_nm = 501;
  flyers.push_back(bravo);
  fly_settled(flyers);
  for (const char* callsign : {"ALPHA", "BRAVO", "FEED1"}) EXPECT_EQ(copies(callsign, host(7)), 10U) << callsign;
  EXPECT_EQ(copies("FEED3", alpha.at), 10U);

  // The first callsign of the endpoint leaves, and another moves to a port of its own.
  flyers.erase(flyers.begin() + 1);
  flyers[1].at.port += 1;
  fly(flyers, 11s);
  fly(flyers);
  EXPECT_EQ(copies("ALPHA", host(7)), 10U);
  EXPECT_EQ(copies("ALPHA", flyers[1].at), 10U);
}

TEST_F(FlyIn, KeepsEachPilotWithinTheBudgetAndTheFormationAtItsRate) {
  server.configure({.max_pilot_mbit_s = 0.4});
  const std::vector<Flyer> flyers = crowd(50);
  fly(flyers, 2s);
  fly(flyers, 5s);
  for (const Flyer& flyer : flyers) EXPECT_LE(megabits_to(flyer.at), 5 * 0.4) << flyer.callsign;
  EXPECT_EQ(copies("C8", flyers[0].at), 50U);
  EXPECT_EQ(copies("C49", flyers[0].at), 2U);
  EXPECT_EQ(metric("flightgear_rationed_pilots"), 50);
  EXPECT_THAT(report().alerts, ElementsAre(HasSubstr("Within the bandwidth budget, 50 pilot(s)")));

  server.configure({});
  fly(flyers, 1500ms);
  fly(flyers);
  EXPECT_EQ(copies("C49", flyers[0].at), 10U);
  wait(11s);
  EXPECT_THAT(report().alerts, IsEmpty());
}

TEST_F(FlyIn, KeepsAFeederWithinOneBudgetWhereverItsAircraftAre) {
  server.configure({.max_pilot_mbit_s = 0.2});
  std::vector<Flyer> flyers = crowd(20);
  for (std::size_t i = 0; i < 20; ++i) {
    flyers[i].east_nm = 500.0 * static_cast<double>(i);
    flyers.push_back({fmt::format("F{}", i), host(7), flyers[i].east_nm});
  }
  fly(flyers, 2s);
  fly(flyers, 5s);
  EXPECT_NEAR(megabits_to(host(7)), 5 * 0.18, 5 * 0.02);
}

TEST_F(FlyIn, KeepsTheWholeServerWithinItsBudgetAndSparesAPairElsewhere) {
  server.configure({.max_total_mbit_s = 12});
  std::vector<Flyer> flyers = crowd(40);
  alpha.east_nm = bravo.east_nm = 1000;
  flyers.insert(flyers.end(), {alpha, bravo});
  fly(flyers, 3s);
  fly(flyers, 5s);
  double megabits = 0;
  for (const Flyer& flyer : flyers) megabits += megabits_to(flyer.at);
  EXPECT_LE(megabits, 5 * 12);
  EXPECT_GE(megabits, 5 * 9);
  EXPECT_EQ(copies("ALPHA", bravo.at), 50U);
}

TEST_F(FlyIn, BringsEveryLineOfADistantPilotsChat) {
  server.configure({.max_pilot_mbit_s = 0.25});
  std::vector<Flyer> flyers = crowd(30);
  fly(flyers, 2s);
  const Flyer speaker = flyers.back();
  flyers.pop_back();
  std::set<std::string> heard;
  for (const char* line : {"one", "two", "three", "four"}) {
    for (int repeat = 0; repeat < 3; ++repeat) {
      fly(flyers, 100ms);
      flightgear::Packet packet = speaker.message(now);
      packet.append(flightgear::Record{flightgear::chat_property, flightgear::Form::long_form, std::string(line)});
      deliver(speaker.at, packet.bytes());
      wait(10ms);
      for (const Bytes& datagram : sent[flyers[0].at])
        heard.insert(read_chat(*flightgear::MessageView::parse(datagram)));
    }
  }
  EXPECT_THAT(heard, testing::IsSupersetOf({"one", "two", "three", "four"}));
}

TEST_F(FlyIn, LeavesOutDistantAircraftAndNotRelaysWhileMessagesWaitInTheSocket) {
  server.configure({.crossfeeds = {"192.0.2.200:5000"}});
  server.set_peer_address("192.0.2.200:5000", host(200));
  const std::vector<Flyer> flyers = crowd(30);
  fly(flyers, 2s);
  server.input_wait = [] { return Duration{13ms}; };
  fly(flyers, 200ms);
  fly(flyers, 200ms);
  EXPECT_EQ(copies("C3", flyers[0].at), 2U);
  EXPECT_LT(copies("C29", flyers[0].at), 2U);
  EXPECT_EQ(copies("C29", host(200)), 2U);
  EXPECT_GT(metric("flightgear_late_total"), 0);
  EXPECT_GE(metric("flightgear_lateness_seconds"), 0.013);
}

}  // namespace
}  // namespace flockwire::server::fg
