#include "protocols/native/handshake.hpp"

#include "protocols/native/frames.hpp"
#include "protocols/native/parts.hpp"

namespace flockwire::native {
namespace {

enum WelcomeFlag : std::uint8_t { temporary_key_flag = 1, needs_secret_flag = 2, on_globe_flag = 4 };

}  // namespace

Noise start_noise(Noise::Role role, const KeyPair& own, const KeyPair& ephemeral, std::string_view secret) {
  // An open server's secret is the empty text, so that there is one handshake to get right.
  return {role, bytes_of("flockwire native 1"), own, ephemeral,
          sha256({bytes_of("flockwire secret "), bytes_of(secret)})};
}

Key template_digest(const schema::Template& messages) {
  return sha256({bytes_of(messages.canonical_text())});
}

Bytes encode_welcome(const Welcome& welcome) {
  const ServerInfo& server = welcome.server;
  return make_bytes(32, [&](wire::ByteWriter& out) {
    out.be(welcome.connection);
    out.u8(static_cast<std::uint8_t>((server.key_is_temporary ? temporary_key_flag : 0) |
                                     (server.needs_secret ? needs_secret_flag : 0) |
                                     (server.on_globe ? on_globe_flag : 0)));
    out.be(server.position_step_m);
    out.be(server.rate_hz);
    out.be(server.max_message_bytes);
  });
}

std::optional<Welcome> decode_welcome(ByteView bytes) {
  wire::ByteReader in(bytes);
  Welcome welcome{.connection = in.be<ConnectionId>()};
  ServerInfo& server = welcome.server;
  const std::uint8_t flags = in.u8();
  server.key_is_temporary = (flags & temporary_key_flag) != 0;
  server.needs_secret = (flags & needs_secret_flag) != 0;
  server.on_globe = (flags & on_globe_flag) != 0;
  server.position_step_m = in.be<double>();
  server.rate_hz = in.be<double>();
  server.max_message_bytes = in.be<std::uint32_t>();
  if (!in.ok() || !in_range(server.position_step_m, min_position_step_m, max_position_step_m) ||
      !in_range(server.rate_hz, min_rate_hz, max_rate_hz) || server.max_message_bytes > message_ceiling_bytes) {
    return std::nullopt;
  }
  return welcome;
}

Bytes encode_greeting(const Greeting& greeting) {
  return make_bytes(2 + max_name_bytes + sizeof(Key), [&](wire::ByteWriter& out) {
    put_text(out, greeting.name);
    out.u8(greeting.template_digest ? 1 : 0);
    if (greeting.template_digest) out.bytes(*greeting.template_digest);
  });
}

std::optional<Greeting> decode_greeting(ByteView bytes) {
  wire::ByteReader in(bytes);
  Greeting greeting{.name = std::string(get_text(in, max_name_bytes))};
  if (in.u8() != 0) greeting.template_digest = get_array<sizeof(Key)>(in);
  if (!in.ok()) return std::nullopt;
  return greeting;
}

Bytes make_datagram(DatagramKind kind, const Token& token, std::initializer_list<ByteView> parts,
                    std::size_t min_bytes) {
  return make_bytes(max_datagram_bytes, [&](wire::ByteWriter& out) {
    put_envelope(out, kind, token);
    for (const ByteView part : parts) out.bytes(part);
    if (out.size() < min_bytes) out.zeros(min_bytes - out.size());
  });
}

}  // namespace flockwire::native
