#include "support/model_flightgear.hpp"
#include "tools/proxy/dashboard.hpp"

#include <flockwire/io/virtual_network.hpp>

#include <gmock/gmock.h>

namespace flockwire::proxy {
namespace {

using namespace std::chrono_literals;

const Endpoint server_at{Address::v4({192, 0, 2, 1}), 5000};
const Endpoint lead_at{Address::v4({192, 0, 2, 2}), 5010};
const Endpoint proxy_at{Address::loopback(), 5001};
const Endpoint wing_at{Address::loopback(), 5010};

/// Answers pings, and forwards between the leader and the proxy.
struct TwoPilotServer final : Node {
  void receive(const Endpoint& from, ByteView datagram, Time /*now*/, DatagramSink& out) override {
    const auto message = flightgear::MessageView::parse(datagram);
    flightgear::Packet packet(*message);
    if (!message->is_position()) packet.set_header({.id = flightgear::MessageId::pong});
    if (message->is_position() || answers_pings)
      out.send(message->is_position() && from == proxy_at ? lead_at : proxy_at, packet.bytes());
  }
  void advance(Time /*now*/, DatagramSink& /*out*/) override {}
  Time next_deadline() const override { return never; }
  bool answers_pings = true;
};

/// The wingman flies behind a proxy and watches the leader.
struct Formation {
  explicit Formation(Duration our_delay = 60ms, Duration their_delay = 60ms, double frame_rate_hz = 60)
      : wing("WING", proxy_at, frame_rate_hz) {
    wing.flight = [](double t) { return test::turning_flight(t, 20); };
    connect(proxy_at, our_delay);
    connect(lead_at, their_delay);
    network.attach(server_at, server);
    network.attach(lead_at, lead);
    network.attach(proxy_at, *proxy);
    network.attach(wing_at, wing);
    wing.on_frame = [this](double t) {
      if (!wing.remotes.contains("LEAD")) return;
      const Kinematics truth = lead.flight(t);
      ahead_m.push_back(glm::dot(wing.remotes["LEAD"].drawn_m - truth.position_m, glm::normalize(truth.velocity_mps)));
    };
  }

  void connect(const Endpoint& client, Duration delay, double loss = 0.01) {
    network.set_profile(client, server_at, {.delay = delay, .jitter = 3ms, .loss = loss});
    network.set_profile(server_at, client, {.delay = delay, .jitter = 3ms, .loss = loss});
  }

  /// How far ahead of its true place the leader is drawn, in each frame of the span.
  std::vector<double> watch(Duration settle, Duration span = 10s) {
    network.run_for(settle);
    ahead_m.clear();
    network.run_for(span);
    EXPECT_FALSE(ahead_m.empty());
    return ahead_m;
  }

