#include <flockwire/wire/bytes.hpp>
#include <flockwire/wire/quantiser.hpp>

#include "base/core/text.hpp"

#include <gtest/gtest.h>

namespace flockwire::wire {
namespace {

TEST(Bytes, WritesAndReadsEitherOrder) {
  std::array<std::uint8_t, 20> buffer{};
  ByteWriter writer(buffer);
  writer.be<std::int16_t>(-2);
  writer.le<std::uint32_t>(0x01020304);
  writer.be(1.5);
  writer.padded_text("ab", 3);
  writer.padded_text("long", 3);
  EXPECT_EQ(to_hex(writer.written()), "fffe040302013ff80000000000006162006c6f6e");

  ByteReader reader(buffer);
  EXPECT_EQ(reader.be<std::int16_t>(), -2);
  EXPECT_EQ(reader.le<std::uint32_t>(), 0x01020304);
  EXPECT_EQ(reader.be<double>(), 1.5);
  EXPECT_EQ(reader.padded_text(3), "ab");
  EXPECT_EQ(reader.padded_text(3), "lon");
  EXPECT_TRUE(reader.ok());
}

TEST(Bytes, GoingPastTheEndFailsForGood) {
  std::array<std::uint8_t, 3> buffer{1, 2, 3};
  ByteReader reader(buffer);
  EXPECT_EQ(reader.be<std::uint32_t>(), 0);
  EXPECT_EQ(reader.u8(), 0);
  EXPECT_FALSE(reader.ok());

  ByteWriter writer(buffer);
  writer.be<std::uint32_t>(9);
  writer.u8(9);
  EXPECT_FALSE(writer.ok());
  EXPECT_EQ(to_hex(buffer), "010203");
}

TEST(Quantiser, RoundsToNearestAndClamps) {
  const Quantiser quantiser{-1, 1, 200};
  EXPECT_EQ(quantiser.encode(0.504), 150);
  EXPECT_EQ(quantiser.encode(7), 200);
  EXPECT_EQ(quantiser.encode(std::nan("")), 0);
  EXPECT_EQ(quantiser.decode(150), 0.5);
}

}  // namespace
}  // namespace flockwire::wire
