#include "protocols/flightgear/tools/overdub.hpp"
#include "protocols/registry.hpp"
#include "support/files.hpp"
#include "support/model_flightgear.hpp"
#include "tools/capture/recorder.hpp"
#include "tools/track.hpp"

#include <flockwire/io/virtual_network.hpp>

#include <gmock/gmock.h>

namespace flockwire::tools {
namespace {

using namespace std::chrono_literals;

struct Played {
  double when_s;
  flightgear::Motion motion;
};
using Flights = std::map<std::string, std::vector<Played>>;

class Replay : public testing::Test {
 protected:
  /// Ten seconds of the turn, with up to 30 ms of jitter.
  std::string record(const std::string& name, std::initializer_list<const char*> callsigns, double from_s = 0) {
    Random random(1);
    const auto recorder = capture::Recorder::open({folder.path(name)}, {});
    for (int tick = 0; tick < 100; ++tick) {
      const double t = from_s + tick / 10.0;
      const Time arrival{from_seconds(1.7e9 + t + (tick == 0 ? 0 : random.uniform(0, 0.03)))};
      for (const char* callsign : callsigns) {
        const flightgear::Packet packet({.callsign = callsign}, "",
                                        flightgear::to_motion({from_seconds(50 + t), test::turning_flight(t)}, 100ms));
        (*recorder)->record(arrival, {Address::loopback(), 5010}, {Address::loopback(), 5000}, packet.bytes());
      }
    }
    return folder.path(name);
  }

  static Flights play(ReplayOptions options) {
    options.source.known = protocols();
    auto plan = plan_replay(options);
    EXPECT_TRUE(plan) << plan.error().message;
    auto player = Player::open(*plan);
    player->begin(Time{1000s}, Time{900s});
    Flights flights;
    for (Time previous{}; player->next_time() != never;) {
      const Player::Outgoing datagram = player->take();
      EXPECT_LE(std::exchange(previous, datagram.when), datagram.when);
      const auto message = flightgear::MessageView::parse(datagram.bytes);
      flights[std::string(message->callsign())].push_back({to_seconds(datagram.when - Time{1000s}), message->motion()});
    }
    return flights;
  }

