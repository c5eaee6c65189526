#pragma once

#include "io/streams.hpp"
#include "protocols/flightgear/gateway/server.hpp"

#include <map>

namespace flockwire::server::fg {

/// Looks up the host names of relays and crossfeeds. It does so off the event loop, so that a slow name server holds
/// nothing up, and again each minute, so that a peer's new address needs no restart.
class PeerFinder {
 public:
  PeerFinder(io::EventLoop& loop, Log& log, Server& server, const Settings& settings);

 private:
  struct Search {
    std::unique_ptr<io::Lookup> lookup;
    bool running = false;
    bool warned = false;
  };

  void look_up_all();
  void finish(const std::string& name, const Result<Endpoint>& found);

  io::EventLoop& loop_;
  Log& log_;
  Server& server_;
  std::map<std::string, Search> searches_;
  io::Timer timer_{loop_, [this] { look_up_all(); }};
};

}  // namespace flockwire::server::fg
