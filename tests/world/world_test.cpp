#include "world/world.hpp"

#include <gmock/gmock.h>

#include <cmath>

namespace flockwire::world {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

struct Journal final : Gateway {
  explicit Journal(World& shared) : Gateway(shared, "same") {}
  using Gateway::review_visitors;
  void on_update(const Track& visitor) override { lines.push_back("update " + visitor.identity.name); }
  void on_remove(const Track& visitor) override { lines.push_back("remove " + visitor.identity.name); }
  std::vector<std::string> lines;
};

Update at_x(double x_m, Time sampled_at = {}) {
  return {.sample = {.state = {.position_m = {x_m, 0, 0}}}, .sampled_at = sampled_at};
}

TEST(World, TellsOtherGatewaysOfEachLife) {
  World world(2);
  Journal source(world);
  Journal journal(world);
  source.publish(1, {"a"}, at_x(0), Time{0s});
  const EntityId b = source.publish(2, {"b"}, at_x(500), Time{0s})->id;
  EXPECT_EQ(source.publish(3, {"c"}, at_x(0), Time{0s}), nullptr);
  EXPECT_EQ(world.overflows(), 1U);
  EXPECT_EQ(source.publish(2, {"b"}, at_x(std::nan("")), Time{9s}), nullptr);
  EXPECT_EQ(source.published(2)->latest.sample.state.position_m.x, 500);
  source.publish(1, {"A"}, at_x(1000), Time{9s});
  source.withdraw(2);
  EXPECT_THAT(journal.lines, ElementsAre("update a", "update b", "update A", "remove b"));
  EXPECT_EQ(world.find(b), nullptr);
  EXPECT_NE(source.publish(2, {"d"}, at_x(0), Time{9s})->id, b);
}

TEST(World, NothingEchoesBetweenTwoGatewaysOfOneProtocolAndEntitiesLeaveWithTheirs) {
  World world;
  Journal first(world);
  first.publish(1, {"early"}, at_x(0), Time{});
  {
    Journal second(world);
    second.publish(1, {"late"}, at_x(0), Time{});
    second.review_visitors();
    EXPECT_THAT(second.lines, ElementsAre("update early"));
  }
  EXPECT_THAT(first.lines, ElementsAre("update late", "remove late"));
  EXPECT_EQ(world.entities().size(), 1U);
}

TEST(World, RemovesOnlyWhatHasOutlivedItsLifetime) {
  World world;
  Gateway source(world, "capture");
  source.publish(1, {.traits = {.lifetime = 10s}}, at_x(0), Time{0s});
  source.publish(2, {}, at_x(0), Time{0s});
  world.expire(Time{9s});
  EXPECT_EQ(source.published_count(), 2U);
  world.expire(Time{11s});
  EXPECT_EQ(source.published(1), nullptr);
  EXPECT_NE(source.published(2), nullptr);
}

TEST(World, AnswersForAnyMomentFromSamplesDatedWhenTheyWereTaken) {
  World world;
  Gateway source(world, "positions only");
  const Track* track = nullptr;
  for (Time taken{}; taken <= Time{2s}; taken += 100ms) {
    Update update = at_x(50 * to_seconds(taken.time_since_epoch()), taken);
    update.sample.stamp = taken.time_since_epoch() + 7h;
    update.sample.has_velocity = false;
    track = source.publish(1, {}, update, taken + 80ms);
    ASSERT_NEAR(track->latest_state().velocity_mps.x, taken == Time{} ? 0 : 50, 0.01);
  }
  EXPECT_NEAR(track->at(Time{1250ms}).state.position_m.x, 62.5, 0.01);
  EXPECT_NEAR(track->at(Time{2080ms}).state.position_m.x, 104, 0.01);
}

TEST(World, SilenceMeansRestOnlyWhereTheProtocolSaysSo) {
  World world;
  Gateway source(world, "game");
  const Description trusted{.traits = {.tracking = {.trust = motion::Trust::rest}}};
  EXPECT_EQ(source.publish(1, trusted, at_x(0, Time{1s}), Time{1100ms})->known_until(Time{60s}), Time{59900ms});
  EXPECT_EQ(source.publish(2, {}, at_x(0, Time{1s}), Time{1100ms})->known_until(Time{60s}), Time{1s});
}

TEST(World, PartsMoveEvenlyAndLightsSwitch) {
  const Controls halfway = blend({.gear = 1}, {.flaps = 1, .beacon = true}, 0.5);
  EXPECT_EQ(halfway, (Controls{.gear = 0.5, .flaps = 0.5}));
}

}  // namespace
}  // namespace flockwire::world
