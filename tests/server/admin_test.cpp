#include "server/admin.hpp"

#include <gmock/gmock.h>

namespace flockwire::server {
namespace {

/// A native client that publishes one entity, which FlightGear shows under a shorter name.
class Publisher : public testing::Test, public ServerControl {
 protected:
  Report report(Detail /*detail*/) const override {
    return {.participants = {{.protocol = "native", .name = "client", .entity = balloon_}},
            .aliases = {{balloon_, "Hotairb"}}};
  }
  const world::World& world() const override { return world_; }
  Bans& bans() override { return bans_; }
  Result<> commit_bans(const std::string& /*change*/) override { return {}; }
  Result<std::vector<std::string>> reload() override { return Error{"unused"}; }
  void stop() override {}

 private:
  world::World world_;
  world::Gateway native_{world_, "native"};
  world::EntityId balloon_ = native_.publish(1, {"Hot air balloon"}, {}, Time{})->id;
  Bans bans_;
};

TEST_F(Publisher, HasItsEntityListedUnderBothNames) {
  EXPECT_THAT(*run_admin({"pilots", "hotairb"}, *this), testing::ContainsRegex("Hot air balloon .* shown as Hotairb"));
}

TEST_F(Publisher, HasItsEntityKickedByEitherName) {
  for (const char* name : {"Hot air balloon", "Hotairb"}) {
    ASSERT_TRUE(run_admin({"kick", name}, *this));
    EXPECT_TRUE(bans().remove(std::string("Hot air balloon")));
  }
}

}  // namespace
}  // namespace flockwire::server
