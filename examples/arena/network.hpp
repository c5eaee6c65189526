#pragma once

#include <flockwire/core/node.hpp>
#include <flockwire/io/simulated_link.hpp>

#include <memory>

namespace arena {

/// Drives the game's server and clients, all on one thread. A game with one client and no bad link to simulate can use
/// session::Host and session::Guest instead.
class Network {
 public:
  virtual ~Network() = default;

  /// Both throw std::runtime_error if a socket cannot be opened. The nodes must outlive the network.
  virtual void add_server(flockwire::Node& server, const flockwire::Endpoint& at) = 0;
  virtual void add_client(flockwire::Node& client, const flockwire::Endpoint& server,
                          const flockwire::io::LinkProfile& link) = 0;
  /// Handles traffic for that long, and returns the time.
  virtual flockwire::Time run_for(flockwire::Duration span) = 0;
};

std::unique_ptr<Network> make_socket_network();
/// It has no sockets, and its time passes as fast as the machine can play.
std::unique_ptr<Network> make_virtual_network();

}  // namespace arena
