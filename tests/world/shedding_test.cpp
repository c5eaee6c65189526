// Rations and load control, on a sky of senders in virtual time.

#include "base/core/random.hpp"
#include "world/interest.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <numeric>

namespace flockwire::world {
namespace {

using namespace std::chrono_literals;

/// Everyone sends 500 bytes ten times a second, evenly spread, and sees for 100 km.
class Sky : public testing::Test {
 protected:
  static constexpr std::size_t message_bytes = 500;
  static constexpr double flow_bytes_per_s = 10 * message_bytes;
  /// What the nearest 8 at the full rate and the nearest 200 at the slow one cost.
  static constexpr double least_ration = 8 * flow_bytes_per_s + 192 * message_bytes / 2.5;

  Slot add_crowd(std::size_t count, double east_m, double radius_m) {
    const auto first = static_cast<Slot>(places.size());
    for (std::size_t i = 0; i < count; ++i)
      places.emplace_back(east_m + random.uniform(-radius_m, radius_m), random.uniform(-radius_m, radius_m), 0);
    return first;
  }

  /// Notes what `watched` gets during the call.
  void fly(Duration span) {
    heard.clear();
    sent_bytes = 0;
    for (const Time end = now + span; now < end; now += 100ms) {
      interest.share_out(budget);
      for (Slot sender = 0; sender < places.size(); ++sender) {
        const Time at = now + Duration{100ms} * sender / places.size();
        interest.place_sender(sender, places[sender]);
        interest.place_receiver(sender, {places[sender], 100e3});
        interest.for_each_receiver(sender, {message_bytes, true, pressure}, at, [&](Slot receiver) {
          sent_bytes += message_bytes;
          if (receiver == watched) heard[sender].push_back(at);
        });
        if (interest.is_survey_due(sender, at)) interest.survey(sender, {}, at);
      }
    }
  }

  std::vector<Slot> nearest_first() const {
    std::vector<Slot> order(places.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](Slot slot) { return glm::distance(places[slot], places[watched]); });
    std::erase(order, watched);
    return order;
  }

  Duration longest_gap(Slot sender, Duration span) {
    Duration longest{};
    Time last = now - span;
    for (const Time at : heard[sender]) longest = std::max(longest, at - std::exchange(last, at));
    return std::max(longest, now - last);
  }

  std::size_t heard_bytes() const {
    std::size_t count = 0;
    for (const auto& entry : heard) count += entry.second.size();
    return count * message_bytes;
  }

