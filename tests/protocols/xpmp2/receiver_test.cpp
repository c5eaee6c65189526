#include "protocols/xpmp2/lan.hpp"
#include "support/captures.hpp"
#include "support/files.hpp"

#include <gmock/gmock.h>

namespace flockwire::xpmp2 {
namespace {

using testing::ElementsAre;

std::vector<AircraftId> local_ids(const std::vector<const RemoteAircraft*>& list) {
  std::vector<AircraftId> ids;
  ids.reserve(list.size());
  for (const RemoteAircraft* aircraft : list) ids.push_back(aircraft->local_id);
  return ids;
}

/// Plays a capture to a receiver, a stretch at a time.
struct Playback {
  explicit Playback(const std::string& name)
      : capture(test::read_capture(test::data_path("xpmp2/" + name + ".pcap"))) {}

  void until(double seconds, bool deliver = true) {
    now = capture.front().time + from_seconds(seconds);
    Discard nowhere;
    for (; next < capture.size() && capture[next].time <= now; ++next) {
      if (deliver) receiver.receive(capture[next].from, capture[next].bytes, capture[next].time, nowhere);
      receiver.advance(capture[next].time, nowhere);
    }
    receiver.advance(now, nowhere);
  }

  std::size_t drawn() {
    std::size_t count = 0;
    receiver.show(now, [&](const ShownAircraft& /*shown*/) { ++count; });
    return count;
  }

  std::vector<test::Captured> capture;
  Receiver receiver;
  std::size_t next = 0;
  Time now;
};

/// Feeds a receiver with full records, as from a stock sender.
struct Feeder {
  explicit Feeder(const ReceiverOptions& options = {.wait_for_velocity = false}) : receiver(options) {}

  void send(const Details& details, std::uint8_t from = 10) {
    now += 200ms;
    const Message message{.header = {MessageType::details, 3, {7}}, .details = {details}};
    receiver.receive(host(from), encoded(message), now, nowhere);
  }

