#pragma once

#include <flockwire/core/node.hpp>

#include "base/core/token_bucket.hpp"
#include "protocols/raknet/connection.hpp"
#include "protocols/raknet/offline.hpp"

namespace flockwire::raknet {

/// Sends unconnected pings to find servers, and answers those of others with our advertisement.
class Discoverer {
 public:
  explicit Discoverer(ConnectionHost& host) : host_(host) {}

  Result<> set_advertisement(ByteView advertisement);
  void answer(const Endpoint& from, const OfflineMessage& ping, Time now, DatagramSink& out);

  void ping(const Endpoint& where) { to_ping_.push_back(where); }
  bool has_pings_to_send() const { return !to_ping_.empty(); }
  void send_pings(Time now, DatagramSink& out);
  /// Nothing unless it answers a recent ping.
  std::optional<Discovery> read_pong(const Endpoint& from, const OfflineMessage& pong, Time now) const;

 private:
  /// Minecraft puts a length before its advertisement.
  bool prefixes_length() const { return host_.options.protocol_version >= first_bedrock_version; }

  ConnectionHost& host_;
  Bytes advertisement_;
  /// A pong is larger than its ping and goes to an unproven address, so we limit them to 500 a second, which makes us
  /// of little use as a reflector.
  TokenBucket pong_budget_{500, 500};
  std::vector<Endpoint> to_ping_;
  std::deque<Time> ping_times_;
};

}  // namespace flockwire::raknet
