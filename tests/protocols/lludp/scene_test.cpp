#include <flockwire/lludp/scene.hpp>

#include "base/core/text.hpp"

#include <flockwire/lludp/object_motion.hpp>
#include <lludp_builtin.hpp>

#include <gtest/gtest.h>

#include <map>

namespace flockwire::lludp {
namespace {

using namespace std::chrono_literals;

#define EXPECT_CLOSE(a, ...) EXPECT_LT(glm::length((a) - (Vec3{__VA_ARGS__})), 0.01)

const Quat quarter_turn = geo::from_rotation_vector({0, 0, geo::radians(90)});

struct WatchedScene final : SceneListener {
  void update(const SceneObject& object) override {
    shown[object.local_id] = object;
    names[object.local_id] = object.name;
  }
  void remove(std::uint32_t local_id) override { EXPECT_EQ(shown.erase(local_id), 1U); }

  template <class M>
  void feed(std::uint32_t sequence, const M& message) {
    Bytes body(max_packet_bytes * 2);
    body.resize(*schema::encode(message, body));
    scene.receive({.sequence = sequence, .wire_id = M::description.wire_id, .body = body}, now, *this);
  }
  void full(std::uint32_t sequence, std::uint32_t id, const ObjectMotion& motion, std::uint32_t parent = 0) {
    builtin::ObjectUpdate message{{0, dilation}, {{.id = id, .parent_id = parent}}};
    write_full_motion(motion, message.object_data[0].object_data);
    if (motion.foot_plane) {
      message.object_data[0].p_code = 47;
      message.object_data[0].name_value = schema::with_nul("FirstName STRING RW SV Test\nLastName STRING RW SV User");
    }
    feed(sequence, message);
  }
  void terse(std::uint32_t sequence, std::uint32_t id, const ObjectMotion& motion) {
    builtin::ImprovedTerseObjectUpdate message{{0, dilation}};
    write_terse_update({id, 0, motion}, message.object_data.emplace_back().data);
    feed(sequence, message);
  }
  void kill(std::uint32_t sequence, std::uint32_t id) { feed(sequence, builtin::KillObject{{{id}}}); }
  const Kinematics& state(std::uint32_t id) const { return shown.at(id).sample.state; }

