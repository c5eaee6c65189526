#include "protocols/flightgear/gateway/airfield.hpp"
#include "protocols/flightgear/gateway/present/formation.hpp"
#include "protocols/flightgear/gateway/present/link_prober.hpp"
#include "protocols/flightgear/restamp.hpp"

namespace flockwire::server::fg {
namespace {

using presenter::Present;
using Mode = Model::Mode;
using Pace = Model::Pace;

class NoInstall : public testing::TestWithParam<Computer> {};

TEST_P(NoInstall, TrueClocksAreEnoughAndWrongOnesDoLittleHarm) {
  Formation formation(GetParam());
  formation.wing.slips = 0.01;
  const std::array true_clocks{&formation.add_leader(10ms, 0s), &formation.add_leader(120ms, 0s)};
  formation.add_leader(50ms, -250ms);
  EXPECT_LT(formation.watch(20s, 3s), 15);
  for (const auto* leader : true_clocks) EXPECT_LT(leader->gap_rms_m, 1.5);
}

INSTANTIATE_TEST_SUITE_P(Computers, NoInstall,
                         testing::Values(Computer{}, Computer{.frame_rate_hz = 23, .pace = Pace::loose},
                                         Computer{.mode = Mode::real_time}, Computer{.is_2024 = true},
                                         Computer{.is_2024 = true, .frame_rate_hz = 30},
                                         Computer{.is_2024 = true, .frame_rate_hz = 43, .pace = Pace::loose},
                                         Computer{.is_2024 = true, .mode = Mode::real_time, .frame_rate_hz = 30},
                                         Computer{.is_2024 = true, .mode = Mode::simple_time}));

TEST(Compensation, IsWithinTwoMetresAtEitherRateThatTheStampsCannotTellApart) {
  for (const double frame_rate_hz : {30, 60}) {
    Formation formation({.is_2024 = true, .frame_rate_hz = frame_rate_hz});
    formation.add_leader(30ms, 0s);
    EXPECT_LT(formation.watch(20s, 3s), 2) << frame_rate_hz;
  }
}

TEST(Compensation, CheckedLinksNeedNoTrueClock) {
  Formation formation({.is_2024 = true}, 90ms);
  formation.wing.slips = 0.01;
  formation.wing.clock_s += 0.25;
  auto& leader = formation.add_leader(110ms, -250ms);
  EXPECT_GT(formation.watch(6s, 1s), 20);
  formation.check_link(formation.wing, Formation::wing_at.address, 181ms);
  formation.check_link(leader.simulator, leader.at.address, 221ms);
  EXPECT_LT(formation.watch(12s, 3s), 1.5);
}

TEST(Compensation, ShedsTheFarthestFirstAndTakesThemBackWithoutStrandingThem) {
  Formation formation({.is_2024 = true});
  formation.wing.slips = 0.01;
  auto& near = formation.add_leader(30ms, 0s);
  auto& far = formation.add_leader(30ms, 0s);
  far.simulator.flight = [](double t) { return test::turning_flight(t, 300); };
  // Its own stamps would lie years ahead of those that it is given here.
  far.simulator.mode = Mode::simple_time;
  far.simulator.clock_s = to_seconds(Formation::utc_offset);
  EXPECT_LT(formation.watch(24s, 1s), 2);

  formation.host.note_load(0.9);
  formation.watch(10s, 1s);
  EXPECT_LT(near.gap_rms_m, 1.5);
  EXPECT_NEAR(far.gap_rms_m, 35, 20);

  for (int review = 0; review < 8; ++review) formation.host.note_load(0.2);
  EXPECT_LT(formation.watch(12s, 1s), 2);
}

TEST(Compensation, HealsAfterDropoutsAndAClockThatIsSetBack) {
  Formation formation({.is_2024 = true});
  auto& leader = formation.add_leader(30ms, 0s);
  formation.network.run_for(3s);
  for (Model* simulator : {&leader.simulator, &formation.wing}) {
    simulator->silent = true;
    formation.network.run_for(12s);
    simulator->silent = false;
    EXPECT_LT(formation.watch(10s, 1s), 2);
  }
  formation.wing.clock_s -= 24 * 3600;
  EXPECT_LT(formation.watch(24s, 1s), 2);
}

/// Keeps back all that comes for the server, and then delivers it at once, as after a stall of a link or of the server.
class Dam final : public Node {
 public:
  Dam(Node& server, Time opens_at) : server_(server), opens_at_(opens_at) {}

  void receive(const Endpoint& from, ByteView datagram, Time now, DatagramSink& out) override {
    held_.emplace_back(from, Bytes(datagram.begin(), datagram.end()));
    advance(now, out);
  }
  void advance(Time now, DatagramSink& out) override {
    if (now < opens_at_) return;
    for (const auto& [from, datagram] : std::exchange(held_, {})) server_.receive(from, datagram, now, out);
    server_.advance(now, out);
  }
  Time next_deadline() const override { return std::max(opens_at_, server_.next_deadline()); }

