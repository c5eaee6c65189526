#pragma once

#include "protocols/native/event_queue.hpp"
#include "protocols/native/remote_client.hpp"

#include <map>

namespace flockwire::native {

/// The clients that are ready. It reports who joins and leaves, to the user and, if asked, to the other clients.
class Roster {
 public:
  Roster(EventQueue& events, bool announces) : events_(events), announces_(announces) {}

  /// Null for the server itself, and for a client that is not ready or has gone.
  RemoteClient* find(ClientId id) const {
    const auto found = clients_.find(id);
    return found == clients_.end() ? nullptr : found->second;
  }
  bool has(const RemoteClient& client) const { return find(client.id()) == &client; }
  const std::map<ClientId, RemoteClient*>& clients() const { return clients_; }

  ClientId new_id() {
    while (++last_id_ == 0 || clients_.contains(ClientId{last_id_})) {
    }
    return ClientId{last_id_};
  }

  void join(RemoteClient& client) {
    if (announces_ && !clients_.empty()) {
      control::Roster present;
      for (const auto& [id, other] : clients_) present.entries.push_back({id, true, other->info().name});
      client.send(present);
    }
    const bool is_new = clients_.try_emplace(client.id(), &client).second;
    report(is_new ? Event::Kind::joined : Event::Kind::resumed, client);
  }

  /// Gives the place of a client to the connection that resumes its session.
  void replace(RemoteClient& client) { clients_[client.id()] = &client; }
  void suspend(const RemoteClient& client) { report(Event::Kind::suspended, client); }

  void leave(const RemoteClient& client) {
    clients_.erase(client.id());
    report(Event::Kind::left, client);
  }

  /// Call once a round, so that a crowd arriving costs each client few messages.
  void announce_changes() {
    if (changes_.entries.empty()) return;
    const Bytes message = control::encode(std::exchange(changes_, {}));
    for (const auto& [id, client] : clients_) client->connection.send_control(message);
  }

 private:
  void report(Event::Kind kind, const RemoteClient& client) {
    Event& event = events_.push(kind);
    event.client = client.id();
    event.name = client.info().name;
    event.reason = client.connection.reason().message;
    event.code = client.connection.reason().code;
    if (client.connection.closed()) event.undelivered_bytes = client.connection.undelivered_bytes();
    const bool is_news = kind == Event::Kind::joined || kind == Event::Kind::left;
    if (announces_ && is_news) changes_.entries.push_back({event.client, kind == Event::Kind::joined, event.name});
  }

  EventQueue& events_;
  bool announces_;
  std::map<ClientId, RemoteClient*> clients_;
  std::uint32_t last_id_ = 0;
  control::Roster changes_;
};

}  // namespace flockwire::native
