#include "protocols/raknet/control.hpp"

namespace flockwire::raknet {
namespace {

void describe_addresses(BitStreamWriter& out, const ControlMessage& message) {
  for (std::size_t i = 0; i < message.address_count; ++i) out(Endpoint{Address::any_v4(), 0});
}

/// Their number is not on the wire: they run until only the two times are left.
void describe_addresses(BitStreamReader& in, ControlMessage& message) {
  for (Endpoint unused; in.remaining_bits() > 2 * 64; ++message.address_count) in(unused);
}

void describe_control(auto& stream, auto& message) {
  std::uint8_t encrypted = 0;
  stream(message.id);
  switch (message.id) {
    case Id::connected_ping:
      return stream(message.time_ms);
    case Id::connected_pong:
      return stream(message.echoed_ms, message.time_ms);
    case Id::connection_request:
      return stream(message.guid, message.time_ms, encrypted);
    case Id::request_accepted:
    case Id::new_incoming_connection:
      stream(message.address);
      if (message.id == Id::request_accepted) stream(message.player);
      describe_addresses(stream, message);
      return stream(message.echoed_ms, message.time_ms);
    // A stock server cuts the guid off its invalid_password, so that is not read.
    case Id::invalid_password:
    case Id::public_key_required:
    case Id::detect_lost_connections:
    case Id::disconnect:
      return;
    default:
      return stream.fail();
  }
}

}  // namespace

std::optional<ControlMessage> read_control(ByteView message) {
  BitStreamReader in(message);
  ControlMessage control;
  describe_control(in, control);
  if (!in.ok()) return std::nullopt;
  if (control.id == Id::connection_request) control.password = message.subspan(in.offset_bits() / 8);
  return control;
}

ByteView write_control(const ControlMessage& message, DatagramBuffer& buffer) {
  BitStreamWriter out(buffer);
  describe_control(out, message);
  if (message.id == Id::invalid_password) out(message.guid);
  out.bytes(message.password);
  return out.written().bytes;
}

}  // namespace flockwire::raknet
