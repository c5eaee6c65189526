// A Peer routes each datagram. Offline messages go to the Discoverer, to a ConnectionAttempt, or to the server's half
// of the handshake below. All others go to the Connection for their endpoint.

#include <flockwire/raknet/peer.hpp>

#include "protocols/raknet/connection_attempt.hpp"
#include "protocols/raknet/connection_table.hpp"
#include "protocols/raknet/discovery.hpp"
#include "protocols/raknet/identity.hpp"

#include <fmt/core.h>

namespace flockwire::raknet {
namespace {

void validate(const PeerOptions& options) {
  const auto require = [](bool holds, const char* rule) {
    if (!holds) throw std::invalid_argument(fmt::format("raknet::PeerOptions: {}", rule));
  };
  require(options.max_clients <= 60000, "max_clients must be at most 60000");
  require(options.password.size() <= max_password_bytes, "password must have at most 255 bytes");
  require(options.address_count <= max_address_count, "address_count must be at most 20");
  require(options.max_mtu >= smallest_mtu && options.max_mtu <= largest_mtu, "max_mtu must be from 576 to 1492");
  require(options.max_sent_fragments >= 1, "max_sent_fragments must be at least 1");
  require(options.sent_channels >= 1 && options.sent_channels <= channel_count, "sent_channels must be from 1 to 32");
  require(options.timeout >= std::chrono::seconds{2} && options.timeout <= std::chrono::hours{24},
          "timeout must be from two seconds to a day");
  require(options.max_message_bytes >= 1 && options.max_message_bytes <= 256 << 20,
          "max_message_bytes must be from 1 to 256 MiB");
  require(options.max_held_bytes >= 2 * options.max_message_bytes,
          "max_held_bytes must be at least twice max_message_bytes");
}

template <class Handler, class... Arguments>
void notify(const Handler& handler, const Arguments&... arguments) {
  if (handler) handler(arguments...);
}

}  // namespace

struct Peer::State final : ConnectionHost {
  void connected(const ConnectionInfo& connection) override { notify(on_connect, connection); }
  void settled(const Receipt& receipt) override { notify(on_receipt, receipt); }

  void deliver(const Envelope& envelope) override {
    const Handler& handler = handlers[envelope.message.data.bytes[0]];
    if (!handler && on_other) return on_other(envelope);
    const auto handled = handler ? handler(envelope) : Rejection::no_handler;
    if (handled) return;
    ++counters.rejected_messages;
    notify(on_rejected, envelope, handled.error());
  }

  void ended(const ConnectionInfo& connection, DisconnectReason reason, bool was_connected) override {
    table.release(connection);
    if (was_connected) {
      notify(on_disconnect, connection, reason);
    } else if (connection.player == server_player) {
      notify(on_connect_failed, connection, reason);
    }
  }

  SendResult check(const RawMessage& message, const SendOptions& how) const {
    if (message.data.size_bits < 8 || message.data.bytes[0] < UserId::first) return SendError::reserved_id;
    if (how.reliability > Reliability::reliable_sequenced || how.channel >= options.sent_channels ||
        how.priority > Priority::low || (how.receipt && is_sequenced(how.reliability))) {
      return SendError::bad_options;
    }
    if (message.data.bytes.size() > options.max_message_bytes) return SendError::too_large;
    return {};
  }

  const Connection* live_connection(const Endpoint& endpoint) const {
    const Connection* connection = table.find(endpoint);
    return connection != nullptr && !connection->has_ended() ? connection : nullptr;
  }

  void open(ConnectionSetup setup, Time now) {
    setup.paces_fragments = options.fragment_pacing == FragmentPacing::automatic
                                ? !is_flockwire_guid(setup.info.guid)
                                : options.fragment_pacing == FragmentPacing::one_at_a_time;
    table.add(*this, setup, now);
  }

  void receive_offline(const Endpoint& from, const OfflineMessage& message, Time now, DatagramSink& out) {
    if (message.id == Id::unconnected_ping || message.id == Id::unconnected_ping_if_open) {
      const std::size_t taken = message.id == Id::unconnected_ping ? 0 : table.client_count();
      if (taken < options.max_clients && !banned.contains(from.address)) discoverer.answer(from, message, now, out);
    } else if (message.id == Id::unconnected_pong) {
      if (const auto found = discoverer.read_pong(from, message, now)) notify(on_discovery, *found);
    } else if (message.id == Id::open_request_1 || message.id == Id::open_request_2) {
      DatagramBuffer buffer;
      if (const auto reply = answer_request(from, message, now)) out.send(from, write_offline(*reply, buffer));
    } else if (const auto attempt = attempts.find(from); attempt == attempts.end()) {
      ++counters.stray_datagrams;
    } else if (attempt->second.receive(message, now, out)) {
      open(attempt->second.setup(), now);
      attempts.erase(attempt);
    }
  }

