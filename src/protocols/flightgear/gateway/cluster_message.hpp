// A pilot's message as it crosses the cluster, with what its own server knows of its delay. Numbers are little-endian.
//
//   u32 delay, µs | u32 its uncertainty, µs | u8 its basis | u8 was relayed | u8 count | u32 relay... | the message
#pragma once

#include "motion/delay_estimator.hpp"
#include "server/cluster/cluster.hpp"

#include <flockwire/core/address.hpp>
#include <flockwire/flightgear/message.hpp>

namespace flockwire::server::fg {

/// Some relays, by the hashes of their endpoints. If there are too many, it stands for all relays.
struct RelaySet {
  static constexpr std::size_t most = 32;

  void add(const Endpoint& relay);
  bool contains(const Endpoint& relay) const;

  std::uint8_t count = 0;
  std::array<std::uint32_t, most> hashes{};
};

struct ClusterMessage {
  using Buffer = std::array<std::uint8_t, 11 + sizeof(RelaySet::hashes) + flightgear::max_datagram_size>;

  static std::optional<ClusterMessage> parse(ByteView bytes);
  ByteView write(Buffer& buffer) const;

  motion::DelayEstimate delay;
  /// It came to its server from a relay, which cannot vouch for a callsign's owner.
  bool was_relayed = false;
  /// Those that its server has sent it to or got it from, to which a hub must not send it again.
  RelaySet relays;
  ByteView message;
};

/// Another server of the cluster stands in a pilot's origin as an address that no datagram comes from: its id in
/// 100::/64, which RFC 6666 sets aside for discarding.
Endpoint endpoint_of(cluster::ServerId server);
cluster::ServerId server_at(const Endpoint& endpoint);

}  // namespace flockwire::server::fg
