#include "protocols/native/parts.hpp"

#include "protocols/native/frames.hpp"

#include <flockwire/wire/quantiser.hpp>

#include <fmt/core.h>

namespace flockwire::native {
namespace {

using world::Controls;
constexpr wire::Quantiser ratio_steps{0, 1, 200};
constexpr wire::Quantiser rpm_steps{0, 65535, 65535};

void controls_fields(auto&& io, Controls& c) {
  for (float* ratio : {&c.gear, &c.flaps, &c.slats, &c.spoilers, &c.speed_brake, &c.thrust}) {
    auto step = static_cast<std::uint8_t>(ratio_steps.encode(*ratio));
    io(step);
    *ratio = static_cast<float>(std::min(ratio_steps.decode(step), 1.0));
  }
  auto rpm = static_cast<std::uint16_t>(rpm_steps.encode(c.engine_rpm));
  io(rpm, Flags{&c.nav_lights, &c.beacon, &c.strobes, &c.landing_lights, &c.taxi_lights, &c.on_ground});
  c.engine_rpm = rpm;
}

const schema::Message* read_type(wire::ByteReader& in, const schema::Template& messages) {
  const auto tag = static_cast<std::size_t>(get_varint(in, UINT32_MAX));
  return tag > 0 && tag <= messages.messages().size() ? &messages.messages()[tag - 1] : nullptr;
}

}  // namespace

Error detail::misfit_error(const schema::Message& message, const schema::Block& block,
                           const schema::Variable& variable) {
  const std::string path = fmt::format("{}.{}.{}", message.name, block.name, variable.name);
  if (variable.type == schema::Type::ranged) {
    return {fmt::format("{} must be from {} to {}", path, variable.min, variable.max), ErrorCode::invalid_argument};
  }
  return {fmt::format("{} is over its limit of {}", path, variable.max_length()), ErrorCode::too_large};
}

Result<> check_identity(const world::Identity& identity) {
  for (const IdentityText& text : identity_texts) {
    if ((identity.*text.member).size() > text.max_bytes) {
      return Error{fmt::format("an entity's {} may have at most {} bytes", text.label, text.max_bytes),
                   ErrorCode::too_large};
    }
  }
  return {};
}

Result<> check_markable(const world::Identity& identity) {
  if (has_room_for_marks(identity)) return check_identity(identity);
  return Error{fmt::format("to be teleported, attached or predicted, an entity's texts may have {} bytes in all",
                           max_marked_text_bytes),
               ErrorCode::too_large};
}

world::Identity fit_identity(world::Identity identity) {
  for (const IdentityText& text : identity_texts) {
    std::string& value = identity.*text.member;
    std::size_t size = std::min(value.size(), text.max_bytes);
    while (size > 0 && size < value.size() && (value[size] & 0xc0) == 0x80) --size;
    value.resize(size);
  }
  return identity;
}

ByteView encode_controls(Controls controls, std::array<std::uint8_t, 9>& buffer) {
  if (controls == Controls{}) return {};
  wire::ByteWriter out(buffer);
  controls_fields(FieldWriter{out}, controls);
  return out.written();
}

Controls decode_controls(ByteView bytes) {
  Controls controls;
  controls_fields(FieldReader{wire::ByteReader(bytes)}, controls);
  return controls;
}

Result<> check_size(const Payload& payload, std::string_view what, std::size_t max_bytes) {
  if (payload.bytes.size() <= max_bytes) return {};
  return Error{fmt::format("the {} has {} bytes, and the limit is {}", what, payload.bytes.size(), max_bytes),
               ErrorCode::too_large};
}

Result<> encode_payload(const Payload& payload, const schema::Template& messages, Bytes& into) {
  std::array<std::uint8_t, max_payload_tag_bytes + 1> tag{};
  wire::ByteWriter out(tag);
  const schema::Message* known = payload.type != nullptr ? messages.find_wire_id(payload.type->wire_id) : nullptr;
  if (payload.type != nullptr && (known == nullptr || known->name != payload.type->name)) {
    return Error{fmt::format("{} is not in the template given as the option `messages`", payload.type->name),
                 ErrorCode::not_found};
  }
  put_varint(out, known != nullptr ? known->index + 1 : 0);
  into.assign(out.written().begin(), out.written().end());
  into.insert(into.end(), payload.bytes.begin(), payload.bytes.end());
  return {};
}

bool is_trusted_payload(ByteView bytes, const schema::Template& messages) {
  wire::ByteReader in(bytes);
  const schema::Message* type = read_type(in, messages);
  return type != nullptr && type->trust == schema::Trust::trusted;
}

void decode_payload(ByteView bytes, const schema::Template& messages, Duration clock_offset, Payload& into) {
  wire::ByteReader in(bytes);
  into.type = read_type(in, messages);
  into.bytes.assign(in.rest().begin(), in.rest().end());
  into.clock_offset = clock_offset;
}

}  // namespace flockwire::native
