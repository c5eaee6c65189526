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
/// Private states wait while this many control chunks are unacknowledged, so that only the latest of each is sent.
constexpr std::size_t max_control_backlog = 256;
/// A view may need the update before the limit on rewinding, and a round may repeat a lost one.
constexpr std::size_t spare_rewind_rounds = 8;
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
  for (const EntityId entity : view.owned()) touch_private(entity);
  if (view.character != EntityId{}) touch_private(view.character);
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
  if (const double rewind_s = to_seconds(server_.options.max_rewind); rewind_s > 0) {
    connection.snapshots().remember(static_cast<std::size_t>(rewind_s * server_.options.rate_hz) + spare_rewind_rounds);
  }
  connection.replicas().limit_slots(info_.allowance.max_entities);
  send_accept(token);
}

void RemoteClient::send_accept(const ResetToken& token) {
  if (!accepted_) return;
  send(control::Accept{id(), info_.allowance.may_spawn, info_.allowance.max_entities, token, connection.extended(),
                       info_.replaces == id(), last_serial_,
                       static_cast<std::uint32_t>(to_stamp_us(server_.ticks.period)), token_});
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
  has_had_round_ = true;
  view.refresh(info_, server_.table, server_.index, connection.snapshots(), round, server_.now);
  connection.snapshots().begin_round(round, info_.allowance.bytes_per_s * to_seconds(since_last));
  send_private_states();
  if (gets_reports()) send_report();
}

Result<> RemoteClient::send_message(ByteView message, Delivery delivery) {
  const Entry* awaited = delivery.wait_for != EntityId{} ? server_.table.find(delivery.wait_for) : nullptr;
  if (awaited != nullptr && !awaited->source->visible_to(id())) {
    return Error{"the entity to wait for is hidden from the client", ErrorCode::not_permitted};
  }
  // Waiting for an entity that is not on its way would only hold up the channel.
  if (awaited == nullptr || !view.covers(*awaited->source, info_)) delivery.wait_for = {};
  Result<> sent = connection.send(message, delivery);
  if (sent) server_.observe({ClientId::server, id(), delivery.channel}, message);
  return sent;
}

void RemoteClient::set_character(EntityId entity) {
  view.character = entity;
  view.invalidate();
  touch_character();
}

void RemoteClient::touch_character() {
  const TickClock& ticks = server_.ticks;
  if (ticks.runs()) character_changed_at_ = ticks.last().value_or(ticks.due_at(server_.to_stamp(server_.now)));
}

void RemoteClient::touch_private(EntityId entity) {
  if (!connection.extended() || !connection.open()) return;
  if (entity == view.character && server_.ticks.runs()) {
    touch_character();
    if (!private_sent_.contains(entity)) return;
  }
  private_due_.insert(entity);
}

Bytes RemoteClient::private_state_of(EntityId entity) const {
  const Entry* entry = server_.table.find(entity);
  const Payload* state = server_.private_state(entity);
  Bytes encoded;
  const bool allowed = entry != nullptr && state != nullptr && entry->source->confidant() == id();
  return allowed && encode_payload(*state, server_.messages, encoded) ? encoded : Bytes();
}

void RemoteClient::send_private_states() {
  while (!private_due_.empty() && connection.control_backlog() < max_control_backlog) {
    const EntityId entity = private_due_.extract(private_due_.begin()).value();
    // A character's goes in the reports, with the tick that it belongs to.
    const Bytes state = entity == view.character && server_.ticks.runs() ? Bytes() : private_state_of(entity);
    if (state.empty() && private_sent_.erase(entity) == 0) continue;
    if (!state.empty()) private_sent_.insert(entity);
    send(control::Private{entity, std::string(text_of(state))});
  }
}

bool RemoteClient::gets_reports() const {
  return connection.extended() && (inputs || character_changed_at_);
}

void RemoteClient::send_report() {
  const auto& tick = server_.ticks.last();
  if (!tick) return;
  ReportFrame report{.tick = *tick};
  if (inputs) inputs->fill_in(report);
  if (Entry* entry = server_.table.find(view.character)) {
    report.entity = view.character;
    report.state = server_.keep_exact(*entry).state;
    if (entry->marks) report.teleported_us = entry->marks->latest.teleported_us;
    if (!inputs || inputs->confirmed_tick() <= character_changed_at_)
      report.private_state = private_state_of(view.character);
  }
  connection.send_ticks(report.encode());
}

bool RemoteClient::on_ticks(ByteView body) {
  auto frame = InputsFrame::decode(body);
  if (!frame || !server_.ticks.runs()) return false;
  if (!inputs) inputs = std::make_unique<InputBuffer>(server_, id());
  inputs->add(std::move(*frame));
  return true;
}

bool RemoteClient::takes_messages() const {
  return takes_snapshots() && server_.events.has_room();
}

void RemoteClient::on_message(std::uint8_t channel, ByteView message) {
  if (channel != control_channel) {
    const auto noted = NotedMessage::decode(message);
    if (!noted) return connection.close(violation("a message"));
    if (is_trusted_payload(noted->payload, server_.messages)) return count_drop(server_.counters.refused_changes);
    return server_.take_message({id(), channel}, *noted);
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
    description->marks.spawn_key.reset();
    if (first) replica.handled_epoch = description->epoch;
    description->epoch = *replica.handled_epoch;
    if (first && description->epoch == 0 && server_.table.find(replica.id) == nullptr)
      return spawn(replica, *description, change);
  }
  Entry* entry = owned_entry(replica.id, replica.handled_epoch);
  if (entry == nullptr) return count_drop(server_.counters.refused_changes);
  if (description) server_.set_description(*entry, *description);
  if (change.moved) server_.set_motion(*entry, latest_motion(replica));
  server_.copy_parts(*entry, replica, first ? all_parts : change.parts);
  server_.count_update(replica, change);
  if (server_.report_updates) server_.report(Event::Kind::updated, *entry);
}

void RemoteClient::spawn(const Replica& replica, const Description& description, ReplicaChange change) {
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
  server_.count_update(replica, change);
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
