#include "base/core/random.hpp"
#include "base/core/text.hpp"
#include "protocols/flightgear/message_reader.hpp"

#include <flockwire/flightgear/client.hpp>
#include <flockwire/flightgear/message.hpp>

#include <gtest/gtest.h>

namespace flockwire::flightgear {
namespace {

Bytes position_with(std::string_view records_hex, std::uint32_t pad = pad_v2) {
  Packet packet({.callsign = "ALPHA"}, "Aircraft/ufo/Models/ufo.xml", {.ecef_m = {6.4e6, 1, 2}}, pad);
  EXPECT_TRUE(packet.append(ByteView(*from_hex(records_hex))));
  return {packet.bytes().begin(), packet.bytes().end()};
}

PropertyValues values_of(std::string_view records_hex, std::uint32_t pad = pad_v2) {
  const Bytes datagram = position_with(records_hex, pad);
  EXPECT_EQ(*encode(*decode(datagram)), datagram);
  return MessageView::parse(datagram)->values();
}

std::string fault_of(const Bytes& datagram) {
  const auto view = MessageView::parse(datagram);
  return view ? "none" : std::string(to_string(view.error()));
}

Bytes patched(Bytes datagram, std::size_t at, std::string_view hex) {
  const Bytes patch = *from_hex(hex);
  std::copy(patch.begin(), patch.end(), &datagram[at]);
  return datagram;
}

TEST(Records, ReadTheObservedExamples) {
  EXPECT_EQ(values_of("000a0002 29537fff 277500074772c3bcc39f65 0000271200000000"),
            (PropertyValues{{10, 2}, {10579, 32767}, {10101, "Grüße"}, {10002, ""}}));
  const PropertyValues flags = values_of("00002af840000021");
  EXPECT_EQ(flags.size(), 31U);
  for (const auto& [id, value] : flags) EXPECT_EQ(value, Value{id == 11000 || id == 11005 || id == 11030 ? 1 : 0});
  EXPECT_EQ(values_of("00780001"), (PropertyValues{{108, "Launching"}}));
  EXPECT_EQ(values_of("0078ffff"), (PropertyValues{{108, ""}}));
}

TEST(Records, LongTextMayComeWithOrWithoutSign) {
  const PropertyValues wanted{{10002, "ü"}};
  EXPECT_EQ(values_of("00002712 00000002 ffffffc3 ffffffbc 00000000 00000000", pad_v1), wanted);
  EXPECT_EQ(values_of("00002712 00000002 000000c3 000000bc 00000000 00000000", pad_v1), wanted);
  EXPECT_EQ(values_of("00002712 00000002 123456c3 000000bc 00000007 00000000", pad_v1), wanted);
}

TEST(Records, UnknownOnesPassThrough) {
  const Message message = *decode(position_with("000a0002 7530beef 29537fff 01"));
  EXPECT_EQ(message.records.size(), 1U);
  EXPECT_EQ(to_hex(message.trailing), "7530beef29537fff01");
  EXPECT_EQ(values_of("000a0002 000000"), (PropertyValues{{10, 2}}));
}

TEST(Records, OfOldClientsAreFoundAtEitherOffset) {
  const PropertyValues wanted{{100, 0.5}};
  EXPECT_EQ(values_of("3f000000", 100), wanted);
  EXPECT_EQ(values_of("00000064 3f000000", 0xdeadbeef), wanted);
  EXPECT_EQ(values_of("00000064 7fc00000", 0xdeadbeef), PropertyValues{});
  EXPECT_EQ(values_of("00000064 3f000000 00000000", 0xdeadbeef), PropertyValues{});
}

TEST(Records, EveryPropertyTravelsInBothVersions) {
  for (const PropertyInfo& info : property_table()) {
    for (const PropertyVersion version : {PropertyVersion::v1, PropertyVersion::v2}) {
      const bool unsent = version == PropertyVersion::v2 ? info.transport == Transport::unsent : info.id == 10;
      if (unsent || info.id == 120) continue;
      const std::array<Value, 4> examples{-1234, 1, -1.0, "Engaged"};
      const Value& value = examples.at(static_cast<std::size_t>(info.type));
      const Bytes datagram = *encode({.records = *to_records({{info.id, value}}, version)});
      EXPECT_EQ(MessageView::parse(datagram)->values().at(info.id), value) << info.path;
    }
  }
}

TEST(Records, EveryScaledValueSurvivesDecodingAndEncoding) {
  for (const PropertyId id : std::array<PropertyId, 4>{100, 300, 810, 1001}) {
    for (int k = -32768; k <= 32767; ++k) {
      const std::array<std::uint8_t, 4> bytes{static_cast<std::uint8_t>(id >> 8), static_cast<std::uint8_t>(id),
                                              static_cast<std::uint8_t>(k >> 8), static_cast<std::uint8_t>(k)};
      Packet packet{Header{}};
      packet.append(RecordView(bytes).record());
      ASSERT_EQ(text_of(packet.bytes().subspan(header_size)), text_of(bytes)) << id << ' ' << k;
    }
  }
}

TEST(Records, ValuesAreClampedOrRefused) {
  EXPECT_EQ(to_values(*to_records({{302, 5000.0}, {10500, -40000}}, PropertyVersion::v2)),
            (PropertyValues{{302, 3276.7}, {10500, -32767}}));
  for (const PropertyValues& wrong : std::vector<PropertyValues>{
           {{9, 1}}, {{100, "text"}}, {{10002, 1}}, {{10002, std::string(768, 'x')}}, {{10200, std::nan("")}}}) {
    EXPECT_FALSE(to_records(wrong, PropertyVersion::v2));
  }
  EXPECT_FALSE(encode({.records = {{10002, Form::long_form, std::string(300, 'x')}}}));
}

TEST(MessageView, NamesEachFault) {
  const Bytes good = position_with("000a0002");
  EXPECT_EQ(fault_of(good), "none");
  EXPECT_EQ(fault_of({good.begin(), good.begin() + 31}), "too_short");
  EXPECT_EQ(fault_of(patched({good.begin(), good.begin() + 231}, 12, "000000e7")), "too_short");
  EXPECT_EQ(fault_of({good.begin(), good.end() - 1}), "length_mismatch");
  EXPECT_EQ(fault_of(patched(good, 0, "44434241")), "bad_magic");
  EXPECT_EQ(fault_of(patched(good, 4, "00020001")), "bad_version");
  EXPECT_EQ(fault_of(patched(good, 144, "7ff8")), "not_finite");
  EXPECT_EQ(fault_of(patched(good, 224, "7f800000")), "not_finite");
  Bytes oversized = patched(good, 12, "000004b4");
  oversized.resize(1204);
  EXPECT_EQ(fault_of(oversized), "too_long");
  for (const char* overrun : {"27120005 41424344", "2712ffff", "00002712 00000001 00000041", "000027d8 0000", "2712"}) {
    EXPECT_EQ(fault_of(position_with(overrun)), "record_overrun") << overrun;
  }
  EXPECT_EQ(fault_of(position_with("00000300", chat_property)), "record_overrun");
}

TEST(MessageView, AcceptsTextThatAFullSenderCut) {
  // 232 + 4 + 700, then a text of 259 bytes of which 257 follow.
  const Bytes datagram = position_with("277402bc" + std::string(1400, '4') + "27750103" + std::string(514, '4'));
  const auto view = MessageView::parse(datagram);
  ASSERT_TRUE(view);
  EXPECT_TRUE(view->ends_in_cut_text());
  EXPECT_EQ(view->trailing().size(), 261U);
  EXPECT_EQ(*encode(to_message(*view)), datagram);
}

TEST(MessageView, WhateverItAcceptsReEncodesExactly) {
  const Bytes good =
      position_with("000a0002 000027d8 3f000000 27120002 4869 00002774 00000001 00000041" + std::string(24, '0'));
  Random random(1);
  int accepted = 0;
  for (int round = 0; round < 5000; ++round) {
    Bytes datagram = good;
    for (int i = 0; i < 4; ++i)
      datagram[16 + random.below(good.size() - 16)] = static_cast<std::uint8_t>(random.next());
    if (const auto message = decode(datagram)) {
      ++accepted;
      ASSERT_EQ(to_hex(*encode(*message)), to_hex(datagram));
    }
  }
  EXPECT_GT(accepted, 4000);
}

TEST(MessageReader, KeepsWhatItCanOfAnOverrunningRecord) {
  MessageReader reader;
  for (const auto& [overrun, chat] : std::vector<std::pair<std::string, std::optional<std::string>>>{
           {"00002712 00000005 486f776479000000", "Howdy"},
           {"00002712 00000002 c3bc4142", "ü"},
           {"00002712 00000009 00000048 00000069", "Hi"},
           {"27120005 41424344", "ABCD"},
           {"00002712 000002ff" + std::string(1534, '4'), std::string(236, 'D')},
           {"2712ffff", std::nullopt},
           {"00002712 0000", std::nullopt},
           {"000027d8 0000", std::nullopt}}) {
    const auto mended = reader.read(position_with("000a0002" + overrun));
    ASSERT_TRUE(mended) << overrun;
    PropertyValues wanted{{10, 2}};
    if (chat) wanted[chat_property] = *chat;
    EXPECT_EQ(mended->values(), wanted) << overrun;
    EXPECT_TRUE(mended->trailing().empty()) << overrun;
  }
  EXPECT_TRUE(reader.read(position_with("00000300", chat_property)));
}

TEST(MessageReader, TerminatesAModelPathAndLeavesSoundMessagesInPlace) {
  MessageReader reader;
  const Bytes good = position_with("000a0002");
  EXPECT_EQ(reader.read(good)->bytes().data(), good.data());
  EXPECT_EQ(to_hex(reader.read(patched(good, 32, std::string(192, '4')))->bytes()),
            to_hex(patched(good, 32, std::string(190, '4') + "00")));
}

TEST(Callsign, HasAnEighthByteOnlyForThoseWhoAskForIt) {
  EXPECT_EQ(Callsign("FEEDER01").full_text(), "FEEDER0");
  EXPECT_EQ(Callsign::full("FEEDER012").full_text(), "FEEDER01");
  EXPECT_EQ(Callsign::full("FEEDER01").text(), "FEEDER0");
  const Packet packet({.callsign = Callsign::full("FEEDER01")}, "", {});
  EXPECT_EQ(MessageView::parse(packet.bytes())->callsign(), "FEEDER0");
  EXPECT_EQ(MessageView::parse(packet.bytes())->full_callsign(), "FEEDER01");
}

TEST(Client, HearsEachOfAFeedersAircraft) {
  struct Nowhere final : DatagramSink {
    void send(const Endpoint& /*to*/, ByteView /*datagram*/) override {}
  } nowhere;
  Client client({}, [](Time /*now*/) { return Kinematics{}; });
  std::string chat;
  client.on_chat([&](std::string_view callsign, std::string_view text) { chat.append(callsign).append(text); });
  client.receive({}, patched(position_with(""), 24, to_hex(bytes_of("FEEDER01"))), {}, nowhere);
  client.receive({}, patched(position_with("27120005 4869"), 24, to_hex(bytes_of("FEEDER02"))), {}, nowhere);
  EXPECT_EQ(client.others({}).size(), 2U);
  EXPECT_EQ(chat, "FEEDER02Hi");
}

TEST(Header, ReadsTheRangeInEitherByteOrder) {
  EXPECT_EQ(Header{.range_field = 1000}.range_nm(), 1000U);
  EXPECT_EQ(Header{.range_field = 0xe8030000}.range_nm(), 1000U);
  EXPECT_EQ(Header{.range_field = 0xc0a80001}.range_nm(), std::nullopt);
  EXPECT_EQ(Header{.range_field = 0}.range_nm(), std::nullopt);
}

TEST(Packet, RewritesFieldsAndKeepsTheProperties) {
  const Bytes original = position_with("000a0002 7530beef");
  Packet packet(*MessageView::parse(original));
  packet.set_callsign("LONGERNAME");
  packet.set_motion({.time_s = 5, .ecef_m = {1, 2, 3}});
  packet.resize(original.size() + 2);
  const auto view = MessageView::parse(packet.bytes());
  ASSERT_TRUE(view);
  EXPECT_EQ(view->callsign(), "LONGERN");
  EXPECT_EQ(view->motion(), (Motion{.time_s = 5, .ecef_m = {1, 2, 3}}));
  EXPECT_EQ(to_hex(view->property_bytes()), "000a00027530beef0000");
  EXPECT_FALSE(packet.append(ByteView(Bytes(1000))));
  EXPECT_EQ(to_hex(make_ping("A", bytes_of("hi")).bytes()),
            "464746530001000100000009000000220000000000000000410000000000000068"
            "69");
}

TEST(Motion, TurnsBodyAxesIntoWorldAxesAndBack) {
  const Motion motion{.time_s = 12.5,
                      .orientation_rad = {0, 0, std::numbers::pi / 2},
                      .velocity_body_mps = {50, 0, 0},
                      .acceleration_body_mps2 = {0, 3, 0}};
  const motion::Sample sample = to_sample(motion);
  EXPECT_LT(glm::distance(sample.state.velocity_mps, Vec3(0, 50, 0)), 1e-9);
  EXPECT_LT(glm::distance(sample.acceleration_mps2.value_or(Vec3{0}), Vec3(-3, 0, 0)), 1e-9);
  const Motion back = to_motion(sample, std::chrono::milliseconds{100});
  EXPECT_EQ(back.time_s, 12.5);
  EXPECT_LT(glm::distance(back.velocity_body_mps, motion.velocity_body_mps), 1e-9);
  EXPECT_LT(glm::distance(back.acceleration_body_mps2, motion.acceleration_body_mps2), 1e-9);
}

}  // namespace
}  // namespace flockwire::flightgear
