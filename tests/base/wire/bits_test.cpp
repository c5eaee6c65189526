#include <flockwire/wire/bits.hpp>

#include "base/core/random.hpp"

#include <gmock/gmock.h>

namespace flockwire::wire {
namespace {

using testing::ElementsAre;

TEST(Bits, FillBytesFromTheTop) {
  Bytes buffer(4, 0xff);
  BitWriter out(buffer);
  out.bit(true);
  out.bits(0xf2, 3);
  out.be<std::uint16_t>(0x1234);
  EXPECT_THAT(out.written(), ElementsAre(0xa1, 0x23, 0x40));
  EXPECT_EQ(out.size_bits(), 20U);
}

TEST(Bits, AgreeWithWritingOneBitAtATimeInABufferOfExactSize) {
  Random random(1);
  for (int trial = 0; trial < 300; ++trial) {
    std::vector<std::pair<std::uint64_t, unsigned>> fields(random.below(12));
    Bytes expected;
    std::size_t size = 0;
    for (auto& [value, count] : fields) {
      count = static_cast<unsigned>(random.below(65));
      value = count == 0 ? 0 : random.next() >> (64 - count);
      for (unsigned i = count; i-- > 0; ++size) {
        expected.resize(size / 8 + 1);
        expected.back() |= static_cast<std::uint8_t>((value >> i & 1) << (7 - size % 8));
      }
    }
    Bytes buffer(expected.size(), 0xff);
    BitWriter out(buffer);
    for (const auto& [value, count] : fields) out.bits(value, count);
    ASSERT_EQ(out.written().size(), expected.size());
    ASSERT_EQ(buffer, expected);

    BitReader in(buffer, size);
    for (const auto& [value, count] : fields) ASSERT_EQ(in.bits(count), value);
    EXPECT_TRUE(in.ok());
    EXPECT_FALSE(in.bit());
    EXPECT_FALSE(in.ok());
  }
}

TEST(Bits, BytesCrossAnyBitPosition) {
  Bytes buffer(32);
  BitWriter out(buffer);
  out.bits(5, 3);
  out.bytes(bytes_of("eleven char"));
  out.align();
  out.bytes(bytes_of("tail"));
  BitReader in(out.written());
  in.skip(3);
  Bytes text(11);
  in.bytes(text);
  EXPECT_EQ(text_of(text), "eleven char");
  EXPECT_EQ(text_of(in.aligned_bytes(4)), "tail");
  EXPECT_TRUE(in.ok());
}

TEST(Bits, HugeCountsFailTheReader) {
  const Bytes buffer(9, 0xff);
  BitReader skipping(buffer);
  skipping.skip(SIZE_MAX);
  EXPECT_EQ(skipping.bits(8), 0U);
  BitReader borrowing(buffer);
  EXPECT_TRUE(borrowing.aligned_bytes(SIZE_MAX / 8 + 2).empty());
  EXPECT_FALSE(borrowing.ok());
}

TEST(Bits, ACopyOfTheWriterUndoesAnOverflow) {
  Bytes buffer(2);
  BitWriter out(buffer);
  out.bits(0xa, 4);
  const BitWriter checkpoint = out;
  out.bits(~0ULL, 64);
  EXPECT_FALSE(out.ok());
  EXPECT_TRUE(out.written().empty());
  out = checkpoint;
  out.bits(1, 5);
  EXPECT_THAT(out.written(), ElementsAre(0xa0, 0x80));
}

}  // namespace
}  // namespace flockwire::wire
