#include "protocols/raknet/connection_table.hpp"

namespace flockwire::raknet {

void ConnectionTable::add(ConnectionHost& host, const ConnectionSetup& setup, Time now) {
  if (const auto old = by_endpoint_.find(setup.info.endpoint); old != by_endpoint_.end()) remove(*old->second);
  Entry& entry = by_id_.try_emplace(setup.info.id, host, setup, now).first->second;
  entry.timer = timers_.emplace(never, &entry);
  by_endpoint_.emplace(setup.info.endpoint, &entry);
  if (!setup.is_client) {
    players_.insert(setup.info.player);
    client_guids_.insert(setup.info.guid);
  }
  wake(entry);
}

void ConnectionTable::release(const ConnectionInfo& ended) {
  if (players_.erase(ended.player) != 0) client_guids_.erase(ended.guid);
}

void ConnectionTable::remove(Entry& entry) {
  if (entry.awake) std::erase(awake_, &entry);
  timers_.erase(entry.timer);
  by_endpoint_.erase(entry.connection.info().endpoint);
  by_id_.erase(ConnectionId{entry.connection.info().id});
}

const Connection* ConnectionTable::find(const Endpoint& endpoint) const {
  const auto found = by_endpoint_.find(endpoint);
  return found == by_endpoint_.end() ? nullptr : &found->second->connection;
}

const Connection* ConnectionTable::find(ConnectionId id) const {
  const auto found = by_id_.find(id);
  return found == by_id_.end() ? nullptr : &found->second.connection;
}

Connection* ConnectionTable::touch(const Endpoint& endpoint) {
  const auto found = by_endpoint_.find(endpoint);
  return found == by_endpoint_.end() ? nullptr : wake(*found->second);
}

Connection* ConnectionTable::touch(ConnectionId id) {
  const auto found = by_id_.find(id);
  return found == by_id_.end() ? nullptr : wake(found->second);
}

Connection* ConnectionTable::wake(Entry& entry) {
  if (!std::exchange(entry.awake, true)) awake_.push_back(&entry);
  return &entry.connection;
}

PlayerId ConnectionTable::next_player() {
  while (PlayerId{next_player_} == server_player || players_.contains(PlayerId{next_player_})) ++next_player_;
  return PlayerId{next_player_++};
}

void ConnectionTable::advance(Time now, DatagramSink& out) {
  for (auto timer = timers_.begin(); timer != timers_.end() && timer->first <= now; ++timer) wake(*timer->second);
  // A handler may wake connections again; they wait for the next call, so that this one always ends.
  advancing_.clear();
  advancing_.swap(awake_);
  for (Entry* entry : advancing_) {
    entry->awake = false;
    entry->connection.advance(now, out);
    if (entry->connection.is_gone()) {
      remove(*entry);
    } else if (const Time deadline = entry->connection.next_deadline(); deadline != entry->timer->first) {
      auto timer = timers_.extract(entry->timer);
      timer.key() = deadline;
      entry->timer = timers_.insert(std::move(timer));
    }
  }
}

Time ConnectionTable::next_deadline() const {
  if (!awake_.empty()) return Time::min();
  return timers_.empty() ? never : timers_.begin()->first;
}

}  // namespace flockwire::raknet
