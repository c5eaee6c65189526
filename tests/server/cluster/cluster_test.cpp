// The parts of the cluster that need no NATS. cluster_test.py runs servers against a real one.

#include "base/core/random.hpp"
#include "base/core/text.hpp"
#include "server/cluster/callsigns.hpp"
#include "server/cluster/mirror.hpp"
#include "server/cluster/outlines.hpp"
#include "server/cluster/peers.hpp"
#include "server/cluster/rules.hpp"
#include "server/cluster/settings.hpp"

#include <flockwire/geodesy/geodesy.hpp>

#include <gmock/gmock.h>

namespace flockwire::server::cluster {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;

TEST(ClusterUrl, IsReadAsPeopleTypeItAndNeverShowsItsCredentials) {
  EXPECT_EQ(NatsUrl::parse(" NATS://Example.org/ ")->address, "nats://Example.org:4222");
  EXPECT_EQ(NatsUrl::parse("[::1]:4300")->address, "nats://[::1]:4300");
  EXPECT_EQ(*NatsUrl::parse("tls://me:p%2F:@ss@host:1"), (NatsUrl{"tls://host:1", true, "me", "p/:@ss"}));
  EXPECT_EQ(*NatsUrl::parse("nats://token@host"), (NatsUrl{"nats://host:4222", false, "token"}));
  for (const char* wrong : {"http://me:secret@host", "nats://me:secret", "nats://me:secret@host:99999",
                            "nats://me:secret@", "nats://me:secret@a,nats://me:secret@b", "nats://me:secret@a,b"}) {
    const auto url = NatsUrl::parse(wrong);
    ASSERT_FALSE(url) << wrong;
    EXPECT_THAT(url.error().message, testing::Not(testing::HasSubstr("secret")));
  }
}

bool holds(const std::set<Region>& regions, const Vec3& position_m) {
  const Region cube = Region::cube_at(position_m);
  return regions.contains(cube) || regions.contains(cube.parent()) || regions.contains(Region{});
}

TEST(ClusterGrid, CoversAllThatAViewSeesAndLittleMoreAnywhereOnEarth) {
  Random random(1);
  const auto somewhere = [&] {
    return geo::to_ecef({random.uniform(-90, 90), random.uniform(-180, 180), random.uniform(-400, 2e4)});
  };
  for (int trial = 0; trial < 200; ++trial) {
    const Vec3 centre_m =
        trial == 0 ? geo::to_ecef({90, 0, 0}) : (trial == 1 ? geo::to_ecef({0, 180, 0}) : somewhere());
    const double range_m = trial % 10 == 9 ? 3000e3 : 185e3;
    const std::set<Region> regions = cover(std::array{world::View{centre_m, range_m}});
    EXPECT_LT(regions.size(), 200U);
    for (int i = 0; i < 50; ++i) {
      const Vec3 towards = glm::normalize(somewhere() - centre_m);
      geo::Geodetic place = geo::to_geodetic(centre_m + towards * random.uniform(0, 4 * range_m));
      place.alt_m = random.uniform(-400, 2e4);
      const double distance_m = glm::distance(geo::to_ecef(place), centre_m);
      if (distance_m < range_m || distance_m > 2.3 * range_m) {
        EXPECT_EQ(holds(regions, geo::to_ecef(place)), distance_m < range_m) << trial << ' ' << distance_m;
      }
    }
  }
}

TEST(ClusterGrid, NeverAsksForARegionTwiceAndTakesAnyPosition) {
  const Vec3 centre_m = geo::to_ecef({50, 8, 0});
  for (const Region& region : cover(std::array{world::View{centre_m, 1e5}, world::View{centre_m, 2e6}}))
    EXPECT_EQ(region.size, Region::Size::block);
  EXPECT_THAT(cover(std::array{world::View{centre_m, 1e5}, world::View{}}), ElementsAre(Region{}));
  for (const Vec3& odd_m : {Vec3{0}, Vec3{4e8, -1e10, 0}})
    EXPECT_TRUE(holds(cover(std::array{world::View{odd_m, 1}}), odd_m));
  EXPECT_EQ(Region::cube_at({0, 130e3, -1}).subject(), "flockwire.1.at.8_8_7.64_65_63");
  EXPECT_EQ(Region::cube_at({0, 130e3, -1}).parent().subject(), "flockwire.1.at.8_8_7.*");
}

TEST(ClusterPeers, DropCopiesAndWhatNatsHeldUpAndRelateTheClocks) {
  using Kind = Peers::Verdict::Kind;
  Peers peers;
  const auto note = [&](std::uint64_t sequence, Duration sent, Duration took) {
    return peers.note({ServerId{7}, sequence, Time{sent}, 2ms}, 1ms, Time{1000s + sent + took});
  };
  EXPECT_EQ(note(1, 1s, 9ms).kind, Kind::first_heard);
  EXPECT_EQ(note(2, 2s, 3ms).arrival.clock_offset, 1000s);
  EXPECT_EQ(note(2, 2s, 3ms).kind, Kind::copy);
  EXPECT_EQ(note(3, 3s, 4s).kind, Kind::late);
  EXPECT_EQ(note(4, 7s, 200ms).kind, Kind::fresh);
  EXPECT_THAT(peers.expire(Time{1018s}), IsEmpty());
  EXPECT_THAT(peers.expire(Time{1019s}), ElementsAre(ServerId{7}));
}

/// Two servers' worlds, whose clocks are 1000 s apart.
class TwoWorlds : public testing::Test {
 protected:
  static world::Update update_at(Time at) {
    return {.sample = {.stamp = at.time_since_epoch(),
                       .state = {geo::to_ecef({50, 8, 900}), geo::from_rotation_vector({0, 1, 2}), {100, -3, 0}}},
            .sampled_at = at,
            .controls = {.gear = 0.5F, .strobes = true}};
  }

