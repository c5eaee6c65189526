// The LLUDP datagram. The sequence number, the message number and the acks are big-endian.
//
//   | flags u8 | sequence u32 | extra length u8 | message number | extra | blocks | acks u32 ... | ack count u8 |
//                                               |<--- zero-coded, if 0x80 is set -->|<---- if 0x10 is set ----->|
//
// The other flags are 0x40 for reliable and 0x20 for resent. A message number is `nn` for High frequency, `ff nn` for
// Medium, and `ff ff nn nn` for Low and Fixed.

#include <flockwire/lludp/packet.hpp>

#include "protocols/lludp/framing.hpp"
#include "protocols/lludp/zero_coding.hpp"

#include <lludp_builtin.hpp>

namespace flockwire::lludp {
namespace {

constexpr std::uint8_t zerocoded_flag = 0x80;
constexpr std::uint8_t reliable_flag = 0x40;
constexpr std::uint8_t resent_flag = 0x20;
constexpr std::uint8_t acks_flag = 0x10;

/// Room for a message number, the extra header and a body.
using Content = std::array<std::uint8_t, max_packet_bytes + 4>;

void write_content(const Packet& packet, wire::ByteWriter& out) {
  for (std::size_t left = number_bytes(packet.wire_id); left > 0; --left)
    out.u8(static_cast<std::uint8_t>(packet.wire_id >> (8 * (left - 1))));
  out.bytes(packet.extra);
  out.bytes(packet.body);
}

/// Runs of zeros cross from one part into the next, so the parts are joined before they are coded.
ByteView join_content(const Packet& packet, Content& room) {
  wire::ByteWriter joined(room);
  write_content(packet, joined);
  return joined.written();
}

std::uint32_t read_wire_id(wire::ByteReader& in) {
  std::uint32_t id = in.u8();
  if (id == 0xff) id = id << 8 | in.u8();
  if (id == 0xffff) id = id << 16 | in.be<std::uint16_t>();
  return id;
}

}  // namespace

std::string_view to_string(PacketError error) {
  switch (error) {
    case PacketError::too_short:
      return "the datagram ends before its message number does";
    case PacketError::too_long:
      return "the datagram is over the limit of 8192 bytes, or its buffer's size";
    case PacketError::expands_too_far:
      return "the zeros expand past the limit of 8192 bytes";
    case PacketError::acks_overlap_header:
      return "the appended acks leave no room for a message";
    case PacketError::extra_header_cut:
      return "the datagram ends inside its extra header";
    case PacketError::not_representable:
      break;
  }
  return "the message number is not valid, or there are over 255 acks or extra header bytes";
}

Result<Packet, PacketError> PacketReader::read(ByteView datagram) {
  if (datagram.size() <= header_bytes) return PacketError::too_short;
  if (datagram.size() > max_packet_bytes) return PacketError::too_long;
  const std::uint8_t flags = datagram[0];
  Packet packet{.sequence = wire::load<std::uint32_t, std::endian::big>(&datagram[1]),
                .zerocoded = (flags & zerocoded_flag) != 0,
                .reliable = (flags & reliable_flag) != 0,
                .resent = (flags & resent_flag) != 0};
  ByteView content = datagram.subspan(header_bytes);

  // The trailer is never zero-coded, so it must go first.
  if ((flags & acks_flag) != 0) {
    const std::size_t count = content.back();
    const std::size_t trailer_bytes = count * ack_bytes + 1;
    if (trailer_bytes >= content.size()) return PacketError::acks_overlap_header;
    wire::ByteReader trailer(content.last(trailer_bytes));
    for (std::size_t i = 0; i < count; ++i) acks_[i] = trailer.be<std::uint32_t>();
    packet.acks = std::span(acks_).first(count);
    content = content.first(content.size() - trailer_bytes);
  }
  if (packet.zerocoded) {
    const auto size =
        expand_zeros(content, ByteSpan(expanded_).first(max_packet_bytes - header_bytes + expansion_slack));
    if (!size) return PacketError::expands_too_far;
    content = ByteView(expanded_).first(*size);
  }

  wire::ByteReader in(content);
  packet.wire_id = read_wire_id(in);
  if (!in.ok()) return PacketError::too_short;
  packet.extra = in.bytes(datagram[header_bytes - 1]);
  if (!in.ok()) return PacketError::extra_header_cut;
  packet.body = in.rest();
  return packet;
}

Result<std::size_t, PacketError> write_packet(const Packet& packet, ByteSpan datagram) {
  const std::size_t number_size = number_bytes(packet.wire_id);
  if (number_size == 0 || packet.extra.size() > 255 || packet.acks.size() > 255) return PacketError::not_representable;
  if (header_bytes + number_size + packet.extra.size() + packet.body.size() > max_packet_bytes)
    return PacketError::too_long;

  wire::ByteWriter out(datagram.first(std::min(datagram.size(), max_packet_bytes)));
  out.u8(static_cast<std::uint8_t>((packet.zerocoded ? zerocoded_flag : 0) | (packet.reliable ? reliable_flag : 0) |
                                   (packet.resent ? resent_flag : 0) | (packet.acks.empty() ? 0 : acks_flag)));
  out.be(packet.sequence);
  out.u8(static_cast<std::uint8_t>(packet.extra.size()));
  if (packet.zerocoded) {
    Content room;
    code_zeros(join_content(packet, room), out);
  } else {
    write_content(packet, out);
  }
  for (const std::uint32_t ack : packet.acks) out.be(ack);
  if (!packet.acks.empty()) out.u8(static_cast<std::uint8_t>(packet.acks.size()));
  if (!out.ok()) return PacketError::too_long;
  return out.size();
}

std::size_t packet_size(std::uint32_t wire_id, ByteView body, bool zerocoded) {
  if (!zerocoded) return header_bytes + number_bytes(wire_id) + body.size();
  Content room;
  return header_bytes + zero_coded_size(join_content({.wire_id = wire_id, .body = body}, room));
}

bool worth_zerocoding(const schema::Message& message, ByteView body) {
  return message.encoding == schema::Encoding::zerocoded && body.size() <= max_packet_bytes &&
         packet_size(message.wire_id, body, true) < packet_size(message.wire_id, body, false);
}

const schema::Template& builtin_template() {
  return builtin::Messages::dictionary();
}

}  // namespace flockwire::lludp
