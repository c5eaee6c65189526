#pragma once

#include "io/streams.hpp"
#include "protocols/flightgear/gateway/server.hpp"

#include <map>
#include <optional>
#include <vector>

namespace flockwire::server::fg {

/// Looks up the host names of relays and crossfeeds. It does so off the event loop, so that a slow name server holds
/// nothing up, and again each minute, so that a peer's new address needs no restart. Of several addresses, it finds
/// the one at which the peer listens.
class PeerFinder {
 public:
  /// `bound` is the address of the server's socket.
  PeerFinder(io::EventLoop& loop, Log& log, Server& server, const Settings& settings, const Address& bound);

 private:
  struct Search {
    std::unique_ptr<io::Lookup> lookup;
    std::optional<Endpoint> chosen;
    bool running = false;
    bool warned = false;
  };

  void look_up_all();
  void take_addresses(const std::string& name, const io::Lookup::Found& found);
  std::vector<Endpoint> candidates_among(std::vector<Endpoint> all, const std::optional<Endpoint>& chosen) const;

  io::EventLoop& loop_;
  Log& log_;
  Server& server_;
  Address bound_;
  std::map<std::string, Search> searches_;
  io::Timer timer_{loop_, [this] { look_up_all(); }};
};

}  // namespace flockwire::server::fg