  Scene scene;
  Time now{};
  std::uint16_t dilation = 65535;
  std::map<std::uint32_t, SceneObject> shown;
  std::map<std::uint32_t, std::string> names;
};

TEST(ObjectMotion, ReadsAndWritesATerseAvatar) {
  const Bytes data = *from_hex(
      "05000000 02 01 00000000 00000000 0000803f 00000040 0000803f 00000040 00004040"
      "ffff 0000 ff7f  0080 ffff ff7f  ff7f ff7f ff7f 0000  0000 ff7f ff7f");
  const TerseUpdate update = read_terse_update(text_of(data)).value();
  EXPECT_EQ(update.local_id, 5U);
  EXPECT_EQ(update.state, 2);
  EXPECT_EQ(update.motion.foot_plane, (schema::Vector4{0, 0, 1, 2}));
  EXPECT_EQ(update.motion.position_m, Vec3(1, 2, 3));
  EXPECT_EQ(update.motion.velocity_mps, Vec3(128, -128, 0));
  EXPECT_EQ(update.motion.acceleration_mps2, Vec3(0, 64, 0));
  EXPECT_EQ(update.motion.rotation, Quat(-1, 0, 0, 0));
  EXPECT_EQ(update.motion.angular_velocity_radps, Vec3(-64, 0, 0));

  std::string written;
  write_terse_update(update, written);
  std::string expected = to_hex(data);
  EXPECT_EQ(to_hex(bytes_of(written)), expected.replace(80, 4, "ff7f"));
  EXPECT_FALSE(read_terse_update(written + "x"));
  EXPECT_FALSE(read_terse_update(written.substr(0, 44)));
}

TEST(ObjectMotion, TakesOnlyTheKnownLengthsAndFiniteValues) {
  std::vector<std::size_t> taken;
  for (std::size_t size = 0; size < 256; ++size) {
    if (read_full_motion(std::string(size, '\0'))) taken.push_back(size);
  }
  EXPECT_EQ(taken, (std::vector<std::size_t>{60, 76, 124, 140}));
  EXPECT_FALSE(read_full_motion(std::string(60, '\xff')));
}

TEST(Scene, MapsAnUpdateToASample) {
  WatchedScene watched;
  watched.now += 5s;
  watched.dilation = 32768;
  watched.full(1, 9, {schema::Vector4{}, {1, 2, 3}, {4, 0, 0}, {0, 0, -9}, quarter_turn, {2, 0, 0}});
  EXPECT_TRUE(watched.shown.at(9).is_avatar);
  EXPECT_EQ(watched.names.at(9), "Test User");
  EXPECT_EQ(watched.shown.at(9).sample.stamp, 5s);
  EXPECT_CLOSE(watched.state(9).velocity_mps, 2, 0, 0.05);
  EXPECT_CLOSE(watched.state(9).body_rate_radps, 0, -1, 0);
  // Two seconds are one of the region's, in which the viewer moves it by (v + a (1 - 1/45) / 2).
  EXPECT_CLOSE(watched.scene.predict(9, watched.now + 2s).value().position_m, 5, 2, 3 - 4.4);
}

TEST(Scene, AKillTakesAWholeChainOfParts) {
  WatchedScene watched;
  for (std::uint32_t id = 1; id <= 4; ++id) watched.full(id, id, {}, id - 1);
  EXPECT_EQ(watched.shown.size(), 4U);
  watched.kill(5, 1);
  EXPECT_TRUE(watched.shown.empty());
}

TEST(Scene, CountsTheObjectsThatItCannotPlace) {
  WatchedScene watched;
  for (std::uint32_t id = 1; id <= 10; ++id) watched.full(id, id, {}, id - 1);
  watched.full(11, 20, {}, 19);
  EXPECT_EQ(watched.shown.size(), 9U);
  EXPECT_EQ(watched.scene.unplaced(), 2U);
  watched.full(12, 19, {});
  EXPECT_EQ(watched.scene.unplaced(), 1U);
}

TEST(Scene, IgnoresWhatWasOvertaken) {
  WatchedScene watched;
  watched.terse(0xffffff, 1, {.position_m = {1, 0, 0}});
  watched.terse(1, 1, {.position_m = {3, 0, 0}});
  watched.terse(0, 1, {.position_m = {2, 0, 0}});
  watched.full(0xfffffe, 1, {schema::Vector4{}});
  EXPECT_EQ(watched.state(1).position_m.x, 3);
  EXPECT_EQ(watched.names.at(1), "Test User");

  watched.kill(5, 1);
  watched.terse(4, 1, {});
  watched.full(3, 1, {});
  EXPECT_TRUE(watched.shown.empty());
  watched.full(6, 1, {});
  watched.kill(5, 1);
  EXPECT_EQ(watched.shown.size(), 1U);
}

TEST(Scene, PlacesChildrenByTheirParents) {
  WatchedScene watched;
  watched.full(1, 2, {.position_m = {2, 0, 0}}, 1);
  watched.full(2, 3, {schema::Vector4{}, {0, 0, 1}}, 2);
  EXPECT_TRUE(watched.shown.empty());
  watched.full(3, 1, {.position_m = {10, 10, 0}, .rotation = quarter_turn});
  EXPECT_CLOSE(watched.state(3).position_m, 10, 12, 1);

  watched.terse(4, 1, {.position_m = {20, 0, 0}, .angular_velocity_radps = {0, 0, geo::radians(90)}});
  EXPECT_CLOSE(watched.state(2).velocity_mps, 0, 3.14, 0);
  EXPECT_TRUE(watched.shown.at(2).orbits);
  watched.now += 1s;
  watched.feed(5, builtin::CompletePingCheck{});
  EXPECT_CLOSE(watched.state(2).position_m, 20, 2, 0);

  watched.kill(6, 1);
  EXPECT_TRUE(watched.shown.empty());
  watched.terse(7, 2, {});
  watched.full(8, 3, {schema::Vector4{}, {7, 7, 7}});
  EXPECT_EQ(watched.shown.size(), 1U);
  watched.scene.clear(watched);
  EXPECT_TRUE(watched.shown.empty());
}

TEST(Scene, SurvivesALoopOfParents) {
  WatchedScene watched;
  watched.full(1, 1, {});
  watched.full(2, 2, {}, 1);
  watched.full(3, 1, {}, 2);
  watched.full(4, 3, {}, 3);
  EXPECT_TRUE(watched.shown.empty());
  watched.kill(5, 1);
  watched.kill(6, 3);
  EXPECT_FALSE(watched.scene.predict(2, watched.now));
}

TEST(Scene, ReadsACompressedUpdate) {
  WatchedScene watched;
  watched.full(1, 7, {.position_m = {10, 0, 0}});
  const Bytes data =
      *from_hex(std::string(32, 'a') + "08000000 09" + std::string(38, '0') + "0000803f 00000040 00004040" +
                std::string(24, '0') + "a0000000" + std::string(32, 'b') + "00000000 00000000 0000803f 07000000");
  watched.feed(2, builtin::ObjectUpdateCompressed{{0, 65535}, {{0, std::string(text_of(data))}, {0, "short"}}});
  EXPECT_CLOSE(watched.state(8).position_m, 11, 2, 3);
  EXPECT_CLOSE(watched.state(8).body_rate_radps, 0, 0, 1);
  EXPECT_EQ(watched.shown.at(8).full_id.bytes[0], 0xaa);
  EXPECT_EQ(watched.scene.refused(), 1U);
}

TEST(Scene, HoldsABoundedNumberOfObjects) {
  WatchedScene watched;
  builtin::ImprovedTerseObjectUpdate message;
  message.object_data.resize(128);
  for (std::uint32_t id = 1; id <= Scene::max_objects + 128;) {
    for (auto& entry : message.object_data) write_terse_update({id++}, entry.data);
    watched.feed(id, message);
  }
  EXPECT_EQ(watched.shown.size(), Scene::max_objects);
  EXPECT_EQ(watched.scene.refused(), 128U);
}

}  // namespace
}  // namespace flockwire::lludp
