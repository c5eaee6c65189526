#include "protocols/native/tools/payload_fields.hpp"

#include "base/core/text.hpp"

#include <flockwire/schema/reader.hpp>

#include <nlohmann/json.hpp>

namespace flockwire::tools {
namespace {

struct NativeValueToJson {
  template <class Number>
  requires std::is_arithmetic_v<Number> Json operator()(Number value) const { return value; }
  Json operator()(const schema::Vector3& v) const { return {v.x, v.y, v.z}; }
  Json operator()(const schema::Vector4& v) const { return {v.x, v.y, v.z, v.w}; }
  Json operator()(const schema::Vector3d& v) const { return {v.x, v.y, v.z}; }
  Json operator()(const schema::Quaternion& q) const { return {q.x, q.y, q.z}; }
  Json operator()(const schema::Uuid& uuid) const { return to_string(uuid); }
  Json operator()(const schema::IpAddress& address) const { return to_string(address); }
  Json operator()(Time time) const { return to_seconds(time.time_since_epoch()); }
  Json operator()(ByteView bytes) const { return to_hex(bytes); }
};

Json native_blocks(const schema::Message& message, const schema::Reader& values) {
  Json blocks = Json::object();
  for (std::size_t position = 0; position < message.blocks.size(); ++position) {
    const schema::Block& block = message.blocks[position];
    Json entries = Json::array();
    for (std::size_t entry = 0; entry < values.count(position); ++entry) {
      Json& fields = entries.emplace_back(Json::object());
      for (std::size_t i = 0; i < block.variables.size(); ++i) {
        fields[std::string(block.variables[i].name)] =
            std::visit(NativeValueToJson{}, values.value(position, i, entry));
      }
    }
    blocks[std::string(block.name)] = std::move(entries);
  }
  return blocks;
}

}  // namespace

Json native_payload_fields(const native::RecordedPayload& recorded, const schema::Template& messages) {
  Json fields{{"type", printable(recorded.type)}, {"size", recorded.size}};
  const native::Payload payload{messages.find(recorded.type), {recorded.bytes.begin(), recorded.bytes.end()}};
  const auto body = payload.plain_body();
  if (schema::Reader values; body && values.read(*payload.type, *body)) {
    fields["blocks"] = native_blocks(*payload.type, values);
  } else {
    fields["bytes"] = to_hex(payload.bytes);
  }
  return fields;
}

}  // namespace flockwire::tools