  Random random{1};
  Interest interest{100e3};
  Interest::Budget budget;
  Pressure pressure = Pressure::none;
  std::vector<Vec3> places;
  Time now{100s};
  Slot watched = 0;
  std::map<Slot, std::vector<Time>> heard;
  std::size_t sent_bytes = 0;
};

TEST_F(Sky, ShedsNothingWhileTheBudgetPaysForEverything) {
  add_crowd(50, 0, 5000);
  budget = {50 * flow_bytes_per_s, 50 * 50 * flow_bytes_per_s};
  fly(2s);
  fly(3s);
  EXPECT_EQ(sent_bytes, 50 * 49 * 30 * message_bytes);
  EXPECT_EQ(interest.shed(), 0U);
}

TEST_F(Sky, KeepsTheNearestAtTheFullRateAndLeavesOutTheFarthest) {
  add_crowd(320, 0, 5000);
  budget.each = 1.1 * least_ration;
  fly(2s);
  fly(6s);
  const std::vector<Slot> order = nearest_first();
  const std::size_t seen = heard.size();
  ASSERT_GE(seen, 200U);
  ASSERT_LT(seen, order.size());
  for (std::size_t rank = 0; rank < 8; ++rank) EXPECT_EQ(heard[order[rank]].size(), 60U) << rank;
  for (std::size_t rank = 0; rank < seen; ++rank) EXPECT_LE(longest_gap(order[rank], 6s), 3s) << rank;
  EXPECT_GT(interest.census().left_out, 320U * 50);
}

TEST_F(Sky, KeepsToABudgetEvenIfAllStandOnOneSpot) {
  add_crowd(150, 0, 0);
  budget.each = 30 * flow_bytes_per_s;
  fly(2s);
  fly(5s);
  EXPECT_EQ(heard.size(), 149U);
  EXPECT_LE(heard_bytes(), 5 * budget.each);
  EXPECT_GE(heard_bytes(), 0.85 * 5 * budget.each);
}

TEST_F(Sky, CutsTheLargestCrowdBeforeASmallerGroupLosesAnything) {
  add_crowd(150, 0, 5000);
  watched = add_crowd(30, 1e6, 5000);
  budget.total = (150 * 20 + 30 * 29) * flow_bytes_per_s;
  fly(3s);
  fly(5s);
  EXPECT_EQ(heard_bytes(), 29 * 50 * message_bytes);
  EXPECT_LE(sent_bytes, 5 * budget.total);
  EXPECT_GE(sent_bytes, 0.85 * 5 * budget.total);
}

TEST_F(Sky, LetsAllRatesFallEvenlyBelowTheLeastRation) {
  add_crowd(40, 0, 5000);
  budget.each = (8 * flow_bytes_per_s + 31 * message_bytes / 2.5) / 2;
  fly(2s);
  fly(20s);
  const std::vector<Slot> order = nearest_first();
  for (std::size_t rank = 0; rank < order.size(); ++rank) {
    EXPECT_NEAR(static_cast<double>(heard[order[rank]].size()), rank < 8 ? 100 : 4, 1.5) << rank;
    EXPECT_LE(longest_gap(order[rank], 20s), rank < 8 ? 300ms : 8s) << rank;
  }
  EXPECT_NEAR(interest.ration(watched)->share, 0.5, 0.01);
  EXPECT_LE(interest.census().least_share, interest.ration(watched)->share);
}

TEST_F(Sky, FollowsAnAircraftThatComesNear) {
  add_crowd(100, 0, 5000);
  budget.each = 15 * flow_bytes_per_s;
  fly(2s);
  const Slot farthest = nearest_first().back();
  places[farthest] = places[watched] + 20.0;
  fly(1200ms);
  fly(2s);
  EXPECT_EQ(heard[farthest].size(), 20U);
}

TEST_F(Sky, MakesNoAircraftFlickerWhenTheBudgetAndThePlacesWaver) {
  add_crowd(330, 0, 5000);
  const std::vector<Vec3> homes = places;
  std::map<Slot, int> changes;
  std::vector<bool> was_seen(places.size());
  for (int period = -2; period < 6; ++period) {
    budget.each = least_ration * (period % 2 == 0 ? 1.4 : 1.33);
    for (Slot slot = 0; slot < places.size(); ++slot) places[slot] = homes[slot] + random.uniform(-40, 40);
    fly(3s);
    for (Slot slot = 0; slot < places.size(); ++slot) {
      const bool is_seen = heard.contains(slot);
      if (period > 0 && was_seen[slot] != is_seen) ++changes[slot];
      was_seen[slot] = is_seen;
    }
  }
  ASSERT_LT(heard.size(), 329U);
  for (const auto& [slot, count] : changes) EXPECT_LE(count, 1) << slot;
}

TEST_F(Sky, GivesEverythingAgainWhenThereIsRoom) {
  add_crowd(60, 0, 5000);
  budget.total = 60 * 15 * flow_bytes_per_s;
  fly(3s);
  ASSERT_EQ(interest.census().rationed, 60U);
  budget = {};
  fly(1200ms);
  fly(1s);
  EXPECT_EQ(sent_bytes, 60 * 59 * 10 * message_bytes);
}

TEST_F(Sky, ForgetsThoseWhoLeaveWhileOnARation) {
  add_crowd(60, 0, 5000);
  budget.each = 15 * flow_bytes_per_s;
  fly(2s);
  for (Slot slot = 30; slot < 60; ++slot) {
    interest.remove_sender(slot);
    interest.remove_receiver(slot);
  }
  for (Slot sender = 0; sender < 30; ++sender) {
    std::size_t reached = 0;
    interest.for_each_receiver(sender, {message_bytes, false}, now,
                               [&](Slot receiver) { reached += receiver < 30 ? 1 : 100; });
    EXPECT_EQ(reached, 29U);
  }
}

TEST_F(Sky, SparesTheNearestAndThoseElsewhereWhileTheServerIsLate) {
  add_crowd(60, 0, 5000);
  const Slot pair = add_crowd(2, 1e6, 10);
  fly(2s);
  pressure = Pressure::nearest_only;
  fly(6s);
  const std::vector<Slot> order = nearest_first();
  EXPECT_EQ(heard[order[7]].size(), 60U);
  EXPECT_LE(heard[order[20]].size(), 3U);
  EXPECT_LE(longest_gap(order[58], 6s), 3s);

  pressure = Pressure::skip_crowds;
  watched = pair;
  fly(1s);
  EXPECT_EQ(sent_bytes, 2 * 10 * message_bytes);
  EXPECT_EQ(heard[pair + 1].size(), 10U);
}

/// A machine that can send `limit` bytes a second, and runs late when it is asked for more.
class Machine : public testing::Test {
 protected:
  void run(Duration span) {
    for (const Time end = now + span; now < end; now += LoadControl::review_interval) {
      const double asked = std::min(control.capacity(), demanded);
      for (int i = 0; i < 10; ++i) control.note(asked > limit ? 13ms : (asked > 0.8 * limit ? 6ms : 0ms), true, now);
      control.review({.received = received, .sent = std::min(asked, limit), .demanded = demanded, .allowed = asked},
                     may_cut);
    }
  }

