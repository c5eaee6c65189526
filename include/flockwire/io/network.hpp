#pragma once

// Host names and this machine's network interfaces.

#include <flockwire/core/address.hpp>

#include <string>
#include <vector>

namespace flockwire::io {

/// Looks up `HOST`, `HOST:PORT` or `[IPV6]:PORT`. It prefers addresses that this machine has a route to, and among
/// those IPv4. It can block. The port may be left out only if there is a default.
Result<Endpoint> resolve(std::string_view host_and_port, std::uint16_t default_port = 0);

/// What to bind in order to talk to `peer`: a free port, and loopback alone if that is enough.
Endpoint any_port_toward(const Endpoint& peer);

/// Whether a datagram for `to` is certain to arrive at a socket of this machine that is bound to `bound`.
bool reaches(const Endpoint& to, const Endpoint& bound);

struct Interface {
  std::string name;
  unsigned index = 0;
  std::vector<Address> addresses;
  bool loopback = false;
  bool multicast = false;
  /// The length of each address's network prefix, in the order of `addresses`.
  std::vector<unsigned> prefix_bits;

  bool operator==(const Interface&) const = default;
};

/// This machine's running network interfaces.
Result<std::vector<Interface>> list_interfaces();

}  // namespace flockwire::io
