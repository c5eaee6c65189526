#include "protocols/native/client_handshake.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace flockwire::native {

ClientHandshake::ClientHandshake(const ClientOptions& options, const KeyPair& own, const KeyPair& ephemeral)
    : options_(options), noise_(start_noise(Noise::Role::initiator, own, ephemeral, options.secret)) {
  std::copy_n(ephemeral.public_key.begin(), token_.size(), token_.begin());
  request_ = make_datagram(DatagramKind::hello, token_, {Cookie{}, noise_.write({}).value_or(Bytes{})}, request_bytes);
}

Result<bool> ClientHandshake::receive(const Envelope& envelope) {
  if (envelope.token != token_) return false;
  if (envelope.kind == DatagramKind::refusal) return take_refusal(envelope);
  if (welcome_ || envelope.version != wire_version) return false;
  if (envelope.kind == DatagramKind::welcome) return take_welcome(envelope.body);
  if (envelope.kind != DatagramKind::challenge || envelope.body.size() != sizeof(Cookie)) return false;
  const ByteSpan cookie = ByteSpan(request_).subspan(envelope_bytes, sizeof(Cookie));
  if (text_of(envelope.body) == text_of(cookie)) return false;
  std::copy(envelope.body.begin(), envelope.body.end(), cookie.begin());
  return true;
}

Result<bool> ClientHandshake::take_welcome(ByteView message) {
  const auto payload = noise_.read(message);
  if (!payload) return false;
  auto welcome = decode_fields<Welcome>(*payload);
  if (!welcome) return Error{"the server's settings are out of range", ErrorCode::protocol_violation};
  welcome->server.key = noise_.remote_key();
  if (auto trusted = check_trust(welcome->server); !trusted) return trusted.error();

  const Greeting greeting{options_.name,     !options_.any_template, template_digest(options_.messages),
                          /*extended=*/true, options_.login_token,   options_.resume_token};
  const auto last_message = noise_.write(encode_fields(greeting, max_datagram_bytes));
  if (!last_message) return Error{"the server's key is unusable", ErrorCode::protocol_violation};
  request_ = make_datagram(DatagramKind::confirm, token_, {*last_message});
  welcome_ = welcome;
  return true;
}

Result<> ClientHandshake::check_trust(const ServerInfo& server) const {
  if (options_.server_key && *options_.server_key != server.key) {
    return Error{
        fmt::format("the server's key is {}, not the pinned {}", key_text(server.key), key_text(*options_.server_key)),
        ErrorCode::untrusted_server};
  }
  if (server.needs_secret && options_.secret.empty())
    return Error{"the server requires a shared secret", ErrorCode::wrong_secret};
  if (!server.needs_secret && !options_.secret.empty())
    return Error{"a secret was given, but the server has none", ErrorCode::wrong_secret};
  if (options_.server_key || !options_.trust) return {};
  if (const auto trusted = options_.trust(server); !trusted)
    return Error{trusted.error().message, ErrorCode::untrusted_server};
  return {};
}

Result<bool> ClientHandshake::take_refusal(const Envelope& envelope) const {
  switch (wire::ByteReader(envelope.body).be<Refusal>()) {
    case Refusal::version:
      return Error{fmt::format("the server speaks version {} of the protocol, and this client version {}",
                               envelope.version, wire_version),
                   ErrorCode::wrong_version};
    case Refusal::full:
      return Error{"the server is full", ErrorCode::server_full};
    case Refusal::secret:
      return Error{"the shared secret is wrong", ErrorCode::wrong_secret};
    case Refusal::reset:
      break;
  }
  return false;
}

}  // namespace flockwire::native
