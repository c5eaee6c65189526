#include "world/interest.hpp"

#include "base/core/random.hpp"

#include <gtest/gtest.h>

#include <map>
#include <set>

namespace flockwire::world {
namespace {

using Slots = std::multiset<Slot>;

Slots audience_of(Interest& interest, Slot sender, bool expendable, Time now) {
  Slots found;
  interest.for_each_receiver(sender, {.expendable = expendable}, now, [&](Slot receiver) { found.insert(receiver); });
  return found;
}

TEST(Interest, FindsWhatASearchOfEverythingFindsInBothDirections) {
  Random random(1);
  Interest interest(100);
  std::map<Slot, View> views;
  for (int step = 0; step < 3000; ++step) {
    const auto slot = static_cast<Slot>(random.below(300));
    if (random.chance(0.2)) {
      interest.remove_sender(slot);
      interest.remove_receiver(slot);
      views.erase(slot);
      continue;
    }
    const Vec3 place{random.uniform(-500, 500), random.uniform(-500, 500), random.uniform(-50, 50)};
    const View view{place * (step % 100 == 1 ? 1e30 : 1), step % 50 == 0 ? HUGE_VAL : random.uniform(0, 300)};
    interest.place_sender(slot, view.centre_m);
    interest.place_receiver(slot, views[slot] = view);
    Slots hear_it;
    Slots heard_by_it;
    for (const auto& [other, theirs] : views) {
      const double distance_m = glm::distance(theirs.centre_m, view.centre_m);
      if (distance_m < theirs.range_m && other != slot) hear_it.insert(other);
      if (distance_m < view.range_m) heard_by_it.insert(other);
    }
    ASSERT_EQ(audience_of(interest, slot, true, Time{}), hear_it) << step;
    Slots found;
    interest.for_each_sender(view, [&](Slot sender) { found.insert(sender); });
    ASSERT_EQ(found, heard_by_it) << step;
  }
}

TEST(Interest, ThinsOnlyExpendableMessagesForDistantReceivers) {
  using std::chrono::milliseconds;
  Interest interest(1000);
  interest.set_thinning({.beyond_m = 100, .interval = milliseconds{500}});
  interest.place_sender(0, Vec3{0});
  interest.place_receiver(1, {{50, 0, 0}, 1000});
  interest.place_receiver(2, {{500, 0, 0}, 1000});
  Slots heard;
  for (int i = 0; i < 100; ++i) heard.merge(audience_of(interest, 0, true, Time{i * milliseconds{100}}));
  EXPECT_EQ(heard.count(1), 100U);
  EXPECT_EQ(heard.count(2), 20U);
  EXPECT_EQ(interest.thinned(), 80U);
  EXPECT_EQ(audience_of(interest, 0, false, Time{milliseconds{9900}}), (Slots{1, 2}));
}

TEST(Interest, WeightFallsWithDistanceAndEndsALittleBeyondTheRange) {
  const View view{Vec3{0}, 100};
  EXPECT_FLOAT_EQ(Interest::weight(view, Vec3{0}), 1);
  EXPECT_FLOAT_EQ(Interest::weight(view, {100, 0, 0}), 0.2F);
  EXPECT_GT(Interest::weight(view, {109, 0, 0}), 0);
  EXPECT_EQ(Interest::weight(view, {111, 0, 0}), 0);
  EXPECT_FLOAT_EQ(Interest::weight({}, {1e9, 0, 0}), 1);
}

}  // namespace
}  // namespace flockwire::world
