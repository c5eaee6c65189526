// Against bytes that the real FlightGear sent.

#include "base/core/text.hpp"
#include "support/captures.hpp"
#include "support/files.hpp"

#include <flockwire/flightgear/message.hpp>

#include <nlohmann/json.hpp>

namespace flockwire::flightgear {
namespace {

void expect_exact_round_trips(const std::string& path) {
  const auto datagrams = test::read_capture(path);
  ASSERT_FALSE(datagrams.empty()) << path;
  for (const test::Captured& datagram : datagrams) {
    SCOPED_TRACE(path + " frame " + std::to_string(datagram.frame));
    auto message = decode(datagram.bytes);
    ASSERT_TRUE(message);
    EXPECT_TRUE(message->trailing.empty());
    EXPECT_EQ(*encode(*message), datagram.bytes);

    // From the bare values too, which shows that we choose the order and forms that FlightGear does.
    const auto version = message->pad == pad_v2 ? PropertyVersion::v2 : PropertyVersion::v1;
    message->records = *to_records(to_values(message->records), version);
    ASSERT_EQ(*encode(*message), datagram.bytes);
  }
}

void expect_properties(const PropertyValues& values, const nlohmann::json& expected) {
  for (const auto& [id, wanted] : expected.items()) {
    const Value& value = values.at(*parse_number<PropertyId>(id));
    if (wanted.is_string()) {
      EXPECT_EQ(value, Value{wanted.get<std::string>()}) << id;
    } else if (wanted.is_number_integer()) {
      EXPECT_EQ(value, Value{wanted.get<std::int32_t>()}) << id;
    } else {
      EXPECT_DOUBLE_EQ(std::get<double>(value), wanted.get<double>()) << id;
    }
  }
}

void expect_described_frames(const std::string& stem) {
  const auto datagrams = test::read_capture(stem + ".pcap");
  const auto packets = nlohmann::json::parse(test::read_file(stem + ".expected.json")).at("packets");
  ASSERT_FALSE(packets.empty());
  for (const nlohmann::json& expected : packets) {
    const Bytes& bytes = datagrams.at(expected.at("frame").get<std::size_t>() - 1).bytes;
    const auto view = MessageView::parse(bytes);
    ASSERT_TRUE(view);
    EXPECT_EQ(view->callsign(), expected.at("callsign").get<std::string>());
    EXPECT_EQ(view->model(), expected.at("model").get<std::string>());
    EXPECT_EQ(view->motion().time_s, expected.at("time").get<double>());
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const auto i = static_cast<int>(axis);
      EXPECT_EQ(view->motion().ecef_m[i], expected.at("ecef_m")[axis].get<double>());
      EXPECT_EQ(view->motion().orientation_rad[i], expected.at("orientation")[axis].get<double>());
      EXPECT_NEAR(view->motion().velocity_body_mps[i], expected.at("velocity_body_mps")[axis].get<double>(), 1e-5);
    }
    EXPECT_EQ(to_message(*view).records.size(), expected.at("record_count").get<std::size_t>());
    expect_properties(view->values(), expected.at("properties"));
  }
}

TEST(Captures, ReEncodeByteForByte) {
  for (const std::string name : {"ufo-all-encodings", "c172p-v1", "c172p-v2"}) {
    expect_exact_round_trips(test::data_path("flightgear/" + name + ".pcap"));
  }
}

TEST(Captures, DecodeToWhatTheSimulatorHeld) {
  expect_described_frames(test::data_path("flightgear/ufo-all-encodings"));
}

TEST(Captures, AllOfTheReferenceMaterial) {
  SKIP_WITHOUT_SHARED();
  for (const std::string name : {"c172p-v1", "c172p-v2-chat", "c172p-v2-turn", "two-pilots", "ufo-all-encodings"}) {
    expect_exact_round_trips(test::shared_path("flightgear/captures/" + name + ".pcap"));
    expect_described_frames(test::shared_path("flightgear/captures/" + name));
  }
}

TEST(Captures, VelocityInWorldAxesMatchesThePositions) {
  const auto datagrams = test::read_capture(test::data_path("flightgear/c172p-v2.pcap"));
  const motion::Sample first = to_sample(decode(datagrams.at(0).bytes)->motion);
  const motion::Sample last = to_sample(decode(datagrams.at(2).bytes)->motion);
  const Vec3 travelled_mps = (last.state.position_m - first.state.position_m) / to_seconds(last.stamp - first.stamp);
  EXPECT_GT(glm::length(travelled_mps), 30);
  EXPECT_LT(glm::distance(travelled_mps, (first.state.velocity_mps + last.state.velocity_mps) / 2.0), 2.5);
  EXPECT_FALSE(first.acceleration_mps2);
}

TEST(PropertyTable, MatchesTheOneTakenFromFlightGear) {
  const std::string text = test::read_file(test::data_path("flightgear/properties.tsv"));
  const auto lines = split(trim(text), '\n');
  ASSERT_EQ(lines.size(), 422U);
  ASSERT_EQ(property_table().size(), 421U);
  for (std::size_t i = 1; i < lines.size(); ++i) {
    const auto fields = split(lines[i], '\t');
    const PropertyInfo& info = property_table()[i - 1];
    SCOPED_TRACE(lines[i]);
    EXPECT_EQ(std::to_string(info.id), fields[0]);
    EXPECT_EQ(find_property(fields[1]), &info);
    EXPECT_EQ(find_property(info.id), &info);
    EXPECT_EQ((std::array{"int", "bool", "float", "string"}.at(static_cast<std::size_t>(info.type))), fields[2]);
    const std::map<std::string_view, Transport> transports{
        {"i32", Transport::long_form},  {"f32", Transport::long_form}, {"i16", Transport::short_form},
        {"str", Transport::short_form}, {"bit", Transport::flag},      {"non", Transport::unsent}};
    EXPECT_EQ(info.transport, transports.at(fields[3].substr(0, 3)));
    const bool scaled = fields[2] == "float" && fields[3].starts_with("i16/");
    EXPECT_EQ(std::to_string(info.scale), scaled ? fields[3].substr(4) : "1");
    EXPECT_EQ(std::to_string(static_cast<int>(info.since)), fields[4]);
  }
}

}  // namespace
}  // namespace flockwire::flightgear
