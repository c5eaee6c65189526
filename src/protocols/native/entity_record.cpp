#include "protocols/native/entity_record.hpp"

#include "protocols/native/parts.hpp"
#include "protocols/native/source.hpp"

namespace flockwire::native {
namespace {

/// The part of a record before its description.
void motion_fields(auto&& io, EntityRecord& record) {
  std::int64_t stamp_us = to_stamp_us(record.stamp);
  auto& [position, q, velocity, rate] = record.state;
  io(Flags{&record.on_globe, &record.removed}, stamp_us, position, q.w, q.x, q.y, q.z, velocity, rate);
  record.stamp = from_stamp_us(stamp_us);
}

}  // namespace

Bytes encode_record(EntityRecord record) {
  return make_bytes(max_datagram_bytes, [&](wire::ByteWriter& out) {
    Token id{};
    wire::ByteWriter(id).be(record.id);
    put_envelope(out, DatagramKind::record, id);
    motion_fields(FieldWriter{out}, record);
    put_text(out,
             text_of(encode_fields<Description>({.owner = record.owner, .identity = fit_identity(record.identity)})));
    std::array<std::uint8_t, max_part_bytes[controls_part]> controls{};
    put_text(out, text_of(encode_controls(record.controls, controls)));
    if (!record.custom.blank()) record.custom.fields(FieldWriter{out}, max_state_bytes);
  });
}

std::optional<EntityRecord> decode_record(ByteView datagram) {
  const auto envelope = open_envelope(datagram);
  if (!envelope || envelope->kind != DatagramKind::record || envelope->version != wire_version) return std::nullopt;
  FieldReader reader{wire::ByteReader(envelope->body)};
  wire::ByteReader& in = reader.in;
  EntityRecord record{.id = wire::ByteReader(envelope->token).be<EntityId>()};
  motion_fields(reader, record);
  auto description = decode_fields<Description>(bytes_of(get_text(in, max_part_bytes[description_part])));
  record.controls = decode_controls(bytes_of(get_text(in, max_part_bytes[controls_part])));
  if (in.remaining() > 0) record.custom.fields(reader, max_state_bytes);
  if (!in.ok() || !description || !geo::is_finite(record.state)) return std::nullopt;
  record.owner = description->owner;
  record.identity = std::move(description->identity);
  return record;
}

}  // namespace flockwire::native
