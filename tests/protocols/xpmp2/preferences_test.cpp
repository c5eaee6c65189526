#include "support/files.hpp"

#include <flockwire/xpmp2/preferences.hpp>

#include <gmock/gmock.h>

namespace flockwire::xpmp2 {
namespace {

TEST(Preferences, ReadsEveryKey) {
  const Preferences read = parse_preferences(
      "# XPMP2\r\n\r\nlogLvl 0\r\ndefaultICAO B738\r\ncarIcaoType CAR\r\noverrideLabelsDraw OFF\r\n"
      "overrideTCAS_Control On\r\nremoteSupport auto\r\nremoteMCGroup ff03::49:707\r\nremotePort 50000\r\n"
      "remoteSendIntf Ethernet #2\r\nremoteTTL 2 hops\r\nremoteBufSize 600\r\nremoteTxfFrequ 10");
  EXPECT_THAT(read.warnings, testing::IsEmpty());
  EXPECT_EQ(read.draw_labels, Switch::off);
  EXPECT_EQ(read.tcas_control, Switch::on);
  EXPECT_EQ(read.remote_support, Switch::automatic);
  EXPECT_EQ(read.interface_name, "Ethernet #2");
  EXPECT_EQ(read.hops, 2);
  const SenderOptions sender = read.sender_options();
  EXPECT_EQ(to_string(sender.group), "[ff03::49:707]:50000");
  EXPECT_EQ(sender.max_datagram, 600U);
  EXPECT_EQ(sender.rate_hz, 10);
  EXPECT_EQ(sender.settings,
            (Settings{.name = "flockwire", .fallback_type = "B738", .ground_vehicle_type = "CAR", .log_level = 0}));
}

TEST(Preferences, ForgivesWhatEditorsAndPeopleAdd) {
  const Preferences read =
      parse_preferences("\xef\xbb\xbfREMOTESUPPORT\toff  \n  remoteport = 5 # ours\ndefaultICAO c172");
  EXPECT_THAT(read.warnings, testing::IsEmpty());
  EXPECT_EQ(read.remote_support, Switch::off);
  EXPECT_EQ(read.group.port, 5);
  EXPECT_EQ(read.fallback_type, "C172");
}

TEST(Preferences, ReadsANoBreakSpaceAsAPlainOne) {
  const Preferences read =
      parse_preferences("\u00a0remotePort\u00a05\u00a0\n\u00a0# note\nremoteSupport\u202foff\u200b");
  EXPECT_THAT(read.warnings, testing::IsEmpty());
  EXPECT_EQ(read.group.port, 5);
  EXPECT_EQ(read.remote_support, Switch::off);
}

TEST(Preferences, CountsTheBadLinesThatItDoesNotName) {
  std::string text;
  for (int line = 0; line < 23; ++line) text += "rubbish\n";
  const Preferences read = parse_preferences(text);
  ASSERT_EQ(read.warnings.size(), 21U);
  EXPECT_EQ(read.warnings.back(), "XPMP2.prf: 3 more lines are ignored; only the first 20 are named");
}

TEST(Preferences, NamesEachBadLineAndReadsOn) {
  const Preferences read =
      parse_preferences("remotePrt 1\nremotePort 70000\nremoteSupport\nremoteMCGroup 10.0.0.1\nremoteTTL 3");
  EXPECT_THAT(read.warnings, testing::ElementsAre(
                                 testing::HasSubstr("XPMP2.prf:1: unknown key 'remotePrt' (the nearest is remotePort)"),
                                 testing::HasSubstr(":2: remotePort must be a number from 1 to 65535, not '70000'"),
                                 testing::HasSubstr(":3: remoteSupport has no value"),
                                 testing::HasSubstr(":4: remoteMCGroup must be a multicast group")));
  EXPECT_EQ(read.group, default_group);
  EXPECT_EQ(read.hops, 3);
}

TEST(Preferences, AreFoundBelowXPlanesFolder) {
  const test::TempDir x_plane;
  EXPECT_THAT(read_preferences(x_plane.path("")).error().message, testing::HasSubstr("holds no XPMP2.prf"));
  std::filesystem::create_directories(x_plane.path("Output/preferences"));
  EXPECT_EQ(read_preferences(x_plane.path(""))->source, "");
  x_plane.write("Output/preferences/XPMP2.prf", "remoteTTL 1\nremotePort 1");
  x_plane.write("Output/preferences/XPMP2.My_Plugin.prf", "remoteTTL 2");
  EXPECT_EQ(read_preferences(x_plane.path(""))->hops, 1);
  const auto own = read_preferences(x_plane.path(""), "My Plugin");
  EXPECT_EQ(own->hops, 2);
  EXPECT_EQ(own->group, default_group) << "it is read instead of the common file, not on top of it";
}

}  // namespace
}  // namespace flockwire::xpmp2
