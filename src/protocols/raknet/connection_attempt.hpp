#pragma once

#include <flockwire/core/node.hpp>

#include "protocols/raknet/connection.hpp"
#include "protocols/raknet/offline.hpp"

namespace flockwire::raknet {

/// A client's offline half of the handshake: finds the MTU, and returns the server's cookie.
class ConnectionAttempt {
 public:
  ConnectionAttempt(const ConnectionHost& host, ConnectionId id, const Endpoint& server, std::string_view password);

  /// True once setup() is complete.
  bool receive(const OfflineMessage& message, Time now, DatagramSink& out);
  void advance(Time now, DatagramSink& out);
  Time next_deadline() const { return failure_ ? Time::min() : next_try_; }

  void fail(DisconnectReason reason) { failure_ = failure_.value_or(reason); }
  std::optional<DisconnectReason> failure() const { return failure_; }
  const ConnectionSetup& setup() const { return setup_; }

 private:
  void send_request(Time now, DatagramSink& out);

  const ConnectionHost& host_;
  ConnectionSetup setup_;
  std::uint16_t mtu_limit_;
  std::optional<OfflineMessage> reply_1_;
  std::optional<DisconnectReason> failure_;
  unsigned probes_ = 0;
  Time next_try_ = Time::min();
  Time give_up_at_ = never;
  reliability::PauseGrace grace_;
};

}  // namespace flockwire::raknet