  LoadControl control;
  Time now{1s};
  double limit = 1000;
  double demanded = 50'000;
  double received = 10;
  bool may_cut = true;
};

TEST_F(Machine, HasItsCapacityFoundAtOnceAndFollowed) {
  run(500ms);
  EXPECT_NEAR(control.capacity(), 950, 1);
  for (int i = 0; i < 100; ++i) {
    run(250ms);
    EXPECT_NEAR(control.capacity(), 1000, 60);
  }
  limit = 3000;
  run(15s);
  EXPECT_NEAR(control.capacity(), 3000, 200);
  demanded = 2000;
  run(1s);
  EXPECT_EQ(control.capacity(), HUGE_VAL);
}

TEST_F(Machine, KeepsMostOfItsCapacityThroughAStallButFollowsALastingLoss) {
  run(500ms);
  limit = 1;
  run(500ms);
  EXPECT_GT(control.capacity(), 500);
  limit = 100;
  run(2s);
  EXPECT_NEAR(control.capacity(), 100, 20);
}

TEST_F(Machine, IsNotCutForOneHiccupNorAMildExcessNorWhileThereIsCheaperWorkToGiveUp) {
  run(250ms);
  demanded = 500;
  run(1s);
  EXPECT_EQ(control.capacity(), HUGE_VAL);
  demanded = 1200;
  run(2s);
  EXPECT_EQ(control.capacity(), HUGE_VAL);
  demanded = 5000;
  may_cut = false;
  run(2s);
  EXPECT_EQ(control.capacity(), HUGE_VAL);
}

TEST_F(Machine, ShedsNothingIfItIsQuietOrItsWorkIsReceiving) {
  EXPECT_EQ(control.note(5s, false, now), Pressure::none);
  EXPECT_EQ(control.note(50ms, false, now + 99ms), Pressure::none);
  EXPECT_EQ(control.note(50ms, false, now + 100ms), Pressure::skip_crowds);
  control.review({.received = 100, .sent = 100, .demanded = 100}, true);
  EXPECT_EQ(control.note(50ms, true, now + 200ms), Pressure::none);
}

}  // namespace
}  // namespace flockwire::world
