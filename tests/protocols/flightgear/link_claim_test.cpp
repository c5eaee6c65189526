#include "protocols/flightgear/link_claim.hpp"

#include "base/core/random.hpp"
#include "base/core/text.hpp"
#include "protocols/flightgear/delay_record.hpp"

#include <gmock/gmock.h>

namespace flockwire::flightgear {
namespace {

using namespace std::chrono_literals;

TEST(LinkClaim, CrossesTheWireAsThreeTinyOrdinaryNumbers) {
  Random random(1);
  for (int round = 0; round < 1000; ++round) {
    const auto tenths = [&](std::uint64_t limit) { return 100us * static_cast<int>(random.below(limit)); };
    const LinkClaim claim{tenths(1024),
                          tenths(8191),
                          {{static_cast<std::uint16_t>(1 + random.below(8191)), tenths(60000) - 3s}},
                          {{tenths(60000) - 3s, tenths(8191)}}};
    Motion motion;
    write_claim(claim, motion);
    const Motion received = MessageView::parse(Packet({}, "", motion).bytes())->motion();
    for (int axis = 0; axis < 3; ++axis) {
      ASSERT_TRUE(std::isnormal(static_cast<float>(received.angular_acceleration_radps2[axis])));
      ASSERT_LT(std::abs(received.angular_acceleration_radps2[axis]), 1e-18);
    }
    const LinkClaim read = read_claim(received).value();
    ASSERT_EQ(read.sent_late, claim.sent_late);
    ASSERT_EQ(read.uplink, claim.uplink);
    ASSERT_EQ(read.echo->tag, claim.echo->tag);
    ASSERT_EQ(unwrapped(read.echo->lateness), claim.echo->lateness);
    ASSERT_EQ(unwrapped(read.clock->behind_utc), claim.clock->behind_utc);
    ASSERT_EQ(read.clock->uncertainty, claim.clock->uncertainty);
  }
}

TEST(LinkClaim, HasTheDocumentedBytesAndIsNotFoundInRealMotion) {
  Motion motion;
  EXPECT_FALSE(read_claim(motion));
  EXPECT_FALSE(read_claim({.angular_acceleration_radps2 = {0.1, -2, 1e-30}}));
  write_claim({.sent_late = 100us, .uplink = 40ms}, motion);
  EXPECT_EQ(to_hex(Packet({}, "", motion).bytes().subspan(216, 12)), "9a802190100000009fff0000");
  EXPECT_FALSE(read_claim(motion)->echo);
  EXPECT_FALSE(read_claim(motion)->clock);
}

TEST(DelayRecord, HasTheDocumentedBytesAndNamesALaterVersion) {
  Bytes bytes = encode_delay_record({"LEAD", 1ns, 2ns, {3ns, 4ns, motion::DelayEstimate::Basis::round_trip}});
  EXPECT_EQ(to_hex(bytes),
            "4657444c01034c454144000000000000000000000001000000000000000200000000000000030000000000000004");
  EXPECT_EQ(encode_delay_record(*decode_delay_record(bytes)), bytes);
  EXPECT_FALSE(decode_delay_record(ByteView(bytes).first(45)));
  bytes[4] = 2;
  EXPECT_THAT(decode_delay_record(bytes).error().message, testing::HasSubstr("version 2"));
}

}  // namespace
}  // namespace flockwire::flightgear
