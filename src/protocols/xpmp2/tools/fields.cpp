#include "protocols/xpmp2/tools/fields.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace flockwire::tools {
namespace {

double animation_value(std::size_t index, std::uint8_t code) {
  const xpmp2::PartInfo& part = xpmp2::parts()[index];
  return std::round((part.min + (part.max - part.min) * static_cast<double>(code) / 255) * 1e6) / 1e6;
}

void add_timed_attitude(Json& fields, const xpmp2::Attitude& attitude, std::uint16_t elapsed_steps) {
  fields["pitch"] = attitude.pitch / 100.0;
  fields["heading"] = attitude.heading / 100.0;
  fields["roll"] = attitude.roll / 100.0;
  fields["dtime"] = elapsed_steps / 1e4;
}

void add_settings(Json& fields, const xpmp2::Settings& settings) {
  fields["name"] = settings.name.view();
  fields["label_range_m"] = settings.label_range_m;
  fields["default_icao"] = settings.fallback_type.view();
  fields["car_icao"] = settings.ground_vehicle_type.view();
  fields["log_level"] = settings.log_level;
  fields["log_matching"] = settings.log_model_matching;
  fields["replace_datarefs"] = settings.replace_datarefs;
  fields["replace_textures"] = settings.replace_textures;
  fields["label_cutoff"] = settings.cut_labels_at_visibility;
  fields["map"] = settings.map_layer;
  fields["map_labels"] = settings.map_labels;
  fields["has_tcas"] = settings.holds_tcas;
}

Json record_fields(const xpmp2::Details& details) {
  const xpmp2::Description& description = details.description;
  Json fields;
  fields["id"] = details.id;
  fields["icao_type"] = description.type.view();
  fields["icao_op"] = description.airline.view();
  fields["short_id"] = description.model.short_id.view();
  fields["package_hash"] = description.model.package_hash;
  fields["label"] = description.label.view();
  fields["label_rgb"] = description.label_rgb;
  fields["lat"] = details.lat_deg;
  fields["lon"] = details.lon_deg;
  fields["alt_ft"] = details.alt_ft;
  add_timed_attitude(fields, details.attitude, details.elapsed_steps);
  fields["ai_prio"] = description.tcas_priority;
  fields["valid"] = details.valid;
  fields["visible"] = description.visible;
  fields["render"] = description.render;
  fields["draw_label"] = description.draw_label;
  fields["on_ground"] = description.on_ground;
  fields["contrail_num"] = description.contrails.count;
  fields["contrail_dist_m"] = description.contrails.spacing_m;
  fields["contrail_life_s"] = description.contrails.lifetime_s;
  fields["tail"] = description.info.registration.view();
  fields["manufacturer"] = description.info.manufacturer.view();
  fields["model"] = description.info.model_name.view();
  fields["airline"] = description.info.airline_name.view();
  fields["flight"] = description.info.flight_number.view();
  fields["from"] = description.info.origin.view();
  fields["to"] = description.info.destination.view();
  Json& values = fields["values"];
  for (std::size_t i = 0; i < xpmp2::part_count; ++i) values.push_back(animation_value(i, details.animation[i]));
  return fields;
}

Json record_fields(const xpmp2::PositionChange& change) {
  Json fields;
  fields["id"] = change.id;
  fields["dlat"] = change.lat_steps;
  fields["dlon"] = change.lon_steps;
  fields["dalt"] = change.alt_steps;
  add_timed_attitude(fields, change.attitude, change.elapsed_steps);
  return fields;
}

Json record_fields(const xpmp2::AnimationChange& change) {
  Json fields;
  fields["id"] = change.id;
  for (std::size_t i = 0; i < xpmp2::part_count; ++i) {
    if (change.present[i]) fields["values"][std::to_string(i)] = animation_value(i, change.codes[i]);
  }
  return fields;
}

std::string describe_record(std::string_view type, const Json& record) {
  const auto number = [&](const char* key) { return record[key].is_number() ? record[key].get<double>() : NAN; };
  const auto text = [&](const char* key) { return record[key].get<std::string>(); };
  std::string line = record["id"].dump();
  if (type == "details") {
    line += fmt::format(" \"{}\" {} at {:.6f} {:.6f} {:.0f} ft, heading {:.0f}{}", text("label"), text("icao_type"),
                        number("lat"), number("lon"), number("alt_ft"), number("heading"),
                        record["visible"].get<bool>() ? "" : ", hidden");
  } else if (type == "position") {
    line += fmt::format(" by {:+} {:+} {:+} in {} s", number("dlat"), number("dlon"), number("dalt"), number("dtime"));
  } else if (type == "animation") {
    for (const auto& value : record["values"].items()) {
      const std::string_view dataref = xpmp2::parts().at(std::stoul(value.key())).dataref;
      line += fmt::format(" {}={:.4g}", dataref.substr(dataref.find('/') + 1), value.value().get<double>());
    }
  }
  return line;
}

}  // namespace

Json xpmp2_fields(const xpmp2::Message& message) {
  const xpmp2::Header& header = message.header;
  Json fields;
  fields["type"] = to_string(header.type);
  fields["version"] = header.version;
  fields["plugin_id"] = header.sender.plugin_id;
  if (header.sender.is_extended()) {
    fields["session"] = header.sender.session;
    fields["stamp"] = header.stamp;
  }
  if (header.type == xpmp2::MessageType::settings) add_settings(fields, message.settings);
  for (const auto& record : message.details) fields["records"].push_back(record_fields(record));
  for (const auto& record : message.positions) fields["records"].push_back(record_fields(record));
  for (const auto& record : message.animations) fields["records"].push_back(record_fields(record));
  for (const xpmp2::AircraftId id : message.removals) fields["records"].push_back(Json::object({{"id", id}}));
  return fields;
}

std::string describe_xpmp2(const Json& fields) {
  if (!fields.contains("type")) return {};
  const auto type = fields["type"].get<std::string>();
  std::string line = fmt::format("{} from plugin {}", type, fields["plugin_id"].dump());
  if (fields.contains("name")) line += fmt::format(": \"{}\"", fields["name"].get<std::string>());
  if (!fields.contains("records")) return line;
  const char* separator = ": ";
  for (const Json& record : fields["records"]) line += std::exchange(separator, "; ") + describe_record(type, record);
  return line;
}

}  // namespace flockwire::tools
