// Turns a datagram into the JSON form that json_form.hpp declares.

#include "protocols/lludp/tools/json_form.hpp"

#include "base/core/text.hpp"
#include "base/schema/language.hpp"

#include <flockwire/lludp/object_motion.hpp>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace flockwire::tools {
namespace {

/// JSON has no numbers for these three.
Json lludp_real(double value) {
  if (std::isfinite(value)) return value;
  if (std::isnan(value)) return "NaN";
  return value > 0 ? "Infinity" : "-Infinity";
}

Json lludp_reals(std::initializer_list<double> values) {
  Json list = Json::array();
  for (const double value : values) list.push_back(lludp_real(value));
  return list;
}

struct LludpValueToJson {
  Json operator()(bool value) const { return value; }
  Json operator()(std::integral auto value) const { return is_wide() ? Json(std::to_string(value)) : Json(value); }
  Json operator()(std::floating_point auto value) const { return lludp_real(value); }
  Json operator()(const schema::Vector3& v) const { return lludp_reals({v.x, v.y, v.z}); }
  Json operator()(const schema::Vector4& v) const { return lludp_reals({v.x, v.y, v.z, v.w}); }
  Json operator()(const schema::Vector3d& v) const { return lludp_reals({v.x, v.y, v.z}); }
  Json operator()(const schema::Quaternion& q) const { return lludp_reals({q.x, q.y, q.z}); }
  Json operator()(const schema::Uuid& uuid) const { return to_string(uuid); }
  Json operator()(const schema::IpAddress& address) const { return to_string(address); }
  Json operator()(Time time) const { return std::to_string(time.time_since_epoch().count()); }
  Json operator()(ByteView bytes) const { return to_hex(bytes); }

  /// Many JSON readers keep only 53 bits of a number.
  bool is_wide() const {
    return variable.type == schema::Type::ranged ? schema::needs_64_bits(variable) : variable.size == 8;
  }

  const schema::Variable& variable;
};

Json lludp_entries(const schema::Reader& values, const schema::Block& block, std::size_t position) {
  Json entries = Json::array();
  for (std::size_t entry = 0; entry < values.count(position); ++entry) {
    Json fields = Json::object();
    for (std::size_t i = 0; i < block.variables.size(); ++i) {
      const schema::Variable& variable = block.variables[i];
      fields[std::string(variable.name)] = std::visit(LludpValueToJson{variable}, values.value(position, i, entry));
    }
    entries.push_back(std::move(fields));
  }
  return entries;
}

std::optional<lludp::TerseUpdate> lludp_motion_of(const schema::Reader& values, bool terse, std::size_t entry) {
  const auto data = values.get<std::string_view>("ObjectData", terse ? "Data" : "ObjectData", entry).value_or("");
  if (terse) return lludp::read_terse_update(data);
  const std::optional<lludp::ObjectMotion> motion = lludp::read_full_motion(data);
  if (!motion) return std::nullopt;
  return lludp::TerseUpdate{values.get<std::uint32_t>("ObjectData", "ID", entry).value_or(0),
                            values.get<std::uint8_t>("ObjectData", "State", entry).value_or(0), *motion};
}

/// The packed motion of each object; empty unless all of them have it.
Json lludp_motion(const schema::Reader& values, const schema::Message& message) {
  const bool terse = message.name == "ImprovedTerseObjectUpdate";
  Json all = Json::array();
  if (!terse && message.name != "ObjectUpdate") return all;
  const auto vector = [](const Vec3& v) { return lludp_reals({v.x, v.y, v.z}); };
  for (std::size_t entry = 0; entry < values.count("ObjectData"); ++entry) {
    const std::optional<lludp::TerseUpdate> update = lludp_motion_of(values, terse, entry);
    if (!update) return Json::array();
    const lludp::ObjectMotion& motion = update->motion;
    const std::optional<schema::Vector4>& plane = motion.foot_plane;
    Json& one = all.emplace_back(Json::object());
    one["local_id"] = update->local_id;
    one["state"] = update->state;
    one["plane"] = plane ? lludp_reals({plane->x, plane->y, plane->z, plane->w}) : Json();
    one["position"] = vector(motion.position_m);
    one["velocity"] = vector(motion.velocity_mps);
    one["acceleration"] = vector(motion.acceleration_mps2);
    one["rotation"] = lludp_reals({motion.rotation.x, motion.rotation.y, motion.rotation.z});
    if (terse) one["rotation"].push_back(motion.rotation.w);
    one["angular_velocity"] = vector(motion.angular_velocity_radps);
  }
  return all;
}

}  // namespace

Json LludpToJson::convert(ByteView datagram) {
  Json form = Json::object();
  form["hex"] = to_hex(datagram);
  const auto packet = packets_.read(datagram);
  if (!packet) {
    form["error"] = to_string(packet.error());
    return form;
  }
  const schema::Message* message = messages_.find_wire_id(packet->wire_id);
  if (message != nullptr) form["name"] = message->name;
  form["sequence"] = packet->sequence;
  form["flags"] = {{"zerocoded", packet->zerocoded}, {"reliable", packet->reliable}, {"resent", packet->resent}};
  form["acks"] = std::vector(packet->acks.begin(), packet->acks.end());
  if (!packet->extra.empty()) form["extra"] = to_hex(packet->extra);
  if (message == nullptr) {
    const auto [frequency, number] = schema::split_wire_id(packet->wire_id);
    form["error"] = fmt::format("message {} is not in {}", schema::spell_number(frequency, number), template_name_);
    return form;
  }
  const auto extent = values_.read(*message, packet->body);
  if (!extent) {
    form["error"] = to_string(extent.error());
    return form;
  }

  form["blocks"] = Json::object();
  for (std::size_t i = 0; i < message->blocks.size(); ++i) {
    const schema::Block& block = message->blocks[i];
    if (i + extent->missing_blocks < message->blocks.size()) {
      form["blocks"][std::string(block.name)] = lludp_entries(values_, block, i);
    } else {
      form["missing_blocks"].push_back(block.name);
    }
  }
  if (extent->surplus_bytes > 0) form["surplus"] = to_hex(packet->body.last(extent->surplus_bytes));
  if (Json motion = lludp_motion(values_, *message); !motion.empty()) form["motion"] = std::move(motion);
  form["template"] = template_name_;
  return form;
}

}  // namespace flockwire::tools
