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
  void commit_bans(const std::string& /*change*/, std::function<void(const Result<>&)> done) override { done({}); }
  Access& access() override { return access_; }
  void commit_invitations(const std::string& /*change*/, std::function<void(const Result<>&)> done) override {
    done({});
  }
  void commit_rules(const std::string& /*change*/, std::function<void(const Result<>&)> done) override { done({}); }
  void reload(std::function<void(const Result<Warnings>&)> done) override { done(Error{"unused"}); }
  void stop() override {}

  Result<std::string> ask(const AdminRequest& request) {
    Result<std::string> reply = Error{"no answer"};
    run_admin(request, *this, [&](const Result<std::string>& text) { reply = text; });
    return reply;
  }

  void join(const std::string& name) { native_.publish(++joined_, {name}, {}, Time{}); }

 private:
  world::World world_;
  world::Gateway native_{world_, "native"};
  world::EntityId balloon_ = native_.publish(1, {"Hot air balloon"}, {}, Time{})->id;
  world::Key joined_ = 1;
  Bans bans_;
  Access access_;
};

TEST_F(Publisher, HasItsEntityListedUnderBothNames) {
  EXPECT_THAT(*ask({"pilots", "hotairb"}), testing::ContainsRegex("Hot air balloon .* shown as Hotairb"));
}

TEST_F(Publisher, HasItsEntityKickedByEitherName) {
  for (const char* name : {"Hot air balloon", "Hotairb"}) {
    ASSERT_TRUE(ask({"kick", name}));
    EXPECT_TRUE(bans().remove(std::string("Hot air balloon")));
  }
}

TEST_F(Publisher, WhatIsListedCanBeKickedBannedAndUnbannedAsItIsListed) {
  for (const auto& [name, listed] : std::vector<std::pair<std::string, std::string>>{{"\xff\xfe", R"(\xff\xfe)"},
                                                                                     {"TST123  ", "TST123"},
                                                                                     {" \xc2\x9b ", R"( \xc2\x9b )"},
                                                                                     {R"(A\xfd)", R"(A\xfd)"},
                                                                                     {"\\x41\xff", R"(\x41\xff)"},
                                                                                     {"D.EFG", "D.EFG"}}) {
    join(name);
    EXPECT_THAT(*ask({"pilots", listed}), testing::HasSubstr(listed));
    for (const char* command : {"kick", "ban"}) {
      EXPECT_TRUE(ask({command, listed}) && bans().blocks_name(name)) << command << ' ' << listed;
      EXPECT_TRUE(ask({"unban", listed}) && bans().list().empty()) << listed;
    }
  }
}

TEST_F(Publisher, AnExactNameWinsOverOneThatLooksTheSame) {
  join("TST123  ");
  join("TST123");
  for (const char* name : {"TST123", "TST123  "}) EXPECT_TRUE(ask({"kick", name}) && bans().remove(std::string(name)));
}

TEST_F(Publisher, ASourceOrAnAbsentNameCanBeBannedAsItWasListed) {
  EXPECT_EQ(*ask({"ban", "192.0.2.7:5010"}), "banned 192.0.2.7 forever\n");
  EXPECT_EQ(*ask({"ban", "[2001:db8::7]:5010"}), "banned 2001:db8::7 forever\n");
  EXPECT_TRUE(ask({"ban", R"(\xff\xfe)"}) && bans().blocks_name("\xff\xfe"));
}

TEST(PastedText, ReadsAsIfItsSpacesWerePlain) {
  Bans bans;
  ASSERT_TRUE(
      bans.parse("flockwire\u00a0bans\u00a0 1\n\u00a0address\u00a0192.0.2.1\u202fforever\nname\u3000A\u200b forever"));
  EXPECT_EQ(bans.serialise(), "flockwire bans 1\naddress 192.0.2.1 forever \nname A forever \n");
  EXPECT_THAT(bans.parse("flockwire bans 1\nname\u00adA forever").error().message, testing::HasSubstr("name%c2%ad"));

  Config config;
  ASSERT_TRUE(parse_fgms_conf("\u00a0server.port\u00a0=\u00a05010\u00a0\n", "fgms.conf", config));
  ASSERT_TRUE(parse_toml("[server]\nname = 'A\u00a0B'\n", "a.toml", config));
  const ServerSettings settings = read_server_settings(config, {});
  EXPECT_EQ(std::pair(settings.port, settings.name), std::pair(std::uint16_t{5010}, std::string("A\u00a0B")));
  for (const char* line : {"\u00a0name = 'A'", "name\u00a0= 'A'", "port =\u00a05", "port = 5\u00a0"})
    EXPECT_THAT(parse_toml(line, "a.toml", config).error().message, testing::HasSubstr("no-break")) << line;
}

}  // namespace
}  // namespace flockwire::server