  void carry(const Record& record) {
    ASSERT_TRUE(record.kind == RecordKind::entity ? far_mirror.take_entity(arrival, record.bytes, now + 1000s)
                                                  : far_mirror.take_removal(arrival, record.bytes));
  }

  std::size_t carry_summary() {
    std::size_t size = 0;
    for (const Summary& part : near_outlines.summarise("near")) {
      const Bytes bytes = encode_summary(part);
      size += bytes.size();
      far_outlines.take(arrival.server, "cluster near", decode_summary(ByteView(bytes).subspan(Envelope::size)).value(),
                        now + 1000s);
    }
    return size;
  }

  const world::Track& far_entity() const { return far.entities().begin()->second; }

  Time now{10s};
  Arrival arrival{.server = ServerId{1}, .clock_offset = 1000s};
  bool is_in_view = true;
  int echoes = 0;
  world::World near;
  world::World far;
  Outlines near_outlines{near, [] {}};
  Outlines far_outlines{far, [] {}};
  Mirror far_mirror{far, [this](const Region& /*cube*/, const Record& /*record*/) { ++echoes; },
                    [](ServerId) { return "near"; }};
  Mirror near_mirror{near,
                     [this](const Region& /*cube*/, const Record& record) {
                       if (is_in_view) carry(record);
                     },
                     [](ServerId) { return "far"; }};
  world::Gateway native{near, "native"};
};

TEST_F(TwoWorlds, HaveOneEntityDatedOnEachClockUntilItLeaves) {
  const world::Update update = update_at(now - 40ms);
  const world::Track* own = native.publish(1, {"BALLOON", "model", "BALL", "AIR"}, update, now);
  ASSERT_EQ(far.entities().size(), 1U);
  EXPECT_EQ(far_entity().identity, own->identity);
  EXPECT_EQ(far_entity().owner, (world::Owner{"native", "cluster near"}));
  EXPECT_EQ(far_entity().latest.sampled_at, now + 1000s - 40ms);
  EXPECT_EQ(far_entity().latest.sample.state.position_m, update.sample.state.position_m);
  EXPECT_LT(geo::angle_between_rad(far_entity().latest.sample.state.attitude, update.sample.state.attitude), 1e-6);
  EXPECT_EQ(far_entity().latest.controls, update.controls);
  EXPECT_THAT(far_outlines.summarise("far").at(0).outlines, IsEmpty());
  native.withdraw(1);
  EXPECT_THAT(far.entities(), IsEmpty());
  EXPECT_EQ(echoes, 0);
}

TEST_F(TwoWorlds, KeepASilentEntityAndFallBackToItsOutlineOutOfView) {
  const auto wait = [&](Duration span) {
    for (const Time end = now + span; now < end; now += 250ms) {
      near_mirror.tick(now);
      far_mirror.tick(now + 1000s);
      far_outlines.settle(now + 1000s);
      ASSERT_EQ(far.entities().size(), 1U);
    }
  };
  native.publish(1, {"BALLOON"}, update_at(now), now);
  carry_summary();
  wait(20s);
  EXPECT_EQ(far_entity().updates, 1U);
  is_in_view = false;
  wait(5s);
  EXPECT_EQ(far_entity().traits.sharing, world::Sharing::outline);
  is_in_view = true;
  wait(2s);
  EXPECT_EQ(far_entity().traits.sharing, world::Sharing::none);
}

TEST_F(TwoWorlds, ShareASummaryOfAtMost64BytesAnEntityWhateverItsNames) {
  is_in_view = false;
  const std::string model = "Aircraft/" + std::string(80, 'm') + ".xml";
  for (world::Key key = 0; key < 450; ++key)
    native.publish(key, {std::to_string(key) + std::string(60, 'n'), model}, update_at(now), now);
  EXPECT_LE(carry_summary(), 450U * 64);
  ASSERT_EQ(far.entities().size(), 450U);
  const Kinematics truth = update_at(now).sample.state;
  EXPECT_LT(glm::distance(far_entity().latest.sample.state.position_m, truth.position_m), 1);
  EXPECT_LT(geo::angle_between_rad(far_entity().latest.sample.state.attitude, truth.attitude), geo::radians(2));
  native.withdraw(3);
  carry_summary();
  EXPECT_EQ(far.entities().size(), 449U);
  far_outlines.forget(arrival.server);
  EXPECT_THAT(far.entities(), IsEmpty());
}

TEST(ClusterCallsigns, MakeANewcomerWaitOnlyBrieflyAndOnlyForAStoreThatIsThere) {
  Callsigns callsigns;
  const Time now{5s};
  EXPECT_EQ(callsigns.ask_for("EARLY", now), Grant::granted);
  callsigns.hold("EARLY", now);
  callsigns.set_store_available(true);
  EXPECT_EQ(callsigns.ask_for("NEW", now + 1s), Grant::pending);
  EXPECT_EQ(callsigns.ask_for("NEW", now + 1500ms), Grant::granted);
  const std::vector<Claim> claims = callsigns.take_claims(10);
  ASSERT_THAT(claims, ElementsAre(testing::FieldsAre("NEW", 6s, false), testing::FieldsAre("EARLY", 5s, true)));

  callsigns.hold("NEW", now + 1500ms);
  EXPECT_TRUE(callsigns.settle(claims[0], false, now + 2s));
  EXPECT_FALSE(callsigns.settle(claims[1], true, now + 2s));
  callsigns.release("NEW");
  EXPECT_EQ(callsigns.ask_for("NEW", now + 2500ms), Grant::refused);
  EXPECT_FALSE(callsigns.has_claims());
  EXPECT_EQ(callsigns.ask_for("NEW", now + 3s), Grant::refused);
  EXPECT_TRUE(callsigns.has_claims());
  EXPECT_TRUE(callsigns.ours_since("EARLY"));
  EXPECT_FALSE(callsigns.ours_since("NEW"));
}

TEST(ClusterCallsigns, RememberOnlySoManyForgedOnes) {
  Callsigns callsigns;
  for (std::size_t i = 0; i < Callsigns::max_unheld; ++i) callsigns.ask_for(std::to_string(i), Time{});
  EXPECT_EQ(callsigns.ask_for("MORE", Time{}), Grant::granted);
  EXPECT_FALSE(callsigns.ours_since("MORE"));
  callsigns.expire(Time{11s});
  callsigns.ask_for("MORE", Time{11s});
  EXPECT_TRUE(callsigns.ours_since("MORE"));
}

/// What a server and the store must change in one rule, given what each has and what they had agreed on.
std::string outcome_of(const std::string& key, const std::string& own, const std::string& stored,
                       const std::string& before) {
  Rules agreed{{key, before}};
  const Reconciliation changes = reconcile({{key, own}}, {{key, stored}}, agreed);
  if (changes.to_give.contains(key)) return "give " + changes.to_give.at(key);
  return changes.to_take.contains(key) ? "take " + changes.to_take.at(key) : "nothing";
}

TEST(ClusterRules, FollowTheSideThatHasChangedAndElseTheStricter) {
  EXPECT_EQ(outcome_of("ban.x", "a", "a", ""), "nothing");
  EXPECT_EQ(outcome_of("ban.x", "a", "", ""), "give a");
  EXPECT_EQ(outcome_of("ban.x", "a", "", "a"), "take ");
  EXPECT_EQ(outcome_of("ban.x", "", "a", "a"), "give ");
  EXPECT_EQ(outcome_of("ban.x", "longer", "", "a"), "give longer");
  EXPECT_EQ(outcome_of("ban.x", "", "longer", "a"), "take longer");
  EXPECT_EQ(outcome_of("invitation.x", "A 1 admitted", "", "A 1"), "take ");
  EXPECT_EQ(outcome_of("invitation.x", "", "A 1 admitted", "A 1"), "give ");
  EXPECT_EQ(outcome_of("invitation.x", "", "A 2", "A 1"), "take A 2");
  EXPECT_EQ(outcome_of("invitation.x", "A 2", "A 1 admitted", "A 1"), "give A 2");
  const std::string invited = "A " + std::string(64, '1') + " 9000";
  const std::string admitted = invited + " browser 192.0.2.1 8000";
  EXPECT_EQ(outcome_of("invitation.x", admitted, invited, invited + " browser 192.0.2.2 10"), "give " + admitted);

  Rules agreed{{"ban.x", "a"}};
  EXPECT_THAT(reconcile({{"ban.x", "a"}}, {}, agreed).to_give, ElementsAre(Pair("ban.x", "a")));
}

TEST(ClusterRules, PassThroughTheStoreAndItsFileUnchanged) {
  Bans bans;
  Invitations invitations;
  ASSERT_TRUE(bans.add({std::string("a b\xff"), std::nullopt, " why\nnot "}));
  ASSERT_TRUE(bans.add({*Subnet::parse("2001:db8::/32"), 1900000000s}));
  ASSERT_TRUE(invitations.add("Lead", 1900000000s));
  const Rules rules = rules_of(bans, invitations);
  ASSERT_EQ(rules.size(), 3U);
  for (const auto& [key, line] : rules) EXPECT_TRUE(is_sound_rule(key, line)) << line;
  EXPECT_EQ(*parse_agreed(serialise_agreed(rules)), rules);

  Bans taken;
  taken.set_blacklist({*Subnet::parse("192.0.2.0/24")});
  ASSERT_TRUE(set_bans(rules, taken));
  EXPECT_TRUE(taken.blocks_name("a b\xff") && taken.blocks(Address::v4({192, 0, 2, 1})));
  const std::string key = "ban." + to_hex(bytes_of("name A"));
  EXPECT_TRUE(is_sound_rule(key, "name A forever"));
  EXPECT_FALSE(is_sound_rule(key, "name B forever"));
  EXPECT_FALSE(is_sound_rule(key, "name A forever\nname B forever"));
}

}  // namespace
}  // namespace flockwire::server::cluster
