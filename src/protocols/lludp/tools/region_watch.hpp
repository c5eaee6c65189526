#pragma once

#include "protocols/lludp/tools/loss_counter.hpp"
#include "tools/protocol.hpp"

#include <flockwire/lludp/scene.hpp>

#include <map>

namespace flockwire::tools {

/// The entities of every region in a capture, in the frame of the first region seen.
class RegionWatch {
 public:
  void observe(const capture::Datagram& datagram, const lludp::Packet& packet, world::Gateway& gateway);
  /// That of the circuit which carries the entity. A server says nothing of an object at rest, so gaps prove nothing.
  std::optional<double> loss(world::Key entity) const;
  void add_warnings(std::vector<std::string>& lines) const;

 private:
  /// What one server sends to one client.
  struct Feed {
    lludp::Scene scene;
    /// Counts from 1, in order of appearance.
    std::uint64_t number = 0;
    LossCounter sequence;
  };
  class Forwarder;

  void close(const Endpoint& server, const Endpoint& client, world::Gateway& gateway);

  std::map<std::pair<Endpoint, Endpoint>, Feed> feeds_;
  std::size_t feeds_seen_ = 0;
  std::uint64_t over_limit_ = 0;
  /// The sum of Scene::refused() for the feeds that have closed.
  std::uint64_t refused_earlier_ = 0;
  std::uint64_t unplaced_earlier_ = 0;
  std::optional<std::uint64_t> origin_handle_;
};

}  // namespace flockwire::tools
