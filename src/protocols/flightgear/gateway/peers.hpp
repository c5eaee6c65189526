#pragma once

// The other servers that this one sends to. A relay exchanges pilots with it, and a crossfeed only gets copies.

#include <flockwire/core/address.hpp>
#include <flockwire/core/time.hpp>

#include <optional>
#include <vector>

namespace flockwire::server::fg {

struct PeerName {
  /// Reads `HOST`, `HOST:PORT` or `[IPV6]:PORT`. It looks nothing up.
  static Result<PeerName> parse(std::string_view text);

  std::string host;
  std::uint16_t port = 5000;
};

std::string to_string(const PeerName& name);

/// A relay or crossfeed.
struct Peer {
  /// What the player list calls it: an address, or a host name up to its first dot.
  std::string_view short_name() const;

  PeerName name;
  /// Absent until the name has been looked up.
  std::optional<Endpoint> endpoint;
  /// All that the name has. The peer may send from any of them, whichever we send to.
  std::vector<Endpoint> known_as;
  std::uint64_t received = 0;
  std::uint64_t sent = 0;
  std::optional<Time> heard_at;
  /// Whether one of its pilots has the sender of the message being routed in range.
  bool wanted = false;
  /// The message that was last routed went to it, or came from it.
  bool served = false;
};

using PeerIndex = std::uint16_t;
inline constexpr PeerIndex no_peer = 0xffff;

/// Makes `peers` those of `names`, and keeps what is known of those that stay.
void update_peers(std::vector<Peer>& peers, const std::vector<std::string>& names);

/// Finds a peer by its address, as a NAT may change the port. The port decides between peers that share an address.
PeerIndex find_peer(const std::vector<Peer>& peers, const Endpoint& from);

}  // namespace flockwire::server::fg
