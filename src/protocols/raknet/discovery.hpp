#pragma once

#include <flockwire/core/node.hpp>

#include "base/core/token_bucket.hpp"
#include "protocols/raknet/connection.hpp"
#include "protocols/raknet/offline.hpp"

namespace flockwire::raknet {

/// Unconnected pings, asked and answered.
class Discoverer {
 public:
  explicit Discoverer(ConnectionHost& host) : host_(host) {}

  Result<> set_advertisement(ByteView advertisement);
  void answer(const Endpoint& from, const OfflineMessage& ping, Time now, DatagramSink& out);

  void ask(const Endpoint& where) { to_ask_.push_back(where); }
  bool has_questions() const { return !to_ask_.empty(); }
  void send_questions(Time now, DatagramSink& out);
  /// Nothing unless it answers a recent question.
  std::optional<Discovery> read_answer(const Endpoint& from, const OfflineMessage& pong, Time now) const;

 private:
  /// Minecraft puts a length before its advertisement.
  bool prefixes_length() const { return host_.options.protocol_version >= 10; }

  ConnectionHost& host_;
  Bytes advertisement_;
  /// A pong is larger than its ping and goes to an unproven address, so it must be of little use as a reflector.
  TokenBucket answers_{500, 500};
  std::vector<Endpoint> to_ask_;
  std::deque<Time> asked_;
};

}  // namespace flockwire::raknet
