#pragma once

// The work of `flockwire netsim`.

#include "base/core/random.hpp"

#include <flockwire/io/simulated_link.hpp>
#include <flockwire/io/udp_socket.hpp>

#include <map>

namespace flockwire::io {

struct LinkPreset {
  std::string_view name;
  LinkProfile profile;
};

std::span<const LinkPreset> link_presets();

/// Passes datagrams between clients and one server, through a pair of SimulatedLinks for each client.
class LinkEmulator {
 public:
  static constexpr std::size_t max_clients = 256;

  struct Options {
    Endpoint listen;
    Endpoint server;
    LinkProfile upstream;
    LinkProfile downstream;
    std::uint64_t seed = 1;
  };

  static Result<std::unique_ptr<LinkEmulator>> open(EventLoop& loop, const Options& options);
  LinkEmulator(EventLoop& loop, const Options& options, std::unique_ptr<UdpSocket> listener);

  Endpoint local() const { return listener_->local(); }
  /// The sums over both directions and all clients.
  LinkCounters counters() const;
  /// The datagrams that were dropped because there were `max_clients` others already.
  std::uint64_t refused() const { return refused_; }

 private:
  struct Client {
    /// Each client has a socket of its own, so that the server can tell the clients apart.
    std::unique_ptr<UdpSocket> socket;
    SimulatedLink upstream;
    SimulatedLink downstream;
    Time active_at;
  };

  Client* find_or_admit(const Endpoint& from, Time now);
  void deliver();

  EventLoop& loop_;
  Options options_;
  Random seeds_;
  std::unique_ptr<UdpSocket> listener_;
  std::map<Endpoint, Client> clients_;
  LinkCounters departed_;
  std::uint64_t refused_ = 0;
  Timer timer_;
};

}  // namespace flockwire::io
