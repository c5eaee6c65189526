#pragma once

#include <flockwire/core/time.hpp>
#include <flockwire/raknet/message.hpp>

#include "base/reliability/sequence.hpp"

// The constants of RakNet's wire format. datagram.hpp, offline.hpp and control.hpp draw the packets.

namespace flockwire::raknet {

using reliability::Serial;
using Sequence24 = reliability::Sequence<24>;

/// RakNet's own message ids.
enum class Id : std::uint8_t {
  connected_ping = 0x00,
  unconnected_ping = 0x01,
  unconnected_ping_if_open = 0x02,
  connected_pong = 0x03,
  detect_lost_connections = 0x04,
  open_request_1 = 0x05,
  open_reply_1 = 0x06,
  open_request_2 = 0x07,
  open_reply_2 = 0x08,
  connection_request = 0x09,
  public_key_required = 0x0a,
  out_of_band = 0x0d,
  request_accepted = 0x10,
  attempt_failed = 0x11,
  already_connected = 0x12,
  new_incoming_connection = 0x13,
  no_free_connections = 0x14,
  disconnect = 0x15,
  banned = 0x17,
  invalid_password = 0x18,
  incompatible_version = 0x19,
  recently_connected = 0x1a,
  /// This and every higher id belongs to the application or a plugin.
  timestamp = 0x1b,
  unconnected_pong = 0x1c,
};

/// What RakNet counts for the IP and UDP headers, over IPv6 too.
inline constexpr std::size_t ip_udp_header_bytes = 28;
inline constexpr std::uint16_t smallest_mtu = 576;
inline constexpr std::uint16_t largest_mtu = 1492;
/// Minecraft Bedrock and the servers written for it speak this version and later ones.
inline constexpr std::uint8_t first_bedrock_version = 10;
inline constexpr std::size_t max_password_bytes = 255;
inline constexpr std::size_t timestamp_prefix_bytes = 9;

/// Room for any datagram that we send.
using DatagramBuffer = std::array<std::uint8_t, largest_mtu>;

/// The largest MTU that fits Ethernet with that family's real header.
inline std::uint16_t path_mtu_limit(const Endpoint& peer) {
  return peer.address.is_v4() ? largest_mtu : largest_mtu - 20;
}

/// Our clock as it goes on the wire. Instants before its origin wrap, as in RakNet.
inline std::uint64_t wire_ms(Time time) {
  return static_cast<std::uint64_t>(std::chrono::floor<std::chrono::milliseconds>(time.time_since_epoch()).count());
}

constexpr bool is_reliable(Reliability mode) {
  return mode >= Reliability::reliable;
}
constexpr bool is_sequenced(Reliability mode) {
  return mode == Reliability::unreliable_sequenced || mode == Reliability::reliable_sequenced;
}
constexpr bool has_channel(Reliability mode) {
  return is_sequenced(mode) || mode == Reliability::reliable_ordered;
}

/// An application message without its ID_TIMESTAMP prefix, and that prefix in the sender's clock.
struct Unprefixed {
  BitView data;
  std::optional<std::uint64_t> stamp_ms;
};

inline Unprefixed split_timestamp(BitView message) {
  if (message.bytes.size() <= timestamp_prefix_bytes || Id{message.bytes[0]} != Id::timestamp) return {message, {}};
  return {{message.bytes.subspan(timestamp_prefix_bytes), message.size_bits - 8 * timestamp_prefix_bytes},
          wire::load<std::uint64_t, std::endian::big>(&message.bytes[1])};
}

}  // namespace flockwire::raknet
