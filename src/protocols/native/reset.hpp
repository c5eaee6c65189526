#pragma once

// How a server that has restarted tells its former clients, though it has forgotten them and their keys. It is QUIC's
// stateless reset (RFC 9000, 10.3). Each client gets a secret reset token in its accept. The server can derive it again
// from its own key, and reveals it in answer to a packet of a connection that it does not have.
//
//     refusal envelope, whose token is that packet's header | u8 4 | 16-byte reset token

#include "protocols/native/handshake.hpp"

namespace flockwire::native {

/// It depends on the client's address, where the reset is sent, so that nobody can collect the tokens of others.
inline ResetToken make_reset_token(const KeyPair& server, ConnectionId connection, const Endpoint& client) {
  std::array<std::uint8_t, sizeof connection + sizeof client.port> numbers{};
  wire::ByteWriter out(numbers);
  out.be(connection);
  out.be(client.port);
  const Key digest = hmac_sha256(server.secret, {bytes_of("flockwire reset"), client.address.v6_bytes(), numbers});
  wire::ByteReader in(digest);
  return get_array<sizeof(ResetToken)>(in);
}

/// Only a longer packet is answered, so that a forged source address amplifies nothing. A ping is long enough.
inline constexpr std::size_t reset_bytes = envelope_bytes + sizeof(Refusal) + sizeof(ResetToken);

inline Bytes make_reset(ByteView packet, const ResetToken& token) {
  wire::ByteReader header(packet);
  const std::array reason{static_cast<std::uint8_t>(Refusal::reset)};
  return make_datagram(DatagramKind::refusal, get_array<sizeof(Token)>(header), {reason, token});
}

inline bool is_reset(const Envelope& envelope, const ResetToken& token) {
  wire::ByteReader in(envelope.body);
  return envelope.kind == DatagramKind::refusal && in.be<Refusal>() == Refusal::reset &&
         equal_in_constant_time(in.rest(), token);
}

}  // namespace flockwire::native