  io::VirtualNetwork network{{.delay = 200us}, 1, Time{100s}};
  TwoPilotServer server;
  test::ModelFlightGear lead{"LEAD", server_at, 60};
  test::ModelFlightGear wing;
  std::unique_ptr<Proxy> proxy = std::make_unique<Proxy>(server_at, View{});
  std::vector<double> ahead_m;
};

auto all_near(double metres, double tolerance_m) {
  return testing::Each(testing::DoubleNear(metres, tolerance_m));
}

TEST(Proxy, WithoutItTheLeaderIsDrawnFarBehind) {
  Formation formation;
  EXPECT_THAT(
      [&] {
        formation.network.run_for(20s);
        return glm::distance(formation.lead.remotes["WING"].drawn_m, formation.wing.flight(120).position_m);
      }(),
      testing::Gt(40));
}

TEST(Proxy, ShowsThePresentAtAnyDelayAndFrameRate) {
  for (const auto& [delay, frame_rate_hz] : {std::pair(5ms, 60.0), {60ms, 24.0}, {60ms, 110.0}, {150ms, 45.0}}) {
    EXPECT_THAT(Formation(delay, delay, frame_rate_hz).watch(15s), all_near(0, 1)) << frame_rate_hz;
  }
}

TEST(Proxy, StaysRightThroughALongFlight) {
  EXPECT_THAT(Formation().watch(5min), all_near(0, 1));
}

TEST(Proxy, AnUnequalDelayShowsUnlessTheirClockOrTheUserRevealsIt) {
  Formation formation(20ms, 120ms);
  EXPECT_THAT(formation.watch(15s), all_near(-20, 1));
  formation.proxy->set_utc_offset(7000s + 24h);
  EXPECT_THAT(formation.watch(8s), all_near(0, 1));
  EXPECT_THAT(status_lines(*formation.proxy, formation.network.now()).back(),
              testing::ContainsRegex("LEAD .* present .* 14[0-2].* clock"));
  formation.proxy->set_view({.delays = {{"lead", 170ms}}});
  EXPECT_THAT(formation.watch(8s), all_near(10, 1));
}

TEST(Proxy, MovesBetweenPresentAndPastGradually) {
  Formation formation;
  formation.network.run_for(15s);
  for (const View& view :
       {View{.present = Present::nobody, .wingmen = {"LEAD"}}, View{.present = Present::wingmen, .wingmen = {"Lead"}},
        View{.within_m = 10}, View{.present = Present::everyone, .within_m = 10}}) {
    const bool present = view.present == Present::wingmen || view.present == Present::everyone;
    formation.proxy->set_view(view);
    const auto ahead_m = formation.watch(0s, 12s);
    for (std::size_t i = 1; i < ahead_m.size(); ++i) ASSERT_NEAR(ahead_m[i], ahead_m[i - 1], 1.5) << i;
    EXPECT_NEAR(ahead_m.back(), present ? 0 : -70, present ? 1 : 20);
  }
}

TEST(Proxy, PassesEveryChatLineEvenWhenTheyComeInABurst) {
  Formation formation;
  formation.connect(lead_at, 60ms, 0);
  formation.connect(proxy_at, 60ms, 0);
  formation.network.run_for(5s);
  for (int line = 0; line < 5; ++line) {
    formation.network.set_profile(lead_at, server_at, {.delay = 500ms - line * 80ms});
    formation.network.set_profile(server_at, proxy_at, {.delay = 60ms});
    formation.lead.chat = "Grüße " + std::to_string(line);
    formation.network.run_for(100ms);
  }
  formation.network.run_for(2s);
  EXPECT_THAT(formation.wing.remotes["LEAD"].chat,
              testing::ElementsAre("Grüße 0", "Grüße 1", "Grüße 2", "Grüße 3", "Grüße 4"));
}

TEST(Proxy, RecoversFromAnOutageOfTheServer) {
  Formation formation;
  formation.network.run_for(10s);
  formation.network.detach(server_at);
  formation.network.run_for(8s);
  EXPECT_EQ(formation.proxy->link().health(formation.network.now()), ServerLink::Health::silent);
  formation.network.attach(server_at, formation.server);
  EXPECT_THAT(formation.watch(5s), all_near(0, 1));
  EXPECT_EQ(formation.proxy->link().health(formation.network.now()), ServerLink::Health::answering);
}

TEST(Proxy, RecoversWhenTheSimulatorHangsOrItsClockIsSet) {
  Formation formation;
  formation.network.run_for(10s);
  formation.wing.hang_s = 1.5;
  EXPECT_THAT(formation.watch(5s), all_near(0, 1));
  for (const double step_s : {-5000.0, 3.0}) {
    formation.wing.clock_s += step_s;
    EXPECT_THAT(formation.watch(8s), all_near(0, 1)) << step_s;
  }
}

TEST(Proxy, CanBeRestartedInFlight) {
  Formation formation;
  formation.network.run_for(10s);
  formation.proxy = std::make_unique<Proxy>(server_at, View{});
  formation.network.attach(proxy_at, *formation.proxy);
  EXPECT_THAT(formation.watch(10s), all_near(0, 1));
}

TEST(Proxy, SaysSoIfTheServerIgnoresPings) {
  Formation formation;
  formation.server.answers_pings = false;
  EXPECT_THAT(formation.watch(10s), all_near(-24, 1));
  EXPECT_THAT(status_lines(*formation.proxy, formation.network.now())[0], testing::HasSubstr("ignores pings"));
}

TEST(Proxy, RefusesRubbishAndASecondSimulator) {
  Formation formation;
  formation.network.run_for(5s);
  formation.network.send(wing_at, proxy_at, bytes_of("FGFS rubbish"));
  formation.network.send({Address::loopback(), 9}, proxy_at, flightgear::Packet({.callsign = "OTHER"}, "", {}).bytes());
  formation.network.run_for(1s);
  EXPECT_EQ(formation.proxy->refused(), 2);
  EXPECT_FALSE(formation.lead.remotes.contains("OTHER"));
}

}  // namespace
}  // namespace flockwire::proxy
