#pragma once

#include "server/cluster/wire.hpp"

#include <map>

namespace flockwire::server::cluster {

/// The other servers that have lately been heard, and how their clocks stand to ours.
class Peers {
 public:
  static constexpr std::size_t max_servers = 1024;
  /// A server has then missed two summaries.
  static constexpr std::chrono::seconds silence_of_the_dead{11};

  struct Peer {
    std::string name;
    Time heard_at{};
    std::uint64_t received = 0;
    std::uint64_t sequence = 0;
    /// Our clock when its fastest messages arrive, minus its clock when it sent them.
    Duration fastest{};
  };
  struct Verdict {
    enum class Kind : std::uint8_t { first_heard, fresh, late, copy, no_room };
    Kind kind;
    Arrival arrival{};
  };

  Verdict note(const Envelope& envelope, Duration own_nats_delay, Time arrived_at);
  void set_name(ServerId server, std::string name) { peers_.at(server).name = std::move(name); }
  /// Forgets those that have been silent for too long, and gives them.
  std::vector<ServerId> expire(Time now);

  std::string name_of(ServerId server) const;
  const std::map<ServerId, Peer>& all() const { return peers_; }

 private:
  std::map<ServerId, Peer> peers_;
};

}  // namespace flockwire::server::cluster