 private:
  Node& server_;
  Time opens_at_;
  std::vector<std::pair<Endpoint, Bytes>> held_;
};

TEST(Compensation, HealsSoonAfterABacklogComesAtOnce) {
  for (const Duration stall : {700ms, 2000ms, 4000ms}) {
    Formation formation({.is_2024 = true, .frame_rate_hz = 43, .pace = Pace::loose});
    formation.add_leader(30ms, 0s);
    formation.add_leader(30ms, 0s);
    formation.network.run_for(4s);
    Dam dam(formation.host, formation.network.now() + stall);
    formation.network.detach(Formation::server_at);
    formation.network.attach(Formation::server_at, dam);
    EXPECT_LT(formation.watch(stall + 4s, 2s), 6) << to_seconds(stall);
    EXPECT_LT(formation.watch(8s, 1s), 2) << to_seconds(stall);
  }
}

TEST(Compensation, APilotWithAProxyIsNotCompensatedTwice) {
  Formation formation;
  formation.network.detach(Formation::wing_at);
  Model wing("PROXIED", Formation::proxy_at, 60);
  wing.on_frame = formation.wing.on_frame;
  formation.wing = std::move(wing);
  formation.connect(Formation::proxy_at, 60ms);
  formation.network.attach(Formation::wing_at, formation.wing);
  formation.start_proxy();
  formation.add_leader(100ms, 0s);
  EXPECT_LT(formation.watch(10s, 2s), 1);
  EXPECT_EQ(formation.wing.drawn("*SERVER"), nullptr);
}

class Compensating : public Airfield {
 protected:
  void start(Settings settings) {
    if (settings.present == Present::nobody) settings.present = Present::nearby;
    server.configure(std::move(settings));
  }

