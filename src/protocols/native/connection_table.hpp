#pragma once

#include "protocols/native/remote_client.hpp"
#include "protocols/native/server_handshake.hpp"

#include <queue>

namespace flockwire::native {

/// Owns every client that has completed the handshake. It finds them by connection id, counts them by host, and keeps
/// their timers.
class ConnectionTable {
 public:
  RemoteClient* find(ConnectionId id) const {
    const auto found = clients_.find(id);
    return found == clients_.end() ? nullptr : found->second.get();
  }
  const auto& all() const { return clients_; }

  bool has_room(const Address& address, const ServerOptions& limits) const {
    return clients_.size() < limits.max_clients && hosts_.count(host_of(address)) < limits.max_clients_per_address;
  }

  RemoteClient& add(std::unique_ptr<RemoteClient> client) {
    hosts_.insert(host_of(client->first_address()));
    const ConnectionId id = client->connection.id();
    return *(clients_[id] = std::move(client));
  }

  void erase(const RemoteClient& client) {
    hosts_.erase(hosts_.find(host_of(client.first_address())));
    clients_.erase(client.connection.id());
  }

  /// Every round flushes every client, so only what is due before `next_round` needs a timer.
  void schedule(RemoteClient& client, Time next_round) {
    const Time deadline = client.connection.next_deadline();
    if (deadline >= std::min(client.scheduled, next_round)) return;
    client.scheduled = deadline;
    timers_.emplace(deadline, client.connection.id());
  }

  /// The next client whose timer has run out, or null. A timer that an earlier one has replaced is skipped.
  RemoteClient* pop_due(Time now) {
    while (!timers_.empty() && timers_.top().first <= now) {
      const auto [time, id] = timers_.top();
      timers_.pop();
      RemoteClient* client = find(id);
      if (client == nullptr || client->scheduled != time) continue;
      client->scheduled = never;
      return client;
    }
    return nullptr;
  }

  Time next_deadline() const { return timers_.empty() ? never : timers_.top().first; }

 private:
  using Timer = std::pair<Time, ConnectionId>;

  std::unordered_map<ConnectionId, std::unique_ptr<RemoteClient>> clients_;
  std::multiset<Address> hosts_;
  std::priority_queue<Timer, std::vector<Timer>, std::greater<>> timers_;
};

}  // namespace flockwire::native