  OfflineMessage refuse(Id why) {
    ++counters.refused_connections;
    return {.id = why, .guid = guid, .version = options.protocol_version};
  }

  std::optional<OfflineMessage> answer_request(const Endpoint& from, const OfflineMessage& request, Time now) {
    if (banned.contains(from.address)) return refuse(Id::banned);
    const std::uint16_t mtu = std::min({request.mtu, options.max_mtu, path_mtu_limit(from)});
    OfflineMessage reply_1{.id = Id::open_reply_1, .guid = guid, .mtu = mtu};
    if (wants_cookie(now)) reply_1.cookie = cookies.make(from, now);
    if (request.id == Id::open_request_1) {
      if (request.version != options.protocol_version) return refuse(Id::incompatible_version);
      // The reply is padded to the request's size, which tests the MTU of the way back without amplifying traffic.
      reply_1.padded = true;
      return reply_1;
    }
    if (request.cookie && !cookies.accepts(from, *request.cookie, now)) {
      ++counters.bad_cookies;
      return std::nullopt;
    }
    if (!request.cookie && live_connection(from) == nullptr) {
      if (reply_1.cookie) return reply_1;
      unproven_clients.take(now);
    }
    return admit({.endpoint = from, .guid = request.guid, .mtu = std::max(mtu, smallest_mtu)}, now);
  }

  bool wants_cookie(Time now) const {
    if (options.cookies != CookiePolicy::when_busy) return options.cookies == CookiePolicy::always;
    return !TokenBucket(unproven_clients).take(now);
  }

  std::optional<OfflineMessage> admit(ConnectionInfo client, Time now) {
    if (const Connection* known = live_connection(client.endpoint)) {
      if (!known->awaits_request() || known->info().guid != client.guid) return refuse(Id::already_connected);
      client = known->info();
    } else {
      if (table.has_client(client.guid)) return refuse(Id::already_connected);
      if (table.client_count() >= options.max_clients) return refuse(Id::no_free_connections);
      if (const auto ours = attempts.find(client.endpoint); ours != attempts.end()) {
        // Each is calling the other. The one with the lower guid stays the client.
        if (guid < client.guid) return std::nullopt;
        ours->second.fail(DisconnectReason::already_connected);
      }
      client.id = ConnectionId{++last_connection};
      client.player = table.next_player();
      open({.info = client}, now);
    }
    return OfflineMessage{.id = Id::open_reply_2, .guid = guid, .mtu = client.mtu, .address = client.endpoint};
  }

  void advance_attempts(Time now, DatagramSink& out) {
    for (auto next = attempts.begin(); next != attempts.end();) {
      const auto attempt = next++;
      attempt->second.advance(now, out);
      const auto reason = attempt->second.failure();
      if (!reason) continue;
      const ConnectionInfo info = attempt->second.setup().info;
      attempts.erase(attempt);
      notify(on_connect_failed, info, *reason);
    }
  }

  ConnectionTable table;
  std::map<Endpoint, ConnectionAttempt> attempts;
  std::uint64_t last_connection = 0;
  Discoverer discoverer{*this};
  Cookies cookies;
  /// Clients admitted without a cookie: one a second, after a burst of eight.
  TokenBucket unproven_clients{1, 8};
  std::set<Address> banned;

