#include <game.hpp>

#include "core/text.hpp"
#include "support/files.hpp"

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

}  // namespace
}  // namespace flockwire::schema
