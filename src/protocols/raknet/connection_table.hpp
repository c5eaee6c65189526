#pragma once

#include "protocols/raknet/connection.hpp"

#include <map>
#include <set>
#include <unordered_map>

namespace flockwire::raknet {

/// A Peer's connections: finds them, numbers their players, and advances only those that have something to do.
class ConnectionTable {
 public:
  /// Replaces one that lingers at the same endpoint.
  void add(ConnectionHost& host, const ConnectionSetup& setup, Time now);
  /// Frees what a connection holds besides its endpoint.
  void release(const ConnectionInfo& ended);

  const Connection* find(const Endpoint& endpoint) const;
  const Connection* find(ConnectionId id) const;
  /// As find(), for a change: the connection will be advanced.
  Connection* touch(const Endpoint& endpoint);
  Connection* touch(ConnectionId id);

  /// Oldest first. `visit` must not add connections.
  void touch_all(auto&& visit) {
    for (auto& entry : by_id_) visit(*wake(entry.second));
  }
  void for_each(auto&& visit) const {
    for (const auto& entry : by_id_) visit(entry.second.connection);
  }

  std::size_t client_count() const { return players_.size(); }
  bool has_client(Guid guid) const { return client_guids_.contains(guid); }
  /// Numbers go round all 65535 values, so that a message about a player who has left does not hit a newcomer.
  PlayerId next_player();

  void advance(Time now, DatagramSink& out);
  Time next_deadline() const;

 private:
  struct Entry;
  using Timers = std::multimap<Time, Entry*>;
  struct Entry {
    Entry(ConnectionHost& host, const ConnectionSetup& setup, Time now) : connection(host, setup, now) {}

    Connection connection;
    Timers::iterator timer;
    bool awake = false;
  };

  Connection* wake(Entry& entry);
  void remove(Entry& entry);

  std::map<ConnectionId, Entry> by_id_;
  std::unordered_map<Endpoint, Entry*> by_endpoint_;
  std::set<PlayerId> players_;
  std::set<Guid> client_guids_;
  std::uint16_t next_player_ = 0;
  Timers timers_;
  std::vector<Entry*> awake_;
  std::vector<Entry*> advancing_;
};

}  // namespace flockwire::raknet