  std::array<Handler, 256> handlers;
  std::function<void(const Envelope&)> on_other;
  std::function<void(const Envelope&, Rejection)> on_rejected;
  std::function<void(const ConnectionInfo&)> on_connect;
  std::function<void(const ConnectionInfo&, DisconnectReason)> on_disconnect;
  std::function<void(const ConnectionInfo&, DisconnectReason)> on_connect_failed;
  std::function<void(const Receipt&)> on_receipt;
  std::function<void(const Discovery&)> on_discovery;
};

Peer::Peer(const PeerOptions& options) : state_(std::make_unique<State>()) {
  validate(options);
  state_->options = options;
  state_->guid = make_guid();
}

Peer::~Peer() = default;

Result<ConnectionId> Peer::connect(const Endpoint& server, std::string_view password) {
  if (password.size() > max_password_bytes) return Error{"a RakNet password has at most 255 bytes"};
  if (server.port == 0 || server.address.is_any() || server.address.is_multicast()) {
    return Error{fmt::format("{} is not the address and port of one server", to_string(server))};
  }
  if (state_->live_connection(server) != nullptr || state_->attempts.contains(server)) {
    return Error{fmt::format("already connected or connecting to {}", to_string(server))};
  }
  const ConnectionId id{++state_->last_connection};
  state_->attempts.try_emplace(server, *state_, id, server, password);
  return id;
}

void Peer::disconnect(ConnectionId connection) {
  if (Connection* found = state_->table.touch(connection)) return found->close();
  for (auto& entry : state_->attempts) {
    if (entry.second.setup().info.id == connection) entry.second.fail(DisconnectReason::closed_locally);
  }
}

void Peer::disconnect_all() {
  state_->table.touch_all([](Connection& connection) { connection.close(); });
  for (auto& entry : state_->attempts) entry.second.fail(DisconnectReason::closed_locally);
}

void Peer::set_banned(const Address& address, bool banned) {
  if (banned) {
    state_->banned.insert(address);
  } else {
    state_->banned.erase(address);
  }
}

void Peer::discover(const Endpoint& where) {
  state_->discoverer.ping(where);
}

Result<> Peer::set_advertisement(ByteView advertisement) {
  return state_->discoverer.set_advertisement(advertisement);
}

SendResult Peer::send_raw(ConnectionId to, const RawMessage& message, const SendOptions& options) {
  if (const auto valid = state_->check(message, options); !valid) return valid;
  Connection* connection = state_->table.touch(to);
  return connection == nullptr ? SendError::not_connected : connection->send(message, options);
}

SendResult Peer::broadcast_raw(const RawMessage& message, const SendOptions& options, ConnectionId except) {
  if (const auto valid = state_->check(message, options); !valid) return valid;
  SendResult result;
  state_->table.touch_all([&](Connection& connection) {
    if (connection.info().id == except) return;
    const auto sent = connection.send(message, options);
    const bool promised = is_reliable(options.reliability) || options.receipt;
    if (!sent && sent.error() == SendError::queue_full && promised) connection.abort(DisconnectReason::overloaded);
    if (!sent && sent.error() == SendError::too_large) result = sent;
  });
  return result;
}

void Peer::add_handler(std::uint8_t id, Handler handler) {
  if (state_->handlers[id])
    throw std::logic_error(fmt::format("raknet::Peer: message id {} already has a handler", id));
  state_->handlers[id] = std::move(handler);
}

void Peer::on_other(std::function<void(const Envelope&)> handler) {
  state_->on_other = std::move(handler);
}
void Peer::on_rejected(std::function<void(const Envelope&, Rejection)> handler) {
  state_->on_rejected = std::move(handler);
}
void Peer::on_connect(std::function<void(const ConnectionInfo&)> handler) {
  state_->on_connect = std::move(handler);
}
void Peer::on_disconnect(std::function<void(const ConnectionInfo&, DisconnectReason)> handler) {
  state_->on_disconnect = std::move(handler);
}
void Peer::on_connect_failed(std::function<void(const ConnectionInfo&, DisconnectReason)> handler) {
  state_->on_connect_failed = std::move(handler);
}
void Peer::on_receipt(std::function<void(const Receipt&)> handler) {
  state_->on_receipt = std::move(handler);
}
void Peer::on_discovery(std::function<void(const Discovery&)> handler) {
  state_->on_discovery = std::move(handler);
}

Guid Peer::guid() const {
  return state_->guid;
}

std::vector<ConnectionInfo> Peer::connections() const {
  std::vector<ConnectionInfo> all;
  state_->table.for_each([&](const Connection& connection) {
    if (connection.is_connected()) all.push_back(connection.info());
  });
  return all;
}

std::optional<ConnectionStats> Peer::stats(ConnectionId connection) const {
  const Connection* found = state_->table.find(connection);
  return found != nullptr && found->is_connected() ? std::optional(found->stats()) : std::nullopt;
}

const PeerCounters& Peer::counters() const {
  return state_->counters;
}

void Peer::receive(const Endpoint& from, ByteView datagram, Time now, DatagramSink& out) {
  if (is_offline(datagram)) {
    if (const auto message = read_offline(datagram)) return state_->receive_offline(from, *message, now, out);
    ++state_->counters.malformed_datagrams;
  } else if (Connection* connection = state_->table.touch(from)) {
    connection->receive(datagram, now, out);
  } else {
    ++state_->counters.stray_datagrams;
  }
}

void Peer::advance(Time now, DatagramSink& out) {
  state_->discoverer.send_pings(now, out);
  state_->advance_attempts(now, out);
  state_->table.advance(now, out);
}

Time Peer::next_deadline() const {
  Time deadline = state_->discoverer.has_pings_to_send() ? Time::min() : state_->table.next_deadline();
  for (const auto& entry : state_->attempts) deadline = std::min(deadline, entry.second.next_deadline());
  return deadline;
}

}  // namespace flockwire::raknet
