#include "protocols/native/remote_client.hpp"

#include "protocols/native/server_entities.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

namespace flockwire::native {
namespace {

using namespace std::chrono_literals;

/// Long enough to send a large template over a poor link.
constexpr Duration refusal_linger = 8s;
// How far from the server's time a client may date its motion.
constexpr Duration oldest_stamp = 10s;
constexpr Duration newest_stamp = 250ms;

}  // namespace

RemoteClient::RemoteClient(ServerEntities& server, ClientInfo client, const Connection::Setup& setup)
    : connection(setup, *this, server.counters, server.now),
      server_(server),
      info_(std::move(client)),
      admitted_at_(server.now) {}

ClientInfo RemoteClient::info() const {
  ClientInfo current = info_;
  current.address = connection.peer();
  return current;
}

void RemoteClient::resume(RemoteClient& former) {
  // A new epoch makes the snapshots give each entity to the new connection, as in a transfer.
  for (const EntityId entity : std::set(former.view.owned())) server_.hand_over(*server_.table.find(entity), id());
  view = std::exchange(former.view, {});
  view.invalidate();
  token_ = former.token_;
  last_serial_ = former.last_serial_;
  server_.roster.replace(*this);
}

void RemoteClient::dismiss(const Error& reason, Duration linger) {
  dismissed_ = true;
  if (suspended_until_) suspended_until_ = Time::min();
  connection.close(reason, linger);
}

bool RemoteClient::awaits_resume() {
  if (!suspended_until_) {
    const bool dropped_out = connection.reason().code == ErrorCode::timed_out && !dismissed_;
    if (!dropped_out || !token_ || !server_.roster.has(*this)) return false;
    suspended_until_ = server_.now + server_.options.resume_window;
    server_.roster.suspend(*this);
  }
  return server_.now < *suspended_until_;
}

void RemoteClient::accept(const Allowance& allowance, const ResetToken& token) {
  info_.allowance = allowance;
  info_.allowance.max_entities = std::min(allowance.max_entities, control::max_owned_entities);
  accepted_ = true;
  const bool resumable = connection.extended() && server_.options.resume_window > Duration{};
  if (resumable && !token_) token_ = random_bytes<sizeof(ResumeToken)>();
  connection.snapshots().configure(id(), max_slots);
  connection.replicas().limit_slots(info_.allowance.max_entities);
  send_accept(token);
}

void RemoteClient::send_accept(const ResetToken& token) {
  if (!accepted_) return;
  send(control::Accept{id(), info_.allowance.may_spawn, info_.allowance.max_entities, token, connection.extended(),
                       info_.replaces == id(), last_serial_, token_});
}

void RemoteClient::refuse(const control::Message& why) {
  ++server_.counters.refused_clients;
  send(why);
  connection.close({"the server refused this client", ErrorCode::refused}, refusal_linger);
}

void RemoteClient::begin_round(Round round, Duration since_last) {
  if (!ready_ && server_.now - admitted_at_ > server_.options.timeout) {
    connection.close({"the client never said that it was ready", ErrorCode::timed_out});
  }
  if (!takes_snapshots()) return;
  view.refresh(info_, server_.table, server_.index, connection.snapshots(), round, server_.now);
  connection.snapshots().begin_round(round, info_.allowance.bytes_per_s * to_seconds(since_last));
}

bool RemoteClient::takes_messages() const {
  return takes_snapshots() && server_.events.has_room();
}

void RemoteClient::on_message(std::uint8_t channel, ByteView message) {
  if (channel != control_channel) {
    if (is_trusted_payload(message, server_.messages)) return count_drop(server_.counters.refused_changes);
    return server_.report_message(id(), channel, message);
  }
  const auto decoded = message.size() <= max_chunk_bytes ? control::decode(message) : std::nullopt;
  if (const auto* removal = decoded ? std::get_if<control::Remove>(&*decoded) : nullptr) {
    if (Entry* entry = owned_entry(removal->entity, removal->epoch)) server_.vanish(*entry);
    return;
  }
  const Interest* interest = decoded ? std::get_if<Interest>(&*decoded) : nullptr;
  if (interest == nullptr) return connection.close(violation("a control message"));
  view.set_interest(*interest, false);
  if (accepted_ && connection.open() && !std::exchange(ready_, true)) server_.roster.join(*this);
}

void RemoteClient::on_change(Replica& replica, ReplicaChange change) {
  const bool first = !replica.handled_epoch;
  std::optional<Description> description;
  if (first || (change.parts >> description_part & 1) != 0) {
    description = decode_fields<Description>(replica.parts[description_part]);
    if (!description) return connection.close(violation("an entity's description"));
    description->owner = id();
    if (first) replica.handled_epoch = description->epoch;
    description->epoch = *replica.handled_epoch;
    if (first && description->epoch == 0 && server_.table.find(replica.id) == nullptr)
      return spawn(replica, *description);
  }
  Entry* entry = owned_entry(replica.id, replica.handled_epoch);
  if (entry == nullptr) return count_drop(server_.counters.refused_changes);
  if (description) server_.set_description(*entry, *description);
  if (change.moved) server_.set_motion(*entry, latest_motion(replica));
  server_.copy_parts(*entry, replica, first ? all_parts : change.parts);
  ++server_.counters.updates_received;
  if (server_.report_updates) server_.report(Event::Kind::updated, *entry);
}

void RemoteClient::spawn(const Replica& replica, const Description& description) {
  Result<> allowed = server_.check_may_spawn();
  if (!can_own_more())
    allowed =
        Error{fmt::format("a client may own {} entities", info_.allowance.max_entities), ErrorCode::limit_reached};
  if (!info_.allowance.may_spawn) allowed = Error{"this client may not spawn entities", ErrorCode::not_permitted};
  if (creator_of(replica.id) != id()) allowed = Error{"the id is another side's", ErrorCode::not_permitted};
  if (!allowed) {
    ++server_.counters.refused_changes;
    return send(control::Revoke{replica.id, allowed.error().message, allowed.error().code});
  }
  last_serial_ = std::max(last_serial_, static_cast<std::uint32_t>(replica.id));
  Entry& entry = server_.table.insert(replica.id);
  server_.publish(entry, description, latest_motion(replica));
  server_.copy_parts(entry, replica, all_parts);
  ++server_.counters.updates_received;
  server_.report(Event::Kind::appeared, entry);
}

void RemoteClient::on_remove(const Replica& replica) {
  if (Entry* entry = owned_entry(replica.id, replica.handled_epoch)) server_.vanish(*entry);
}

Entry* RemoteClient::owned_entry(EntityId entity, std::optional<std::uint32_t> epoch) const {
  Entry* entry = server_.table.find(entity);
  return entry != nullptr && entry->entity.owner == id() && entry->epoch == epoch ? entry : nullptr;
}

Motion RemoteClient::latest_motion(const Replica& replica) const {
  Motion motion = replica.history[0].motion;
  const Duration now = server_.now.time_since_epoch();
  motion.stamp_us = std::clamp(motion.stamp_us, to_stamp_us(now - oldest_stamp), to_stamp_us(now + newest_stamp));
  return motion;
}

}  // namespace flockwire::native
