#pragma once

#include "tools/protocol.hpp"

#include <flockwire/lludp/scene.hpp>

#include <map>

namespace flockwire::tools {

/// The entities of every region in a capture, in the frame of the first region seen.
class RegionWatch {
 public:
  void observe(const capture::Datagram& datagram, const lludp::Packet& packet, world::Gateway& gateway);

 private:
  /// What one server sends to one client.
  struct Feed {
    lludp::Scene scene;
    /// Counts from 1, in order of appearance.
    std::uint64_t number = 0;
  };
  class Forwarder;

  void close(const Endpoint& server, const Endpoint& client, world::Gateway& gateway);

  std::map<std::pair<Endpoint, Endpoint>, Feed> feeds_;
  std::size_t feeds_seen_ = 0;
  std::optional<std::uint64_t> origin_handle_;
};

}  // namespace flockwire::tools
