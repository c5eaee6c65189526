#include "protocols/native/entity_record.hpp"
#include "protocols/native/message_record.hpp"
#include "protocols/native/rig.hpp"

#include <flockwire/raknet/built.hpp>
#include <flockwire/schema/reader.hpp>

#include <gtest/gtest.h>
#include <game.hpp>

namespace flockwire::native {
namespace {

using namespace test;

TEST(Usage, IsCountedByMessageAndModelOnBothSides) {
  Rig rig({.messages = game::Messages::dictionary()});
  Player& player = rig.join({.messages = game::Messages::dictionary()});
  const EntityId tank = must(rig.server.spawn({.model = "tank"}, at(0), rig.now()));
  rig.server.measure_usage();
  player.measure_usage();
  for (int step = 1; step <= 10; ++step) {
    must(rig.server.move_to(tank, {step * step, 0, 0}, rig.now()));
    rig.run(100ms);
  }
  must(player.send(game::Goodbye{}));
  rig.run(100ms);
  const std::vector<Usage> ours = rig.server.usage();
  const std::vector<Usage> theirs = player.usage();
  ASSERT_EQ(ours.size(), 2U);
  ASSERT_EQ(theirs.size(), 2U);
  EXPECT_EQ(ours[0].name, "tank");
  EXPECT_EQ(ours[0].sent, 10U);
  EXPECT_GT(ours[0].bytes_sent, 50);
  EXPECT_EQ(ours[0].bytes_sent, theirs[0].bytes_received);
  EXPECT_EQ(ours[1].name, "Goodbye");
  EXPECT_EQ(ours[1].bytes_received, 1);
  EXPECT_EQ(theirs[1].sent, 1U);
}

TEST(Recorder, GetsEntitiesAndMessagesInTheClear) {
  Rig rig;
  Player& player = rig.join();
  std::vector<Bytes> records;
  player.set_recorder([&](Time, ByteView datagram) { records.emplace_back(datagram.begin(), datagram.end()); });
  const EntityId crate = must(rig.server.spawn({"crate"}, at(3), rig.now()));
  must(rig.server.set_custom(crate, plain("full")));
  rig.run(200ms);
  must(player.send({.bytes = Bytes(5000)}, {.channel = 2}));
  must(rig.server.remove(crate));
  rig.run(200ms);
  ASSERT_EQ(records.size(), 4U);
  EXPECT_EQ(decode_record(records[0]).value().state.position_m.x, 3);
  EXPECT_EQ(decode_record(records[1]).value().custom.bytes, "full");
  const MessageRecord message = decode_message_record(records[2]).value();
  EXPECT_EQ(message.route.from, player.id());
  EXPECT_EQ(message.route.channel, 2);
  EXPECT_EQ(message.payload.size, 5000U);
  EXPECT_TRUE(decode_record(records[3]).value().removed);
}

/// A builder with the values that `reader` has.
schema::Builder rebuild(const schema::Message& type, const schema::Reader& reader) {
  schema::Builder builder(type);
  for (std::size_t block = 0; block < type.blocks.size(); ++block) {
    for (std::size_t entry = 0; entry < reader.count(block); ++entry) {
      builder.add(type.blocks[block].name);
      for (std::size_t i = 0; const schema::Variable& variable : type.blocks[block].variables) {
        builder.set(variable.name, reader.value(block, i++, entry));
      }
    }
  }
  return builder;
}

template <class M>
void expect_built_like_generated(const M& message) {
  Bytes body(2000);
  body.resize(*schema::encode(message, body));
  schema::Reader reader;
  ASSERT_TRUE(reader.read(M::description, body));
  const schema::Builder builder = rebuild(M::description, reader);

  Payload generated{.clock_offset = 5s};
  Payload built{.clock_offset = 5s};
  must(generated.write(message));
  must(built.write(builder));
  EXPECT_EQ(built.bytes, generated.bytes);
  EXPECT_EQ(built.plain_body(), body);
  built.bytes.pop_back();
  EXPECT_FALSE(built.plain_body());

  constexpr raknet::UserId id = raknet::user_id(2);
  Bytes first(2000);
  Bytes second(2000);
  raknet::BitStreamWriter from_struct(first, Time{1s});
  raknet::BitStreamWriter from_builder(second, Time{1s});
  raknet::encode(from_struct, raknet::Templated<id, M>{message});
  must(raknet::encode(from_builder, id, builder));
  EXPECT_EQ(text_of(from_builder.written().bytes), text_of(from_struct.written().bytes));
  EXPECT_EQ(raknet::plain_body({from_struct.written(), Time{1s}}, id, M::description), body);
}

TEST(Builder, WritesWhatAGeneratedStructDoesForEachTransport) {
  game::Everything everything;
  everything.numbers = {1, 2, 3, 1ULL << 63, -5, -6, -7, INT64_MIN, 1.5F, -2.5, true};
  everything.shapes[1] = {{1, 2, 3}, {4, 5, 6, 7}, {8, 9, 1e300}, {0.5F, 0.5F, -0.5F}};
  everything.names.push_back({{{9, 8}}, {{10, 0, 0, 1}}, 5003, {1, 2, 3, 4}, "a", std::string(300, 'b'), "c"});
  expect_built_like_generated(everything);
  expect_built_like_generated(game::Player{{77, -4'000'000'000, 12.5, {1, -2, 3}, Time{3s}}});
}

}  // namespace
}  // namespace flockwire::native
