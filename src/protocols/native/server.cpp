#include <flockwire/native/server.hpp>

#include "protocols/native/discovery.hpp"
#include "protocols/native/reset.hpp"
#include "protocols/native/round_scheduler.hpp"
#include "protocols/native/server_entities.hpp"

#include <fmt/core.h>

#include <stdexcept>

namespace flockwire::native {
namespace {

/// A round serves this many clients and then returns, so that datagrams are read in between.
constexpr std::size_t clients_per_slice = 32;
/// A caller that takes this long to come back, such as a game's frame loop, gets the rest of the round at once.
constexpr Duration slow_return = std::chrono::milliseconds{8};
constexpr double offers_per_s = 100;

Result<> check_allowance(const Allowance& allowance) {
  if (!in_range(allowance.bytes_per_s, 1, 1e12))
    return Error{"allowance.bytes_per_s is not from 1 to 1e12", ErrorCode::invalid_argument};
  if (!in_range(allowance.max_range_m.value_or(0), 0, 1e15))
    return Error{"allowance.max_range_m is not from 0 to 1e15", ErrorCode::invalid_argument};
  return {};
}

const ServerOptions& checked(const ServerOptions& options) {
  const auto require = [](std::string_view name, double value, double low, double high) {
    if (in_range(value, low, high)) return;
    throw std::invalid_argument(fmt::format("ServerOptions: {} is {}, not from {} to {}", name, value, low, high));
  };
  require("position_step_m", options.position_step_m, min_position_step_m, max_position_step_m);
  require("rate_hz", options.rate_hz, min_rate_hz, max_rate_hz);
  require("cell_m", options.cell_m, 1e-3, 1e12);
  require("max_clients", options.max_clients, 0, 65536);
  require("max_message_bytes", options.max_message_bytes, 0, message_ceiling_bytes);
  require("timeout in seconds", to_seconds(options.timeout), min_timeout_s, max_timeout_s);
  if (options.tick_hz != 0) require("tick_hz", options.tick_hz, min_rate_hz, max_rate_hz);
  require("max_rewind in seconds", to_seconds(options.max_rewind), 0, to_seconds(from_stamp_us(History::span_us)));
  require("linger in seconds", to_seconds(options.linger), 0, max_timeout_s);
  require("resume_window in seconds", to_seconds(options.resume_window), 0, max_timeout_s);
  require("the length of lan_name", static_cast<double>(options.lan_name.size()), 0, max_name_bytes);
  if (const auto usable = check_allowance(options.allowance); !usable) {
    throw std::invalid_argument("ServerOptions: " + usable.error().message);
  }
  return options;
}

}  // namespace

/// Passes each datagram to the part that handles it, and takes clients from their admission to their removal.
class Server::State final : public ServerEntities {
 public:
  explicit State(const ServerOptions& given) : ServerEntities(checked(given)) {}

  void receive(const Endpoint& from, ByteView datagram, DatagramSink& out) {
    if (const auto id = packet_connection(datagram)) {
      RemoteClient* client = connections_.find(*id);
      if (client == nullptr || client->connection.closed()) return answer_unknown(from, *id, datagram, out);
      const bool was_elsewhere = from != client->connection.peer();
      client->connection.receive(from, datagram, now, out);
      if (was_elsewhere && from == client->connection.peer()) client->send_accept(make_reset_token(key, *id, from));
      return schedule(*client);
    }
    const Envelope envelope = open_envelope(datagram).value_or(Envelope{});
    if (envelope.kind == DatagramKind::hello || envelope.kind == DatagramKind::confirm) {
      return stopped_ ? count_drop(counters.unknown_connection) : handshake_.receive(from, envelope, now, out);
    }
    if (envelope.kind != DatagramKind::search || datagram.size() < request_bytes) return count_drop(counters.malformed);
    if (!options.lan_name.empty()) answer_search(from, envelope.token, out);
  }

  void advance(DatagramSink& out) {
    release_messages();
    if (now - std::exchange(last_advance_, now) >= slow_return) serve_round(SIZE_MAX, out);
    if (!rounds_.in_round() && now >= rounds_.next_round() && needs_rounds()) {
      changed = false;
      rounds_.begin(coming_round++, connections_, now);
      roster.announce_changes();
    }
    serve_round(clients_per_slice, out);
    while (RemoteClient* client = connections_.pop_due(now)) flush(*client, out);
  }

  Time next_deadline() const {
    if (rounds_.in_round()) return Time::min();
    return std::min(needs_rounds() ? rounds_.next_round() : never, connections_.next_deadline());
  }

  void schedule(RemoteClient& client) { connections_.schedule(client, rounds_.next_round()); }

  void shut_down(std::string_view reason) {
    stopped_ = true;
    for (const auto& [id, client] : connections_.all()) {
      client->dismiss({std::string(reason), ErrorCode::server_stopped},
                      roster.has(*client) ? options.linger : Duration{});
      schedule(*client);
    }
  }

