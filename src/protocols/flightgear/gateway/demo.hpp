#pragma once

#include "server/demo_flight.hpp"

#include <flockwire/flightgear/client.hpp>

#include <vector>

namespace flockwire::server::fg {

/// Where the formation is and how to join it, in sentences.
std::vector<std::string> describe_demo(const Endpoint& server);

/// Flies the demo's formation on a server, as ordinary clients that share a socket.
class Demo final : public Node {
 public:
  explicit Demo(const Endpoint& server);

  /// They fly a fixed path, so they need not listen.
  void receive(const Endpoint& /*from*/, ByteView /*datagram*/, Time /*now*/, DatagramSink& /*out*/) override {}
  void advance(Time now, DatagramSink& out) override;
  Time next_deadline() const override { return clients_.front().next_deadline(); }

 private:
  std::vector<flightgear::Client> clients_;
};

}  // namespace flockwire::server::fg
