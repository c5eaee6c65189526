#include "protocols/flightgear/tools/fields.hpp"

#include "base/core/text.hpp"
#include "protocols/flightgear/delay_record.hpp"

#include <flockwire/geodesy/geodesy.hpp>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace flockwire::tools {
namespace {

std::string_view kind_of(flightgear::MessageId id) {
  if (id == flightgear::MessageId::position) return "position";
  if (id == flightgear::MessageId::old_chat) return "chat";
  if (id == flightgear::MessageId::ping) return "ping";
  if (id == flightgear::MessageId::pong) return "pong";
  return "other";
}

void add_position_fields(const flightgear::MessageView& message, Json& fields) {
  const auto triple = [](const Vec3& v) { return Json{v.x, v.y, v.z}; };
  const flightgear::Motion motion = message.motion();
  const geo::Geodetic place = geo::to_geodetic(motion.ecef_m);
  const geo::Euler angles = geo::to_euler(place, geo::from_rotation_vector(motion.orientation_rad));
  Json properties = Json::object();
  for (const auto& property : message.values()) {
    std::visit([&](const auto& value) { properties[std::to_string(property.first)] = value; }, property.second);
  }
  std::size_t record_count = 0;
  for ([[maybe_unused]] const auto record : message.records()) ++record_count;
  fields.update({{"model", message.model()},
                 {"pad_hex", fmt::format("{:08x}", message.pad())},
                 {"time", motion.time_s},
                 {"lag", motion.lag_s},
                 {"ecef_m", triple(motion.ecef_m)},
                 {"orientation", triple(motion.orientation_rad)},
                 {"lat_deg", place.lat_deg},
                 {"lon_deg", place.lon_deg},
                 {"alt_m", place.alt_m},
                 {"heading_deg", angles.heading_deg},
                 {"pitch_deg", angles.pitch_deg},
                 {"roll_deg", angles.roll_deg},
                 {"velocity_body_mps", triple(motion.velocity_body_mps)},
                 {"rate_body_radps", triple(motion.rate_body_radps)},
                 {"acceleration_body_mps2", triple(motion.acceleration_body_mps2)},
                 {"record_count", record_count},
                 {"properties", properties}});
  if (!message.trailing().empty()) fields["trailing_hex"] = to_hex(message.trailing());
}

}  // namespace

Json flightgear_fields(const flightgear::MessageView& message) {
  const flightgear::Header header = message.header();
  Json fields{{"type", kind_of(header.id)},          {"message_id", static_cast<std::uint32_t>(header.id)},
              {"relayed", header.relayed},           {"length", message.bytes().size()},
              {"callsign", message.full_callsign()}, {"range_field_hex", fmt::format("{:08x}", header.range_field)}};
  if (message.is_position()) {
    add_position_fields(message, fields);
  } else if (const std::string_view text = text_of(message.payload()); header.id == flightgear::MessageId::old_chat) {
    fields["text"] = text.substr(0, text.find('\0'));
  } else {
    fields["payload_hex"] = to_hex(message.payload());
  }
  return fields;
}

Json delay_record_fields(ByteView datagram) {
  const auto record = flightgear::decode_delay_record(datagram);
  if (!record) return {{"error", record.error().message}, {"length", datagram.size()}};
  return {{"type", "delay"},
          {"callsign", record->callsign},
          {"stamp_s", to_seconds(record->stamp)},
          {"age_s", to_seconds(record->age)},
          {"delay_s", to_seconds(record->estimate.delay)},
          {"uncertainty_s", to_seconds(record->estimate.uncertainty)},
          {"basis", record->estimate.basis_name()}};
}

std::string describe_flightgear(const Json& fields) {
  const auto text = [&](const char* name) { return fields.value(name, std::string{}); };
  const auto number = [&](const char* name) { return fields.value(name, 0.0); };
  const std::string start = fmt::format("{} {}", text("type"), text("callsign"));
  if (fields.contains("basis")) {
    return fmt::format("{} {:.1f} ms, give or take {:.1f}, from: {}", start, 1e3 * number("delay_s"),
                       1e3 * number("uncertainty_s"), text("basis"));
  }
  if (!fields.contains("properties")) return start + ' ' + text("text");
  const std::string chat = fields["properties"].value(std::to_string(flightgear::chat_property), "");
  return fmt::format("{} t={:.3f} {:.6f} {:.6f} {:.1f} m heading {:.1f} pitch {:.1f} roll {:.1f} {} {} properties{}",
                     start, number("time"), number("lat_deg"), number("lon_deg"), number("alt_m"),
                     number("heading_deg"), number("pitch_deg"), number("roll_deg"), text("model"),
                     fields["properties"].size(), chat.empty() ? "" : " chat: " + chat);
}

}  // namespace flockwire::tools