  /// Of those that `to` has been sent about that aircraft.
  std::size_t count_if(std::string_view callsign, const Endpoint& to, bool (*is)(const flightgear::MessageView&)) {
    return static_cast<std::size_t>(std::ranges::count_if(sent[to], [&](const Bytes& datagram) {
      const auto message = flightgear::MessageView::parse(datagram);
      return message->full_callsign() == callsign && is(*message);
    }));
  }
  std::size_t predicted(std::string_view callsign, const Endpoint& to) {
    return count_if(callsign, to, [](const flightgear::MessageView& message) { return message.motion().lag_s != 0.1; });
  }
  std::size_t originals(std::string_view callsign, const Endpoint& to) {
    return count_if(callsign, to, [](const flightgear::MessageView& message) { return !is_restamped(message); });
  }
};

TEST_F(Compensating, PredictsWhoIsNearbyAndGivesTheOthersOnlyTheViewersClock) {
  start({});
  const Flyer far{"FAR", host(3), 20, 100, false, -5000};
  fly({alpha, bravo, far}, 2s);
  fly({alpha, bravo, far});
  EXPECT_NEAR(static_cast<double>(predicted("BRAVO", alpha.at)), 11, 1);
  EXPECT_EQ(predicted("BRAVO", alpha.at), copies("BRAVO", alpha.at));
  EXPECT_EQ(copies("FAR", alpha.at), 10);

  sent.clear();
  deliver(far.at, far.message(now).bytes());
  flightgear::Message got = last_to(alpha.at);
  EXPECT_NEAR(got.motion.time_s, to_seconds(now.time_since_epoch()), 0.05);
  const flightgear::Message original = *flightgear::decode(far.message(now).bytes());
  got.motion.time_s = original.motion.time_s;
  got.header.reply_port = 0;
  EXPECT_EQ(got, original);
}

TEST_F(Compensating, LeavesTheOriginalsToAllButSimulators) {
  start({.relays = {"192.0.2.8:5000"}, .crossfeeds = {"192.0.2.9:5000"}});
  const Flyer observer{"obs1", host(3)};
  const Flyer radar{.callsign = "TOWER", .at = host(4), .model = "OpenRadar"};
  const Flyer old_proxy{"OLD", host(5)};
  const std::vector<Flyer> all{
      alpha, observer, radar, old_proxy, {"FEED1", host(6)}, {"FEED2", host(6)}, {"REMOTE", host(8), 0, 100, true}};
  fly(all, 300ms);
  deliver(old_proxy.at, flightgear::make_ping("OLD", {}).bytes());
  fly(all, 2s);
  fly(all);
  for (const Endpoint& to : {observer.at, radar.at, old_proxy.at, host(6), host(8), host(9)}) {
    EXPECT_GE(originals("ALPHA", to), 10) << to_string(to);
    EXPECT_EQ(originals("ALPHA", to), copies("ALPHA", to)) << to_string(to);
  }
  EXPECT_GT(predicted("REMOTE", alpha.at), 9);
  EXPECT_EQ(copies("obs1", alpha.at), 0);
}

TEST_F(Compensating, StopsSendingToAnAddressThatHasFallenSilent) {
  start({});
  fly({alpha, bravo}, 2s);
  fly({bravo}, 1200ms);
  fly({bravo}, 3s);
  EXPECT_THAT(sent[alpha.at], IsEmpty());
}

TEST_F(Compensating, ForgetsEveryoneWhoLeaves) {
  start({});
  fly({alpha, bravo}, 2s);
  wait(12s);
  for (const Metric& metric : report().metrics) {
    if (metric.name != "flightgear_present_pilots" && metric.name != "flightgear_present_aircraft") continue;
    EXPECT_EQ(metric.value, 0) << metric.name;
  }
  EXPECT_EQ(server.next_deadline(), never);
}

TEST_F(Compensating, PingsOnlyAddressesThatHaveLongBeenFlyingAndBelievesOnlyItsOwnNonce) {
  start({});
  std::map<Address, int> echoes;
  std::uint64_t alphas_nonce = 0;
  LinkProber prober(server, [&](const Address& to, std::uint64_t nonce) {
    ++echoes[to];
    if (to == alpha.at.address) alphas_nonce = nonce;
  });
  const auto fly_probed = [&](int seconds) {
    for (int second = 0; second < seconds; ++second) {
      fly({alpha, bravo});
      prober.probe(now);
      prober.take_reply(alpha.at.address, alphas_nonce + 1, now + 1ms);
      prober.take_reply(alpha.at.address, alphas_nonce, now + 80ms);
    }
  };
  fly_probed(19);
  EXPECT_THAT(echoes, IsEmpty());
  fly_probed(20);
  EXPECT_EQ(echoes[alpha.at.address], 9);
  EXPECT_EQ(echoes[bravo.at.address], 5);
  EXPECT_EQ(server.roster().find("ALPHA")->delay.delay, 40ms);
  EXPECT_EQ(server.roster().find("BRAVO")->delay.basis, motion::DelayEstimate::Basis::clock);
}

TEST(PresentAllowance, FallsToNothingUnderLoadAndSharesOutTheLimitOnMemory) {
  PresentAllowance allowance;
  allowance.review({.busy_share = 0.7, .in_all = 100, .most_for_one = 48});
  EXPECT_EQ(allowance.for_one(), 48);
  allowance.review({.in_all = PresentAllowance::max_in_all, .most_for_one = 48});
  EXPECT_EQ(allowance.for_one(), 32);
  for (int review = 0; review < 8; ++review) allowance.review({.behind_share = 0.5, .most_for_one = 48});
  EXPECT_EQ(allowance.for_one(), 0);
  for (int review = 0; review < 8; ++review) allowance.review({});
  EXPECT_EQ(allowance.for_one(), 1);
}

TEST(SteadyFrames, AreTakenForHalfwayBetween30And60UntilLateFramesTell) {
  presenter::SteadyFrames frames;
  const auto steps_after = [&](int first_gap_steps) {
    for (int i = 0; i < 8; ++i) frames.observe(from_seconds((i == 0 ? first_gap_steps : 12) / 120.0), 100ms);
    return to_seconds(frames.expected_frame()) * 120;
  };
  EXPECT_NEAR(steps_after(12), 3, 0.01);
  EXPECT_NEAR(steps_after(13), 2.67, 0.01);
  EXPECT_NEAR(steps_after(11), 2.4, 0.01);
  EXPECT_NEAR(steps_after(14), 4, 0.01);
}

// Gaps between stamps are in steps of the clock. The first hitches are from FlightGear 2024.1.5 at 30 frames a second.
TEST(SteadyFrames, AreShownByTwoLateFrames) {
  const auto steps_after = [](std::initializer_list<std::vector<int>> hitches) {
    presenter::SteadyFrames frames;
    for (std::vector<int> gaps : hitches) {
      gaps.resize(gaps.size() + 8, 12);
      for (const int steps : gaps) frames.observe(from_seconds(steps / 120.0), 100ms);
    }
    return std::lround(to_seconds(frames.frame()) * 120);
  };
  EXPECT_EQ(steps_after({{},
                         {9, 12, 15, 9, 12, 13, 12, 14},
                         {9, 12, 14, 12, 12, 14, 9, 14, 12, 9, 15},
                         {9, 13, 12, 14, 13, 9},
                         {13},
                         {13}}),
            4);
  EXPECT_EQ(steps_after({{}, {13}, {13}}), 4);
  EXPECT_EQ(steps_after({{}, {13}, {11}, {16, 9}, {23}, {13}}), 2);
}

}  // namespace
}  // namespace flockwire::server::fg
