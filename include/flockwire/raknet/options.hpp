#pragma once

// The settings and limits of a Peer.

#include <flockwire/core/time.hpp>

#include <cstdint>
#include <string>

namespace flockwire::raknet {

/// RakNet 4.081 joins the fragments of a large message in arrival order, so one lost fragment corrupts it.
enum class FragmentPacing : std::uint8_t {
  /// Pipelined to another flockwire peer, one at a time to any other.
  automatic,
  /// Each waits until the one before is acknowledged: safe with every peer, but one fragment per round trip.
  one_at_a_time,
  /// For peers known to join by index, as maintained forks do.
  pipelined,
};

/// A cookie makes a client prove its address before the server stores anything for it. Wireshark 4.0 takes a connection
/// that began with one for encrypted.
enum class CookiePolicy : std::uint8_t {
  /// Once clients arrive faster than one a second, after a burst of eight.
  when_busy,
  /// For servers on the open Internet.
  always,
  /// For clients that cannot return one.
  never,
};

struct PeerOptions {
  /// How many clients may be connected or connecting; with 0 this peer is only a client. At most 60000.
  std::size_t max_clients = 0;
  /// What clients must give, up to 255 bytes. It travels in clear.
  std::string password;
  /// 6 is RakNet 4; 10 and 11 are Minecraft Bedrock's. Both ends must agree.
  std::uint8_t protocol_version = 6;
  /// Address slots in a server's handshake: 0 means 10 for version 6 and 20 for the others. A client mirrors its
  /// server. A stock client that expects another count shifts timestamps wildly.
  std::uint8_t address_count = 0;
  CookiePolicy cookies = CookiePolicy::when_busy;
  /// From 576 to 1492, counting 28 bytes of IP and UDP header.
  std::uint16_t max_mtu = 1492;
  FragmentPacing fragment_pacing = FragmentPacing::automatic;
  /// After a loss, small reliable messages also ride in the next datagram, which saves a round trip at the next loss.
  bool repeat_when_lossy = true;
  /// For a handshake, for silence, and for reliable data to be acknowledged. At least two seconds.
  Duration timeout = std::chrono::seconds{10};

  // The limits are per connection.
  std::size_t max_message_bytes = 4 << 20;
  /// Waiting to be sent. Past this, send() refuses.
  std::size_t max_queued_bytes = 8 << 20;
  /// Received but not yet deliverable: unfinished, out of order, or waiting for the clock. Past this the connection
  /// ends.
  std::size_t max_held_bytes = 16 << 20;

  // The other end's limits, which it does not tell us. send() refuses what would pass them.
  std::size_t max_sent_fragments = SIZE_MAX;
  /// From 1 to 32.
  std::uint8_t sent_channels = 32;
};

/// For the servers and tools that were written anew for Minecraft Bedrock: go-raknet, RakLib and Cloudburst. It has the
/// lowest of their limits. It is not safe with RakNet's own code, because fragments are pipelined.
inline PeerOptions bedrock_profile() {
  return {.protocol_version = 11,
          .fragment_pacing = FragmentPacing::pipelined,
          .max_sent_fragments = 128,
          .sent_channels = 1};
}

}  // namespace flockwire::raknet
