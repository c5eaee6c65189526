#include <game.hpp>

#include "base/core/text.hpp"
#include "base/schema/cpp_names.hpp"
#include "base/schema/generator.hpp"
#include "support/files.hpp"
#include "support/schema_values.hpp"

#include <flockwire/schema/builder.hpp>
#include <flockwire/schema/dispatcher.hpp>

#include <gtest/gtest.h>

namespace flockwire::schema {
namespace {

template <class M>
std::string encoded(const M& message, std::size_t room = 2000) {
  Bytes buffer(room);
  const auto size = encode(message, buffer);
  return size ? to_hex(ByteView(buffer).first(*size)) : to_string(size.error());
}

TEST(Generated, CarriesItsTemplate) {
  const auto file = Template::load(test::data_path("schema/game.msg"));
  ASSERT_TRUE(file) << file.error().message;
  EXPECT_EQ(game::Messages::dictionary().canonical_text(), file->canonical_text());
  std::size_t index = 0;
  game::Messages::for_each([&]<class M>(std::type_identity<M>) {
    EXPECT_EQ(M::description.index, index);
    // A generator for another language once marked every message Unencoded.
    EXPECT_EQ(M::description.encoding, file->messages()[index].encoding);
    EXPECT_EQ(M::description.trust, file->messages()[index].trust);
    EXPECT_EQ(M::description.deprecation, file->messages()[index].deprecation);
    EXPECT_EQ(M::description.wire_id, file->messages()[index].wire_id);
    EXPECT_EQ(M::description.name, file->messages()[index++].name);
  });
  EXPECT_EQ(index, game::Messages::count);
}

TEST(Generated, WritesTheAddedTypes) {
  const game::Player player{{100, -5000000000, 0, {-100, 0.01, 250}, Time{Duration{258}}}};
  EXPECT_EQ(encoded(player),
            "63"
            "0000000000"
            "6801"
            "00001127204e"
            "0201000000000000");
  game::Player read;
  ASSERT_TRUE(decode(*from_hex(encoded(player)), read));
  EXPECT_EQ(read.state.score, -5000000000);
  EXPECT_EQ(read.state.heading, 0);
  EXPECT_NEAR(read.state.position.y, 0.01, 1e-12);
  EXPECT_EQ(read.state.position.z, 100);
  EXPECT_EQ(read.state.fired_at, player.state.fired_at);
}

/// Builds a message again from the values that the run-time reader finds in `body`.
template <class M>
void expect_paths_to_agree(const M& message) {
  const Bytes body = *from_hex(encoded(message));
  const Message& described = *game::Messages::dictionary().find(M::description.name);
  Reader reader;
  ASSERT_TRUE(reader.read(described, body));
  M again;
  ASSERT_TRUE(decode(body, again));
  EXPECT_TRUE(again == message);
  test::ValueCollector collected;
  M::visit(collected, again);
  EXPECT_TRUE(test::same_values(collected.values, test::all_values(described, reader)));

  Builder builder(described);
  for (const Block& block : described.blocks) {
    for (std::size_t entry = 0; entry < reader.count(block.name); ++entry) {
      builder.add(block.name);
      for (const Variable& one : block.variables) builder.set(one.name, *reader.find(block.name, one.name, entry));
    }
  }
  EXPECT_EQ(*builder.build(), body);
}

TEST(Generated, AgreesWithTheRunTimePathOnEveryType) {
  game::Everything all{{1, 2, 3, UINT64_MAX, -5, -6, -7, INT64_MIN, 1.5F, -2.25, true}};
  all.shapes[1] = {{1, 2, 3}, {4, 5, 6, 7}, {8, 9, 1e300}, {0.1F, 0.2F, 0.3F}};
  all.names.push_back({{{1, 2, 3}}, {{192, 0, 2, 1}}, 13000, {9, 8, 7, 6}, "a", std::string(300, 'b'), "c"});
  expect_paths_to_agree(all);
  expect_paths_to_agree(game::Player{{1, 5000000000, -179.5, {-100, 0, 50}, Time{Duration{-1}}}});
  expect_paths_to_agree(game::Goodbye{});
  game::Status_ awkward{{.status = 1, .delete_ = true, .agent_id = 2, .agent_id_ = 3, .visit_ = 4}};
  awkward.description_.resize(3);
  awkward.descriptions.wide = INT64_MIN;
  expect_paths_to_agree(awkward);
}

TEST(Generated, RefusesWhatDoesNotFit) {
  game::Inventory bag;
  EXPECT_EQ(encoded(bag), "0000000000000000");
  EXPECT_EQ(encoded(bag, 7), "Inventory.Footer: the message is too large");
  bag.footer.total = 1001;
  EXPECT_EQ(encoded(bag), "Inventory.Footer.Total: the value is outside Ranged 5 1000");
  bag.tags.resize(256);
  EXPECT_EQ(encoded(bag), "Inventory.Tags: more than 255 entries");
  bag.items = {{1, std::string(256, 'n')}};
  EXPECT_EQ(encoded(bag), "Inventory.Items.Name: the value is too long for Variable 1");
}

TEST(Generated, ResetsTheBlocksThatASenderLeftOut) {
  game::Inventory bag{{1}, {{2, "stale"}}, {{3}}, {999}};
  const auto extent = decode(*from_hex("07000000"), bag);
  EXPECT_EQ(extent->missing_blocks, 3U);
  EXPECT_TRUE(bag == game::Inventory{{7}});
}

TEST(Generated, DecodesIntoTheSameMemory) {
  const Bytes full = *from_hex(encoded(game::Inventory{{}, {{1, std::string(200, 'n')}}}));
  game::Inventory bag;
  ASSERT_TRUE(decode(full, bag));
  const char* storage = bag.items[0].name.data();
  ASSERT_TRUE(decode(*from_hex("0000000000"), bag));
  EXPECT_TRUE(bag.items.empty());
  ASSERT_TRUE(decode(full, bag));
  EXPECT_EQ(static_cast<const void*>(bag.items[0].name.data()), storage);
  bag.items.clear();
  EXPECT_EQ(bag.items.emplace_back().name, "");
}

TEST(Generated, DispatchesByType) {
  Dispatcher<int> dispatcher;
  std::vector<std::uint32_t> seen;
  dispatcher.on<game::Inventory>([&seen](int from, const game::Inventory& bag) {
    seen.push_back(bag.owner.id + static_cast<std::uint32_t>(from));
  });
  EXPECT_TRUE(*dispatcher.dispatch(0xff09, *from_hex("07000000"), 100));
  EXPECT_FALSE(*dispatcher.dispatch(20, {}, 100));
  EXPECT_EQ(dispatcher.dispatch(0xff09, *from_hex("07"), 100).error().reason, Fault::Reason::truncated);
  EXPECT_EQ(seen, std::vector<std::uint32_t>{107});

  std::string_view name;
  const auto note = [&name]<class M>(std::type_identity<M>) { name = M::description.name; };
  EXPECT_TRUE(game::Messages::select(20, note));
  EXPECT_FALSE(game::Messages::select(21, note));
  EXPECT_EQ(name, "Player");
}

TEST(Generator, MakesCppNames) {
  EXPECT_EQ(snake_case("AgentID"), "agent_id");
  EXPECT_EQ(snake_case("OwnerIDs"), "owner_ids");
  EXPECT_EQ(snake_case("CPUClassID"), "cpu_class_id");
  EXPECT_EQ(snake_case("TerrainBase0"), "terrain_base0");
  NameScope scope{"taken"};
  EXPECT_EQ(scope.claim("taken"), "taken_");
  EXPECT_EQ(scope.claim("taken"), "taken_2");
  EXPECT_EQ(scope.claim("__9__lives"), "n9_lives");
  EXPECT_TRUE(generate_header({}, "game::wire"));
  for (const char* bad : {"", "class", "a b", "a::", "std"}) EXPECT_FALSE(generate_header({}, bad)) << bad;
}

}  // namespace
}  // namespace flockwire::schema
