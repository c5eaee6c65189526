// A pilot's message as it crosses the cluster, with what its own server knows of its delay. Numbers are little-endian.
//
//   u32 delay, µs | u32 its uncertainty, µs | u8 its basis | u8 flags | the message
#pragma once

#include "motion/delay_estimator.hpp"
#include "server/cluster/cluster.hpp"

#include <flockwire/core/address.hpp>
#include <flockwire/flightgear/message.hpp>

namespace flockwire::server::fg {

struct ClusterMessage {
  using Buffer = std::array<std::uint8_t, 10 + flightgear::max_datagram_size>;

  static std::optional<ClusterMessage> parse(ByteView bytes);
  ByteView write(Buffer& buffer) const;

  motion::DelayEstimate delay;
  /// Its server has relays of its own, so a hub that passed it to relays too could send them copies.
  bool is_on_relays = false;
  /// It came to its server from a relay, which cannot vouch for a callsign's owner.
  bool was_relayed = false;
  ByteView message;
};

/// Another server of the cluster stands in a pilot's origin as an address that no datagram comes from: its id in
/// 100::/64, which RFC 6666 sets aside for discarding.
Endpoint endpoint_of(cluster::ServerId server);
cluster::ServerId server_at(const Endpoint& endpoint);

}  // namespace flockwire::server::fg
