#pragma once

#include "tools/proxy/proxy.hpp"

#include <flockwire/io/udp_socket.hpp>

namespace flockwire::proxy {

struct RunOptions {
  Endpoint listen;
  Endpoint server;
  View view;
  std::optional<presenter::Release> release;
  /// Its addresses, or none.
  std::vector<Endpoint> time_server;
  /// May be empty.
  io::Tap server_tap;
};

/// Runs a Proxy on real sockets until the process is interrupted.
Result<> run(const RunOptions& options);

/// The options that point FlightGear at a socket of ours.
std::string flightgear_options(const Endpoint& listening);

}  // namespace flockwire::proxy
