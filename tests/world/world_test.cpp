#include "world/world.hpp"

#include "base/core/random.hpp"
#include "world/spatial_index.hpp"

#include <gmock/gmock.h>

#include <map>
#include <set>

namespace flockwire::world {
namespace {

using namespace std::chrono_literals;

struct Journal final : Observer {
  void on_update(const Entity& entity) override { lines.push_back("update " + entity.identity.name); }
  void on_remove(const Entity& entity) override { lines.push_back("remove " + entity.identity.name); }
  std::vector<std::string> lines;
};

Update at_x(double x_m) {
  return {.sample = {.state = {.position_m = {x_m, 0, 0}}}};
}

TEST(World, TellsObserversOfEachLife) {
  World world(2);
  Journal journal;
  world.add_observer(journal);
  const EntityId a = *world.add({}, {"a"}, at_x(0), Time{0s});
  const EntityId b = *world.add({}, {"b"}, at_x(500), Time{0s});
  EXPECT_THAT(world.add({}, {"c"}, at_x(0), Time{0s}).error().message, testing::HasSubstr("limit is 2"));
  EXPECT_FALSE(world.update(b, at_x(std::nan("")), Time{9s}));
  EXPECT_TRUE(world.redefine(a, {}, {"A"}));
  EXPECT_TRUE(world.update(a, at_x(1000), Time{9s}));
  EXPECT_TRUE(world.remove(b));
  EXPECT_THAT(journal.lines, testing::ElementsAre("update a", "update b", "update A", "remove b"));
  EXPECT_EQ(world.find(b), nullptr);
  EXPECT_NE(*world.add({}, {"d"}, at_x(0), Time{9s}), b);
}

TEST(World, PartsMoveEvenlyAndLightsSwitch) {
  const Controls halfway = blend({.gear = 1}, {.flaps = 1, .beacon = true}, 0.5);
  EXPECT_EQ(halfway, (Controls{.gear = 0.5, .flaps = 0.5}));
}

TEST(SpatialIndex, FindsWhatASearchOfEverythingFinds) {
  Random random(1);
  const auto anywhere = [&] {
    return Vec3{random.uniform(-500, 500), random.uniform(-500, 500), random.uniform(-50, 50)};
  };
  SpatialIndex index(100);
  std::map<std::uint32_t, Vec3> points;
  for (int step = 0; step < 3000; ++step) {
    const auto key = static_cast<std::uint32_t>(random.below(300));
    if (random.chance(0.2)) {
      index.remove(key);
      points.erase(key);
    } else {
      index.place(key, points[key] = anywhere() * (step % 100 == 0 ? 1e30 : 1));
    }
    const Vec3 centre = anywhere();
    const double radius_m = step % 50 == 0 ? HUGE_VAL : random.uniform(0, 200);
    std::multiset<std::uint32_t> expected;
    std::multiset<std::uint32_t> found;
    for (const auto& [other, position] : points) {
      if (glm::distance(position, centre) < radius_m) expected.insert(other);
    }
    index.for_each_within(centre, radius_m, [&](std::uint32_t near) { found.insert(near); });
    ASSERT_EQ(found, expected) << step;
  }
}

}  // namespace
}  // namespace flockwire::world
