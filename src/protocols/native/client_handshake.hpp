#pragma once

#include "protocols/native/handshake.hpp"

namespace flockwire::native {

/// The client's side of one attempt at the handshake.
class ClientHandshake {
 public:
  /// `options` must outlive it.
  ClientHandshake(const ClientOptions& options, const KeyPair& own, const KeyPair& ephemeral);

  /// The datagram to send, and to repeat until the server answers it.
  ByteView request() const { return request_; }
  /// Whether request() has changed. An error ends the attempt for good.
  Result<bool> receive(const Envelope& envelope);

  /// Set once the server has proven its key and been trusted.
  const std::optional<Welcome>& welcome() const { return welcome_; }
  SessionKeys keys() const { return noise_.split(); }

 private:
  Result<bool> take_welcome(ByteView message);
  Result<bool> take_refusal(const Envelope& envelope) const;
  Result<> check_trust(const ServerInfo& server) const;

  const ClientOptions& options_;
  Noise noise_;
  Token token_{};
  Bytes request_;
  std::optional<Welcome> welcome_;
};

}  // namespace flockwire::native
