#include "protocols/native/entity_record.hpp"

#include "protocols/native/datagrams.hpp"
#include "protocols/native/parts.hpp"
#include "protocols/native/source.hpp"

namespace flockwire::native {
namespace {

enum RecordFlag : std::uint8_t { record_on_globe = 1, record_removed = 2 };

/// The thirteen numbers of a Kinematics, in the record's order.
template <class State>
auto numbers_of(State& s) {
  return std::array{&s.position_m.x,     &s.position_m.y,   &s.position_m.z,      &s.attitude.w,
                    &s.attitude.x,       &s.attitude.y,     &s.attitude.z,        &s.velocity_mps.x,
                    &s.velocity_mps.y,   &s.velocity_mps.z, &s.body_rate_radps.x, &s.body_rate_radps.y,
                    &s.body_rate_radps.z};
}

}  // namespace

Bytes encode_record(const EntityRecord& record) {
  return make_bytes(max_datagram_bytes, [&](wire::ByteWriter& out) {
    Token id{};
    wire::ByteWriter(id).be(record.id);
    put_envelope(out, DatagramKind::record, id);
    out.u8(static_cast<std::uint8_t>((record.on_globe ? record_on_globe : 0) | (record.removed ? record_removed : 0)));
    out.be(to_stamp_us(record.stamp));
    for (const double* number : numbers_of(record.state)) out.be(*number);
    put_text(out, text_of(encode_description({.owner = record.owner, .identity = fit_identity(record.identity)})));
    std::array<std::uint8_t, max_part_bytes[controls_part]> controls{};
    put_text(out, text_of(encode_controls(record.controls, controls)));
  });
}

std::optional<EntityRecord> decode_record(ByteView datagram) {
  const auto envelope = open_envelope(datagram);
  if (!envelope || envelope->kind != DatagramKind::record || envelope->version != wire_version) return std::nullopt;
  wire::ByteReader in(envelope->body);
  EntityRecord record{.id = wire::ByteReader(envelope->token).be<EntityId>()};
  const std::uint8_t flags = in.u8();
  record.on_globe = (flags & record_on_globe) != 0;
  record.removed = (flags & record_removed) != 0;
  record.stamp =
      std::chrono::microseconds{std::clamp(in.be<std::int64_t>(), -Motion::max_stamp_us, Motion::max_stamp_us)};
  for (double* number : numbers_of(record.state)) *number = in.be<double>();
  auto description = decode_description(bytes_of(get_text(in, max_part_bytes[description_part])));
  record.controls = decode_controls(bytes_of(get_text(in, max_part_bytes[controls_part])));
  if (!in.ok() || !description || !geo::is_finite(record.state)) return std::nullopt;
  record.owner = description->owner;
  record.identity = std::move(description->identity);
  return record;
}

}  // namespace flockwire::native
