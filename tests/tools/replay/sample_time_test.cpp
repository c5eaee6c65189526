// Three pilots fly in one place over unequal links to a server that records. The tools must put them in one place.
#include "protocols/flightgear/gateway/server.hpp"
#include "protocols/registry.hpp"
#include "support/files.hpp"
#include "support/model_flightgear.hpp"
#include "tools/capture/recorder.hpp"
#include "tools/proxy/proxy.hpp"
#include "tools/replay/player.hpp"
#include "tools/track.hpp"

#include <flockwire/io/virtual_network.hpp>

#include <gmock/gmock.h>

namespace flockwire::tools {
namespace {

using namespace std::chrono_literals;

class SampleTime : public testing::Test, public Node, public TrackWriter {
 protected:
  static constexpr Time begun{240h};
  static constexpr Endpoint server_at{Address::v4({192, 0, 2, 1}), 5000};

  /// NEAR and FAR have true clocks. PROXY's is a quarter of a second slow, which its proxy makes up for.
  void record(bool with_delay_records) {
    recorder = *capture::Recorder::open({folder.path("flight.pcap")}, {});
    if (with_delay_records) {
      flightgear_server.on_delay_record = [this](const flightgear::DelayRecord& made, Time now) {
        recorder->record(now, flightgear::delay_record_endpoint, flightgear::delay_record_endpoint,
                         encode_delay_record(made));
      };
    }
    io::VirtualNetwork network({.delay = 100us}, 1, begun);
    const auto at = [](std::uint8_t host, std::uint16_t port = 5010) {
      return Endpoint{Address::v4({198, 51, 100, host}), port};
    };
    std::array pilots{test::ModelFlightGear("NEAR", server_at, 60), test::ModelFlightGear("FAR", server_at, 60),
                      test::ModelFlightGear("PROXY", at(2, 5001), 60)};
    proxy::Proxy proxy(server_at, {});
    for (std::uint8_t i = 0; i < 3; ++i) {
      pilots[i].clock_s = -to_seconds(begun.time_since_epoch()) - (i == 2 ? 0.25 : 0);
      pilots[i].pace = test::ModelFlightGear::Pace::throttled;
      pilots[i].flight = [](double t) { return truth(Time{from_seconds(t)}); };
      network.attach(at(i), pilots[i]);
    }
    for (const auto& [client, delay] : {std::pair(at(0), 10ms), {at(1), 110ms}, {at(2, 5001), 70ms}}) {
      network.set_profile(client, server_at, {.delay = delay, .jitter = 3ms});
      network.set_profile(server_at, client, {.delay = delay, .jitter = 3ms});
    }
    network.attach(at(2, 5001), proxy);
    network.attach(server_at, *this);
    network.run_for(20s);
    ASSERT_TRUE(recorder->finish());
  }

  static Kinematics truth(Time time) { return test::turning_flight(to_seconds(time - begun)); }
  Source source(bool sample_time) const {
    return {.paths = {folder.path("flight.pcap")}, .known = protocols(), .options = {.sample_time = sample_time}};
  }

  /// Fills `worst_m`, and gives the warnings.
  std::vector<std::string> track_all(bool sample_time) {
    worst_m.clear();
    auto scanner = Scanner::open(source(sample_time));
    track(*scanner, {}, *this);
    return scanner->warnings();
  }

  void receive(const Endpoint& from, ByteView datagram, Time now, DatagramSink& out) override {
    recorder->record(now, from, server_at, datagram);
    flightgear_server.receive(from, datagram, now, out);
  }
  void advance(Time now, DatagramSink& out) override { flightgear_server.advance(now, out); }
  Time next_deadline() const override { return flightgear_server.next_deadline(); }
  void write(Time frame, const Tracked& entity, const motion::Shown& shown) override {
    if (frame > begun + 5s) note(entity.id, shown.state, frame);
  }
  void note(const std::string& callsign, const Kinematics& state, Time time) {
    worst_m[callsign] = std::max(worst_m[callsign], glm::distance(state.position_m, truth(time).position_m));
  }

  test::TempDir folder;
  world::World world;
  server::Bans bans;
  server::Access access;
  server::Refusals refusals;
  server::Log log;
  server::fg::Server flightgear_server{{world, bans, access, refusals, log}, {}};
  std::unique_ptr<capture::Recorder> recorder;
  std::map<std::string, double> worst_m;
};

auto all_three_within_half_a_metre() {
  return testing::AllOf(testing::SizeIs(3), testing::Each(testing::Pair(testing::_, testing::Lt(0.5))));
}

TEST_F(SampleTime, TheServerDatesStatesWhenTheyWereSampled) {
  record(true);
  for (const auto& [id, entity] : world.entities())
    note(entity.identity.name, entity.latest.sample.state, entity.latest.sampled_at);
  EXPECT_THAT(worst_m, all_three_within_half_a_metre());
}

TEST_F(SampleTime, TrackPutsEveryoneOnTheTrueClockOnlyIfAsked) {
  record(true);
  EXPECT_THAT(track_all(true), testing::IsEmpty());
  EXPECT_THAT(worst_m, all_three_within_half_a_metre());
  track_all(false);
  EXPECT_NEAR(worst_m["FAR"] - worst_m["NEAR"], 20, 0.5);
}

TEST_F(SampleTime, ACaptureWithoutDelayRecordsGoesByTheClocksAndNamesWhomItGuessed) {
  record(false);
  EXPECT_THAT(track_all(true), testing::ElementsAre(testing::HasSubstr("'PROXY' is not known")));
  EXPECT_LT(std::max(worst_m["NEAR"], worst_m["FAR"]), 0.5);
}

TEST_F(SampleTime, AReplayStampsAndSendsEachStateAtItsSampleTimeWithoutTheClaims) {
  record(true);
  const auto plan = plan_replay({.source = source(true)});
  auto player = Player::open(*plan);
  player->begin(plan->inputs.front().origin, Time{});
  while (player->next_time() != never) {
    const Player::Outgoing sent = player->take();
    const auto message = flightgear::MessageView::parse(sent.bytes);
    ASSERT_NEAR(message->motion().time_s, to_seconds(sent.when.time_since_epoch()), 1e-6);
    ASSERT_EQ(message->motion().angular_acceleration_radps2, Vec3{0});
    note(std::string(message->callsign()), flightgear::to_sample(message->motion()).state, sent.when);
  }
  EXPECT_THAT(worst_m, all_three_within_half_a_metre());
}

}  // namespace
}  // namespace flockwire::tools
