#include "protocols/native/discovery.hpp"

#include "protocols/native/handshake.hpp"
#include "protocols/native/parts.hpp"

namespace flockwire::native {

Bytes make_search(const Token& token) {
  return make_datagram(DatagramKind::search, token, {}, question_bytes);
}

Bytes make_offer(const Token& token, const Offer& offer) {
  return make_bytes(question_bytes, [&](wire::ByteWriter& out) {
    put_envelope(out, DatagramKind::offer, token);
    out.bytes(offer.key);
    out.u8(offer.needs_secret ? 1 : 0);
    put_varint(out, offer.clients);
    put_varint(out, offer.max_clients);
    put_text(out, offer.name);
  });
}

std::optional<Offer> read_offer(ByteView datagram, const Token& token) {
  const auto envelope = open_envelope(datagram);
  if (!envelope || envelope->kind != DatagramKind::offer || envelope->version != wire_version ||
      envelope->token != token) {
    return std::nullopt;
  }
  wire::ByteReader in(envelope->body);
  Offer offer;
  offer.key = get_array<sizeof(Key)>(in);
  offer.needs_secret = (in.u8() & 1) != 0;
  offer.clients = static_cast<std::uint32_t>(get_varint(in, UINT32_MAX));
  offer.max_clients = static_cast<std::uint32_t>(get_varint(in, UINT32_MAX));
  offer.name = get_text(in, max_name_bytes);
  if (!in.ok()) return std::nullopt;
  return offer;
}

}  // namespace flockwire::native