  Receiver receiver;
  Discard nowhere;
  Time now;
};

TEST(Receiver, FollowsTheEventsOfTheStockSender) {
  Playback basic("basic");
  basic.until(5);
  EXPECT_EQ(basic.drawn(), 5U);
  basic.until(10);
  EXPECT_EQ(basic.drawn(), 6U);
  basic.until(15);
  EXPECT_EQ(basic.drawn(), 5U) << "one is hidden";
  EXPECT_EQ(basic.receiver.tcas({}).size(), 5U);
  basic.until(31);
  EXPECT_EQ(basic.drawn(), 6U);
  basic.until(32);
  EXPECT_EQ(basic.drawn(), 5U) << "one is removed";
  EXPECT_EQ(basic.receiver.counters().gaps, 0U);
}

TEST(Receiver, MapsClashingIdsApartAsTheStockReceiverDid) {
  Playback two("two_senders");
  two.until(15);
  EXPECT_THAT(local_ids(two.receiver.aircraft()), ElementsAre(1, 2, 0xbeef, 0xabcdef));
  EXPECT_EQ(two.receiver.find(2)->reported.description.label.view(), "B-ABCDEF");
  two.until(22);
  EXPECT_THAT(local_ids(two.receiver.aircraft()), ElementsAre(1, 0xbeef, 0xabcdef));
}

TEST(Receiver, MergesSettingsAndDropsThoseOfStaleSenders) {
  Playback two("two_senders");
  two.until(15);
  EXPECT_EQ(two.receiver.senders().size(), 2U);
  EXPECT_EQ(two.receiver.settings(),
            (Settings{.log_model_matching = true, .cut_labels_at_visibility = false, .holds_tcas = true}));
  two.until(80);
  EXPECT_TRUE(two.receiver.senders().empty());
  EXPECT_EQ(two.receiver.settings(), Settings{});
}

TEST(Receiver, AircraftReturnWithTheFirstUpdateAfterAStall) {
  Playback stall("sender_stall");
  std::vector<std::size_t> counts;
  for (int tenths = 20; tenths < 450; ++tenths) {
    stall.until(tenths / 10.0);
    if (counts.empty() || counts.back() != stall.drawn()) counts.push_back(stall.drawn());
  }
  EXPECT_THAT(counts, ElementsAre(2, 0, 2));
}

TEST(Receiver, APositionRecordRevivesAnAircraftInTheRightPlace) {
  Playback whole("basic");
  Playback holed("basic");
  whole.until(44.3);
  holed.until(40);
  holed.until(44, false);
  EXPECT_EQ(holed.drawn(), 0U);
  holed.until(44.3);
  ASSERT_EQ(holed.drawn(), 5U);
  for (const RemoteAircraft* aircraft : whole.receiver.aircraft()) {
    EXPECT_LT(
        metres_between(aircraft->reported.pose.place, holed.receiver.find(aircraft->local_id)->reported.pose.place), 1);
  }
}

TEST(Receiver, TakesAircraftBeforeSettings) {
  Playback late("basic");
  late.until(2, false);
  late.until(13);
  EXPECT_EQ(late.receiver.aircraft().size(), 6U);
  EXPECT_FALSE(late.receiver.senders().at(0)->settings);
}

TEST(Receiver, TurnsThePropeller) {
  Playback basic("basic");
  basic.until(2);
  std::vector<float> angles_deg;
  for (const auto later : {0ms, 5ms}) {
    basic.receiver.show(basic.now + later, [&](const ShownAircraft& shown) {
      if (shown.aircraft->local_id == 0xabcdef) angles_deg.push_back(shown.animation[Part::prop_angle_deg]);
    });
  }
  EXPECT_NEAR(std::fmod(angles_deg.at(1) - angles_deg.at(0) + 360, 360), 2400 * 6 * 0.005, 0.5);
}

TEST(Receiver, BeaconsUntilAircraftFlowAndAgainWhenTheyStop) {
  io::VirtualNetwork network;
  Receiver receiver;
  Listener listener;
  Sender sender;
  ASSERT_TRUE(sender.put(parked(1)));
  network.attach(host(20), receiver);
  network.attach(host(99), listener);
  network.run_for(5s);
  network.attach(host(10), sender);
  network.run_for(25s);
  EXPECT_THAT(listener.seconds_of(MessageType::beacon), ElementsAre(0, 0.25, 0.75, 1.75, 3.75, 5.75));
  network.detach(host(10));
  network.run_for(3s);
  EXPECT_EQ(listener.seconds_of(MessageType::beacon).size(), 7U);
}

TEST(Receiver, WithOurSenderLossAndJitterLeaveLittleError) {
  io::VirtualNetwork network(
      {.jitter = 40ms, .loss = 0.2, .duplication = 0.1, .reordering = 0.05, .reorder_delay = 300ms});
  Sender sender;
  for (AircraftId id = 1; id <= 30; ++id) ASSERT_TRUE(sender.put(parked(id)));
  std::map<AircraftId, std::map<int, geo::Geodetic>> sent_by_heading;
  sender.on_tick([&](Aircraft& aircraft, Time now) {
    aircraft.pose = circling(now, 90, aircraft.id);
    sent_by_heading[aircraft.id][Attitude::from(aircraft.pose.angles).heading] = aircraft.pose.place;
  });
  Receiver receiver;
  double worst_m = 0;
  receiver.on_update([&](const RemoteAircraft& remote) {
    const Pose& pose = remote.reported.pose;
    const geo::Geodetic& sent = sent_by_heading[remote.local_id].at(Attitude::from(pose.angles).heading);
    if (network.now() > Time{15s}) worst_m = std::max(worst_m, metres_between(pose.place, sent));
  });
  network.attach(host(10), sender);
  network.attach(host(20), receiver, 1234s);
  network.run_for(5s);
  EXPECT_EQ(receiver.aircraft().size(), 30U) << "it asks again for those whose full record was lost";
  network.run_for(55s);
  EXPECT_LT(worst_m, 0.3);
  EXPECT_NEAR(receiver.find(1)->loss, 0.2, 0.12);
}

TEST(Receiver, OurSenderIsOneOnAllItsNetworksAndNewAfterARestart) {
  Feeder feed;
  Message message{.header = {MessageType::details, 3, SenderId::from_random(1)}, .details = {{.id = 5}}};
  feed.receiver.receive(host(10), encoded(message), feed.now, feed.nowhere);
  feed.receiver.receive(host(110), encoded(message), feed.now, feed.nowhere);
  EXPECT_EQ(feed.receiver.senders().size(), 1U);
  EXPECT_EQ(feed.receiver.counters().duplicates, 1U);
  message.header.sender.session += 1;
  feed.receiver.receive(host(10), encoded(message), feed.now, feed.nowhere);
  EXPECT_EQ(feed.receiver.senders().size(), 2U);
}

TEST(Receiver, AJumpGivesNoVelocity) {
  Feeder feed;
  for (const double lat_deg : {50.0, 50.0, 50.0, 50.001, 50.001}) {
    feed.send({.id = 1, .lat_deg = lat_deg, .elapsed_steps = 2000});
    EXPECT_EQ(feed.receiver.find(1)->sample.state.velocity_mps, Vec3{0});
  }
}

TEST(Receiver, ANewAircraftWaitsForItsVelocityButNotForLong) {
  Feeder feed(ReceiverOptions{});
  feed.send({.id = 1});
  EXPECT_EQ(feed.receiver.find(1), nullptr);
  feed.receiver.advance(feed.now + 750ms, feed.nowhere);
  EXPECT_NE(feed.receiver.find(1), nullptr);
}

TEST(Receiver, RanksOneTcasListByPriorityAndDistance) {
  Feeder feed;
  const auto miles_north = [](double miles) { return miles / 60; };
  feed.send({.id = 11, .lat_deg = miles_north(5)});
  feed.send({.id = 12, .description = {.tcas_priority = 0}, .lat_deg = miles_north(14)}, 11);
  feed.send({.id = 13, .description = {.tcas_priority = 0}, .lat_deg = miles_north(16)});
  feed.send({.id = 14, .description = {.tcas_priority = -1}, .lat_deg = miles_north(20)}, 11);
  feed.send({.id = 15, .description = {.visible = false}});
  EXPECT_THAT(local_ids(feed.receiver.tcas({})), ElementsAre(14, 12, 11, 13));
  EXPECT_THAT(local_ids(feed.receiver.tcas({}, 2)), ElementsAre(14, 12));
}

TEST(Receiver, MatchesModelsFromExactToFallback) {
  Feeder feed;
  feed.receiver.set_model_finder(find_among({{"Other", "x/B738_RYR_special_livery_2024", "B738", "RYR"},
                                             {"Mine", "B738_RYR_special_livery_2024", "B738", "RYR"},
                                             {"Mine", "B738_TUI", "B738", "TUI"},
                                             {"Mine", "A320_BAW", "A320", "BAW"},
                                             {"Mine", "A320_DLH", "A320", "DLH"}}));
  const auto matched = [&](const Description& description) {
    feed.send({.id = 1, .description = description});
    return feed.receiver.find(1)->model;
  };
  EXPECT_EQ(matched({.model = {"B738_RYR_special_livery_2024", package_hash("Mine")}}), 1U);
  EXPECT_EQ(matched({.model = {"B738_TUI", package_hash("Absent")}}), 2U);
  EXPECT_EQ(matched({.type = "B738", .airline = "XXX", .model = {"absent"}}), 0U);
  EXPECT_EQ(matched({.type = "B738", .airline = "TUI", .model = {"absent"}}), 2U);
  EXPECT_EQ(matched({.type = "C172", .airline = "DLH"}), 4U);
  EXPECT_EQ(matched({.type = "C172"}), 3U);
}

TEST(Receiver, CountsWhatItRefusesAndStaysWithinItsLimits) {
  Feeder feed({.wait_for_velocity = false, .local_addresses = {host(10).address}, .max_senders = 1, .max_aircraft = 1});
  feed.send({.id = 0});
  feed.send({.id = 0x1000000});
  feed.send({.id = 1, .lat_deg = NAN});
  feed.send({.id = 1});
  feed.send({.id = 2});
  feed.send({.id = 3}, 11);
  feed.receiver.receive(host(10), Bytes{4}, feed.now, feed.nowhere);
  EXPECT_THAT(local_ids(feed.receiver.aircraft()), ElementsAre(1));
  EXPECT_TRUE(feed.receiver.find(1)->sender->local);
  EXPECT_EQ(feed.receiver.counters().invalid, 3U);
  EXPECT_EQ(feed.receiver.counters().over_limit, 2U);
  EXPECT_EQ(feed.receiver.counters().undecodable[static_cast<std::size_t>(DecodeError::too_short)], 1U);
}

}  // namespace
}  // namespace flockwire::xpmp2