  test::TempDir folder;
};

TEST_F(Replay, AnExcerptAtDoubleSpeedHasDoubleVelocitiesAndEvenStamps) {
  const auto flight =
      play({.source = {{record("a", {"LEAD"})}}, .start = 1950ms, .end = 3950ms, .speed = 2}).at("LEAD");
  ASSERT_EQ(flight.size(), 20);
  EXPECT_EQ(flight[0].motion.ecef_m, test::turning_flight(2).position_m);
  EXPECT_NEAR(flight[0].motion.velocity_body_mps.x, 400, 1e-3);
  EXPECT_NEAR(flight[0].motion.rate_body_radps.z, -0.2, 1e-6);
  EXPECT_NEAR(flight[0].motion.time_s, 100.025, 0.001);
  for (std::size_t i = 1; i < flight.size(); ++i)
    EXPECT_NEAR(flight[i].motion.time_s - flight[i - 1].motion.time_s, 0.05, 1e-6);
}

TEST_F(Replay, KeepsTheJitterUnlessAskedToRemoveIt) {
  const std::string path = record("a", {"LEAD"});
  for (const bool remove : {false, true}) {
    double latest_s = 0;
    const Flights flights = play({.source = {{path}}, .remove_jitter = remove});
    for (const Played& played : flights.at("LEAD"))
      latest_s = std::max(latest_s, std::abs(played.when_s + 100 - played.motion.time_s));
    EXPECT_NEAR(latest_s, remove ? 0 : 0.03, 0.001);
  }
}

TEST_F(Replay, PicksRenamesCopiesShiftsAndOffsets) {
  const Flights flights = play({.source = {{record("a", {"LEAD", "OTHER"})}},
                                .picks = {"lead"},
                                .renames = {{"LEAD", "BOSS"}},
                                .copies = {{"TRAIL", "BOSS"}},
                                .diamond_m = 20,
                                .shifts = {{"TRAIL", 2s}},
                                .offsets_m = {{"BOSS4", {0, 0, 5}}}});
  using testing::Key;
  ASSERT_THAT(flights, testing::ElementsAre(Key("BOSS"), Key("BOSS2"), Key("BOSS3"), Key("BOSS4"), Key("TRAIL")));
  const auto slot = [&](const char* name) {
    return glm::conjugate(test::turning_flight(5).attitude) *
           (flights.at(name)[50].motion.ecef_m - flights.at("BOSS")[50].motion.ecef_m);
  };
  EXPECT_LT(glm::distance(slot("BOSS3"), Vec3{-20, 20, 0}), 1e-4);
  EXPECT_LT(glm::distance(slot("BOSS4"), Vec3{-40, 0, 5}), 1e-4);
  EXPECT_NEAR(flights.at("BOSS3")[50].motion.velocity_body_mps.x, 202, 1e-3);
  EXPECT_EQ(slot("TRAIL"), Vec3{0});
  EXPECT_NEAR(flights.at("TRAIL")[50].when_s - flights.at("BOSS")[50].when_s, 2, 1e-6);
}

TEST_F(Replay, FilesStartTogetherUnlessTheyAreInSequence) {
  const Source source{{record("a", {"LEAD"}), record("b", {"LEAD"}, 10)}};
  const Flights together = play({.source = source});
  EXPECT_EQ(together.at("LEAD2")[0].when_s, together.at("LEAD")[0].when_s);
  const Flights in_sequence = play({.source = source, .in_sequence = true});
  EXPECT_EQ(in_sequence.size(), 1);
  EXPECT_EQ(in_sequence.at("LEAD").size(), 200);
}

/// How far each aircraft of `track` strays from its slot beside the first.
struct SlotKeeper final : TrackWriter {
  void write(Time /*frame*/, const Tracked& entity, const motion::Shown& shown) override {
    if (entity.id == "PILOT") leader = shown.state;
    if (entity.id == "PILOT" || ++frames[entity.id] < 10) return;
    const Vec3 slot{0, 15.0 * (entity.id.back() - '1'), 0};
    const Vec3 apart = glm::conjugate(leader.attitude) * (shown.state.position_m - leader.position_m);
    worst_m = std::max(worst_m, glm::distance(apart, slot));
  }
  Kinematics leader;
  std::map<std::string, int> frames;
  double worst_m = 0;
};

/// The pilot of a later pass has no clock, only eyes: the flight is timed by where the leader is drawn.
void fly_pass(int pass, const std::string& earlier, const std::string& path) {
  const Endpoint overdub_at{Address::loopback(), 5001};
  const Time begun{from_seconds(1.7e9 + 1234.567 * pass)};
  const auto recorder = capture::Recorder::open({path}, {});
  const auto plan =
      plan_replay({.source = {pass == 0 ? std::vector<std::string>{} : std::vector{earlier}, protocols()}});
  const auto overdub = Overdub::open(*plan, {.wait_for_go = true,
                                             .countdown = 5s,
                                             .duration = pass == 0 ? std::optional<Duration>(30s) : std::nullopt,
                                             .record = (*recorder)->tap(),
                                             .tell = [](const std::string&) {}});
  test::ModelFlightGear pilot("PILOT", overdub_at, 30 + 17 * pass);
  pilot.clock_s = 5000.0 * pass - 1.7e9;
  std::optional<double> leader_time_s;
  pilot.flight = [&](double t) { return test::turning_flight(t + leader_time_s.value_or(-1.7e9), 15 * pass); };
  std::set<std::string> cue_chat;
  pilot.on_frame = [&](double t) {
    if (pilot.remotes.contains("CUE")) cue_chat = pilot.remotes["CUE"].chat;
    if (pilot.drawn("PILOT") == nullptr) return;
    const Vec3 seen = pilot.remotes["PILOT"].drawn_m;
    leader_time_s = std::atan2(seen.x, seen.y) / 0.1 - t;
  };
  io::VirtualNetwork network({.delay = 200us}, 1, begun);
  network.attach(overdub_at, **overdub);
  network.attach({Address::loopback(), 5010}, pilot);
  network.run_for(3s);
  pilot.chat = "Go ";
  ASSERT_TRUE(network.run_until([&] { return (*overdub)->finished(); }, 40s));
  EXPECT_TRUE((*overdub)->outcome());
  EXPECT_THAT(cue_chat, testing::IsSupersetOf({"Say go to start", "3", "2", "1", "Go!"}));
}

TEST_F(Replay, FourLayeredPassesKeepTheSpacingThatThePilotSaw) {
  for (int pass = 0; pass < 4; ++pass)
    fly_pass(pass, folder.path(std::to_string(pass - 1)), folder.path(std::to_string(pass)));
  auto scanner = Scanner::open({{folder.path("3")}, protocols()});
  SlotKeeper keeper;
  track(*scanner, {.rate_hz = 10, .lead = -300ms}, keeper);
  using testing::Pair;
  const auto whole_pass = testing::Gt(295);
  EXPECT_THAT(keeper.frames,
              testing::ElementsAre(Pair("PILOT2", whole_pass), Pair("PILOT3", whole_pass), Pair("PILOT4", whole_pass)));
  EXPECT_LT(keeper.worst_m, 0.5);
  RecordProperty("worst_m", std::to_string(keeper.worst_m));
}

TEST_F(Replay, OverdubKeepsEveryMessageOfADisorderedPass) {
  // Each file has the ticks from `first` to `end`. The clock is wrong by `error_s` from `wrong` to `right`.
  struct Part {
    int first, end, wrong = 0, right = 0;
    double error_s = 0;
  };
  const std::vector<std::vector<Part>> cases{{{0, 100, 40, 41, 86400}},
                                             {{0, 100, 40, 100, -3600}},
                                             {{30, 100}, {0, 70}},
                                             {{0, 50, 45, 100, -3}, {50, 100, 45, 100, -3}},
                                             {{0, 50}, {50, 100, 50, 100, -3}}};
  const Endpoint overdub_at{Address::loopback(), 5001};
  const Endpoint pilot_at{Address::loopback(), 5010};
  for (std::size_t number = 0; number < cases.size(); ++number) {
    SCOPED_TRACE(number);
    Source source{.known = protocols()};
    for (const Part& part : cases[number]) {
      source.paths.push_back(folder.path(std::to_string(number) + "-" + std::to_string(part.first)));
      const auto recorder = capture::Recorder::open({source.paths.back()}, {});
      for (int tick = part.first; tick < part.end; ++tick) {
        const double t = tick / 10.0;
        const flightgear::Packet packet({.callsign = "LEAD"}, "",
                                        flightgear::to_motion({from_seconds(50 + t), test::turning_flight(t)}, 100ms));
        const double error_s = tick >= part.wrong && tick < part.right ? part.error_s : 0;
        (*recorder)->record(Time{from_seconds(1.7e9 + t + error_s)}, pilot_at, overdub_at, packet.bytes());
      }
    }
    std::vector<Played> lead;
    const auto keep = [&lead](Time when, const Endpoint& /*from*/, const Endpoint& /*to*/, ByteView bytes) {
      const auto message = flightgear::MessageView::parse(bytes);
      if (message->callsign() == "LEAD") lead.push_back({to_seconds(when.time_since_epoch()), message->motion()});
    };
    const auto overdub = Overdub::open(*plan_replay({.source = source, .in_sequence = true}),
                                       {.countdown = 1s, .record = keep, .tell = [](const std::string&) {}});
    test::ModelFlightGear pilot("PILOT", overdub_at, 30);
    pilot.flight = [](double t) { return test::turning_flight(t, 15); };
    io::VirtualNetwork network({.delay = 200us}, 1, Time{1000s});
    network.attach(overdub_at, **overdub);
    network.attach(pilot_at, pilot);
    ASSERT_TRUE(network.run_until([&] { return (*overdub)->finished(); }, 15s));
    ASSERT_EQ(lead.size(), 100);
    for (std::size_t tick = 0; tick < lead.size(); ++tick) {
      const double t = static_cast<double>(tick) / 10;
      EXPECT_EQ(lead[tick].motion.ecef_m, test::turning_flight(t).position_m);
      EXPECT_NEAR(lead[tick].when_s - lead[0].when_s, t, 0.01);
    }
  }
}

}  // namespace
}  // namespace flockwire::tools
