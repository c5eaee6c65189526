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

  /// Whether there is room for one more at `address`, once the client `replaced`, if any, has gone.
  bool has_room(const Address& address, const ServerOptions& limits, const RemoteClient* replaced = nullptr) const {
    const std::size_t freed = replaced != nullptr ? 1 : 0;
    const std::size_t freed_here = freed > 0 && host_of(replaced->first_address()) == host_of(address) ? 1 : 0;
    return clients_.size() - freed < limits.max_clients &&
           hosts_.count(host_of(address)) - freed_here < limits.max_clients_per_address;
  }

  /// A client with a session for which `matches(const RemoteClient&)`, or null.
  template <class Predicate>
  RemoteClient* find_session(const Predicate& matches) const {
    for (const auto& [id, client] : clients_) {
      if (client->has_session() && matches(*client)) return client.get();
    }
    return nullptr;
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
    const Time deadline = client.next_deadline();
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