  /// Sends the payload that has been encoded into `scratch`.
  Result<> send_encoded(RemoteClient& client, Delivery delivery) {
    auto sent = client.send_message(scratch, delivery);
    schedule(client);
    return sent;
  }

  const KeyPair key = options.key ? *options.key : KeyPair::generate();

 private:
  ServerHandshake::Setup handshake_setup() {
    const ServerInfo info{key.public_key,  !options.key,    !options.secret.empty(),  options.on_globe,
                          position_step_m, options.rate_hz, options.max_message_bytes};
    // Only the handshake can show whether a client is one that may take another's place.
    const bool may_replace = options.replace_same_key || options.resume_window > Duration{};
    return {
        key, options.secret, info,
        [this, may_replace](const Address& address) { return may_replace || connections_.has_room(address, options); },
        std::bind_front(&State::admit, this)};
  }

  void answer_unknown(const Endpoint& from, ConnectionId id, ByteView packet, DatagramSink& out) {
    count_drop(counters.unknown_connection);
    // A packet can overtake its confirm, and the token of a connection that is about to begin must stay secret.
    if (packet.size() <= reset_bytes || handshake_.awaits_confirm(from, id)) return;
    out.send(from, make_reset(packet, make_reset_token(key, id, from)));
  }

  void answer_search(const Endpoint& from, const Token& token, DatagramSink& out) {
    if (!offers_.take(now)) return count_drop(counters.rate_limited);
    const auto present = static_cast<std::uint32_t>(roster.clients().size());
    const Offer offer{options.lan_name, key.public_key, !options.secret.empty(), present, options.max_clients};
    out.send(from, make_datagram(DatagramKind::offer, token, {encode_fields(offer)}));
  }

  /// False if there is no room for the client.
  bool admit(const Endpoint& from, const ServerHandshake::Admission& admission, DatagramSink& out) {
    // Two handshakes drew the same id. The client starts again after a while.
    if (connections_.find(admission.connection) != nullptr) return true;
    const Greeting& greeting = admission.greeting;
    RemoteClient* const resumed = find_resumed(greeting);
    RemoteClient* const ghost = resumed != nullptr ? resumed : find_by_key(admission.client_key);
    if (!connections_.has_room(from.address, options, ghost)) return false;

    const ClientInfo info{resumed != nullptr ? resumed->id() : roster.new_id(),
                          greeting.name,
                          admission.client_key,
                          from,
                          options.allowance,
                          greeting.login_token,
                          ghost != nullptr ? std::optional(ghost->id()) : std::nullopt};
    const Connection::Setup setup{admission.connection,      admission.keys,    from, options.timeout,
                                  options.max_message_bytes, /*is_server=*/true};
    RemoteClient& client = connections_.add(std::make_unique<RemoteClient>(*this, info, setup));
    if (greeting.extended) client.connection.extend();
    if (Allowance allowance = options.allowance; passes(client, greeting, allowance)) {
      if (ghost != nullptr) {
        ghost->dismiss({"the same player has connected again", ErrorCode::replaced}, {});
        if (ghost == resumed) client.resume(*ghost);
        flush(*ghost, out);
      }
      client.accept(allowance, make_reset_token(key, admission.connection, from));
    }
    schedule(client);
    return true;
  }

  RemoteClient* find_resumed(const Greeting& greeting) const {
    if (!greeting.resume_token || !greeting.extended) return nullptr;
    return connections_.find_session(
        [&](const RemoteClient& client) { return roster.has(client) && client.has_token(*greeting.resume_token); });
  }

  RemoteClient* find_by_key(const Key& client_key) const {
    if (!options.replace_same_key) return nullptr;
    return connections_.find_session([&](const RemoteClient& client) { return client.key() == client_key; });
  }

  /// Asks the user and compares templates. A client that does not pass is told why.
  bool passes(RemoteClient& client, const Greeting& greeting, Allowance& allowance) {
    Result<> admitted = options.admit ? options.admit(client.info(), allowance) : Result<>{};
    if (admitted) admitted = check_allowance(allowance);
    if (!admitted) {
      client.refuse(control::Refuse{admitted.error().message});
      return false;
    }
    if (!greeting.has_template || greeting.template_digest == digest_) return true;
    if (!options.allow_added_messages || !greeting.extended) {
      client.refuse(control::Mismatch{messages.canonical_text()});
      return false;
    }
    client.send(control::Dictionary{{messages.canonical_text()}});
    return true;
  }

  /// A client whose connection has ended is removed, unless its session is kept for it.
  void flush(RemoteClient& client, DatagramSink& out) {
    client.connection.flush(now, out);
    if (!client.connection.closed() || client.awaits_resume()) return schedule(client);
    if (roster.has(client)) release_messages(client.id());
    release_entities(client);
    if (roster.has(client)) roster.leave(client);
    connections_.erase(client);
  }

