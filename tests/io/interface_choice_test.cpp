#include "io/interface_choice.hpp"

#include <flockwire/xpmp2/codec.hpp>

#include <gtest/gtest.h>

namespace flockwire::io {
namespace {

const Address group_v4 = xpmp2::default_group.address;
const Interface loopback{"lo", 1, {Address::loopback()}, true, false, {8}};
const Interface cable{"eth0", 2, {*Address::parse("fe80::1"), Address::v4({192, 0, 2, 1})}, false, true, {64, 25}};
const Interface wifi{"wlan0", 3, {Address::v4({192, 0, 2, 2})}, false, true, {25}};
const Interface second_card{"eth1", 4,    {*Address::parse("fe80::2"), Address::v4({192, 0, 2, 129})},
                            false,  true, {64, 25}};
const Interface tunnel{"tun0", 5, {Address::v4({198, 51, 100, 1})}, false, false, {24}};

TEST(InterfaceChoice, TakesAllThatSuitOrElseLoopback) {
  EXPECT_EQ(*choose_interfaces({loopback, cable, wifi, tunnel}, group_v4, ""), (std::vector{cable, wifi}));
  EXPECT_EQ(*choose_interfaces({loopback, cable, wifi}, *Address::parse("ff03::1"), ""), std::vector{cable});
  EXPECT_EQ(*choose_interfaces({tunnel, loopback}, group_v4, ""), std::vector{loopback});
}

TEST(InterfaceChoice, TakesOneByNameIndexOrAddress) {
  for (const char* wanted : {"wlan0", "3", "192.0.2.2"}) {
    EXPECT_EQ(*choose_interfaces({cable, wifi}, group_v4, wanted), std::vector{wifi});
  }
  EXPECT_EQ(choose_interfaces({cable, wifi}, group_v4, "eth9").error().message,
            "no running interface 'eth9' has an IPv4 address; there are eth0 (192.0.2.1), wlan0 (192.0.2.2)");
}

TEST(InterfaceChoice, KnowsTwoOnOneNetwork) {
  EXPECT_TRUE(share_network(cable, wifi, group_v4));
  EXPECT_FALSE(share_network(cable, second_card, group_v4));
  EXPECT_FALSE(share_network(cable, second_card, *Address::parse("ff03::1")));
}

}  // namespace
}  // namespace flockwire::io