  /// Even with no client, rounds give each entity its history.
  bool needs_rounds() const { return changed || !connections_.all().empty(); }

  void serve_round(std::size_t max_clients, DatagramSink& out) {
    for (; max_clients > 0 && rounds_.in_round(); --max_clients) {
      if (RemoteClient* client = rounds_.serve_next(connections_)) flush(*client, out);
    }
  }

  Key digest_ = template_digest(messages);
  ServerHandshake handshake_{handshake_setup(), counters};
  TokenBucket offers_{offers_per_s, offers_per_s};
  ConnectionTable connections_;
  RoundScheduler rounds_{options.rate_hz, options.cell_m, ticks};
  Time last_advance_{};
  bool stopped_ = false;
};

Server::Server(const ServerOptions& options) : Peer(std::make_unique<State>(options)) {}

Server::State& Server::state() const {
  return static_cast<State&>(common());
}

void Server::receive(const Endpoint& from, ByteView datagram, Time now, DatagramSink& out) {
  state().now = now;
  state().receive(from, datagram, out);
}

void Server::advance(Time now, DatagramSink& out) {
  state().now = now;
  state().advance(out);
}

Time Server::next_deadline() const {
  return state().next_deadline();
}

const Key& Server::public_key() const {
  return state().key.public_key;
}

std::vector<ClientInfo> Server::clients() const {
  std::vector<ClientInfo> all;
  for (const auto& entry : state().roster.clients()) all.push_back(entry.second->info());
  return all;
}

std::optional<ClientInfo> Server::client(ClientId id) const {
  const RemoteClient* remote = state().roster.find(id);
  return remote != nullptr ? std::optional(remote->info()) : std::nullopt;
}

std::optional<LinkStats> Server::link(ClientId client) const {
  RemoteClient* remote = state().roster.find(client);
  return remote != nullptr ? std::optional(remote->connection.stats()) : std::nullopt;
}

Result<> Server::send(ClientId to, const Payload& message, Delivery delivery) {
  State& s = state();
  RemoteClient* remote = s.roster.find(to);
  if (remote == nullptr) return no_such_client(to);
  if (auto encoded = encode_payload(message, s.messages, s.scratch); !encoded) return encoded;
  return s.send_encoded(*remote, delivery);
}

Result<> Server::broadcast(const Payload& message, Delivery delivery) {
  State& s = state();
  Result<> result = encode_payload(message, s.messages, s.scratch);
  if (!result) return result;
  const Entry* awaited = s.table.find(delivery.wait_for);
  for (const auto& [id, remote] : s.roster.clients()) {
    if (!remote->connection.open() || (awaited != nullptr && !awaited->source->visible_to(id))) continue;
    if (const auto sent = s.send_encoded(*remote, delivery); !sent) {
      result =
          Error{fmt::format("client {}: {}", static_cast<std::uint32_t>(id), sent.error().message), sent.error().code};
    }
  }
  return result;
}

Result<> Server::transfer(EntityId id, ClientId to) {
  State& s = state();
  Entry* entry = s.table.find(id);
  if (entry == nullptr) return s.find_owned(id).error();
  if (entry->entity.owner == to) return {};
  if (to != ClientId::server) {
    const RemoteClient* remote = s.roster.find(to);
    if (remote == nullptr) return no_such_client(to);
    if (!remote->can_own_more())
      return Error{"the client owns as many entities as its allowance permits", ErrorCode::limit_reached};
  }
  s.hand_over(*entry, to);
  return {};
}

Result<> Server::set_priority(EntityId id, double priority) {
  const Entry* entry = state().table.find(id);
  if (entry == nullptr) return state().find_owned(id).error();
  if (!in_range(priority, 0.01, 100)) return Error{"a priority is from 0.01 to 100", ErrorCode::invalid_argument};
  entry->source->priority = static_cast<float>(priority);
  return {};
}

Result<> Server::set_interest(ClientId client, const Interest& interest) {
  RemoteClient* remote = state().roster.find(client);
  if (remote == nullptr) return no_such_client(client);
  if (auto usable = control::check(interest); !usable) return usable;
  remote->view.set_interest(interest, true);
  return {};
}

std::optional<Interest> Server::interest(ClientId client) const {
  const RemoteClient* remote = state().roster.find(client);
  return remote != nullptr ? std::optional(remote->view.interest(remote->info().allowance)) : std::nullopt;
}

void Server::disconnect(ClientId client, std::string_view reason) {
  if (RemoteClient* remote = state().roster.find(client)) {
    remote->dismiss({std::string(reason), ErrorCode::kicked}, state().options.linger);
    state().schedule(*remote);
  }
}

void Server::shut_down(std::string_view reason) {
  state().shut_down(reason);
}

}  // namespace flockwire::native
