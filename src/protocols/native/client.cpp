#include <flockwire/native/client.hpp>

#include "base/core/text.hpp"
#include "protocols/native/client_ticks.hpp"
#include "protocols/native/connector.hpp"
#include "protocols/native/reset.hpp"
#include "protocols/native/shared_clock.hpp"

#include <flockwire/schema/diff.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace flockwire::native {
namespace {

constexpr std::size_t max_differences_named = 8;
/// A reset may overtake the close frame that has the real reason, so it takes effect this much later, plus a round
/// trip.
constexpr Duration reset_delay = std::chrono::milliseconds{250};

/// Whether the two templates agree on every message that both have.
bool differ_only_by_messages(const schema::Template& ours, const schema::Template& theirs) {
  const auto differences = schema::diff(ours, theirs).differences;
  return std::all_of(differences.begin(), differences.end(), [](const schema::Difference& difference) {
    return difference.verdict != schema::Verdict::incompatible && difference.path.find('.') == std::string::npos;
  });
}

std::string describe_mismatch(const schema::Template& ours, const Result<schema::Template>& theirs) {
  std::string text = "this client's template differs from the server's";
  if (!theirs) return text + ", which it cannot read";
  const auto differences = schema::diff(ours, *theirs).differences;
  for (std::size_t i = 0; i < std::min(differences.size(), max_differences_named); ++i) {
    text += (i == 0 ? ": " : "; ") + printable(schema::to_string(differences[i]));
  }
  if (differences.size() > max_differences_named) {
    text += fmt::format("; and {} more", differences.size() - max_differences_named);
  }
  return text;
}

Result<> check_options(const ClientOptions& options) {
  if (options.name.size() > max_name_bytes)
    return Error{fmt::format("a name may have at most {} bytes", max_name_bytes), ErrorCode::too_large};
  if (!in_range(to_seconds(options.timeout), min_timeout_s, max_timeout_s)) {
    return Error{"timeout must be from two seconds to a day", ErrorCode::invalid_argument};
  }
  if (!in_range(to_seconds(options.linger), 0, max_timeout_s)) {
    return Error{"linger must be from zero to a day", ErrorCode::invalid_argument};
  }
  if (options.login_token.size() > max_login_token_bytes) {
    return Error{fmt::format("a login token may have at most {} bytes", max_login_token_bytes), ErrorCode::too_large};
  }
  return control::check(options.interest);
}

Error left_by_choice() {
  return {"the client left", ErrorCode::client_left};
}

}  // namespace

/// A client's progress from connecting to closed, and its side of the control channel.
class Client::State final : public ClientTicks {
 public:
  State(const Endpoint& server_address, const ClientOptions& given)
      : ClientTicks(given),
        options(given),
        address_(server_address),
        connector_(std::in_place, server_address, options) {
    // Until the server gives us an id, we must not pass for the server.
    self = ClientId{UINT32_MAX};
    if (given.any_template) messages = {};
    if (const auto usable = check_options(given); !usable) finish(usable.error());
  }

  void receive(const Endpoint& from, ByteView datagram, DatagramSink& out) {
    if (status == Status::closed) return;
    const auto id = packet_connection(datagram);
    if (connection && id == connection->id()) return connection->receive(from, datagram, now, out);
    const auto envelope = open_envelope(datagram);
    if (!envelope) return count_drop(id ? counters.unknown_connection : counters.malformed);
    if (reset_token_ && is_reset(*envelope, *reset_token_)) return take_reset();
    if (connector_) take_answer(*envelope);
  }

  void advance(DatagramSink& out) {
    if (connector_) connect(out);
    if (!connection || status == Status::closed) return;
    if (now >= reset_deadline())
      return finish({"the server has restarted, or has dropped this client", ErrorCode::server_restarted});
    if (status == Status::closing && !leave_by_) leave_by_ = now + options.linger;
    release_messages();
    finish_departures();
    clock_offset = clock_.steer(now);
    if (connection->open() && clock_.take_ping(now)) connection->ping();
    connection->flush(now, out);
    if (now >= round_deadline()) {
      replicate();
      connection->flush(now, out);
    }
    if (now >= close_deadline()) {
      connection->close(left_by_choice(), std::max(*leave_by_ - now, Duration{}));
      connection->flush(now, out);
    }
    if (connection->closed()) finish(refusal_.value_or(connection->reason()));
  }

  Time next_deadline() const {
    if (status == Status::closed) return never;
    const Time deadline = connector_ ? connector_->next_deadline() : never;
    if (!connection) return deadline;
    return std::min({deadline, connection->next_deadline(), round_deadline(), close_deadline(), reset_deadline(),
                     next_departure(), held.next_deadline(), connection->open() ? clock_.next_ping() : never});
  }

  void disconnect() {
    if (status == Status::connecting && !connection) return finish(left_by_choice());
    if (status == Status::closed) return;
    status = Status::closing;
    connector_.reset();
  }

  ClientOptions options;
  Status status = Status::connecting;
  Error reason;
  std::optional<control::Accept> accepted;
  ServerInfo server;
  bool interest_changed = false;

 private:
  void connect(DatagramSink& out) {
    if (connector_->timed_out(now)) {
      return finish(
          {fmt::format("{} {} within {:g} s", connection ? "could not finish connecting to" : "no answer from",
                       to_string(address_), to_seconds(options.connect_timeout)),
           ErrorCode::no_answer});
    }
    if (connection && connection->stats().bytes_received > 0) return connector_->handshake.reset();
    if (connector_->advance(now, out)) connection.reset();
  }

  void take_answer(const Envelope& envelope) {
    const auto welcomed = connector_->receive(envelope, now);
    if (!welcomed) return finish(welcomed.error());
    if (!*welcomed) return;
    const ClientHandshake& handshake = *connector_->handshake;
    server = handshake.welcome()->server;
    position_step_m = server.position_step_m;
    on_globe = server.on_globe;
    round_interval = from_seconds(1 / server.rate_hz);
    const Connection::Setup setup{handshake.welcome()->connection, handshake.keys(), address_, options.timeout,
                                  server.max_message_bytes};
    connection.emplace(setup, *this, counters, now);
  }

  /// Another server with the same key could be made to reveal the token, so ours gets the chance to answer a ping.
  void take_reset() {
    if (reset_deadline() != never) return;
    reset_ = {now + reset_delay + connection->stats().round_trip, connection->stats().packets_received};
    connection->ping();
  }

  Time reset_deadline() const {
    return reset_ && reset_->packets_received == connection->stats().packets_received ? reset_->deadline : never;
  }

  /// A change leaves at once, unless that would beat the server's rate on average.
  Time round_deadline() const { return terms && connection->open() && needs_round() ? next_round_ : never; }

  bool needs_round() const { return changed || interest_changed || connection->has_lost_snapshots(); }

  /// The last changes to entities go before the close frame, since one that was transferred to us outlives this client.
  Time close_deadline() const {
    if (status != Status::closing || !connection->open()) return never;
    const bool unsettled = terms && (needs_round() || connection->has_data_under_way());
    return unsettled && leave_by_ ? *leave_by_ : Time::min();
  }

  void replicate() {
    next_round_ = std::max(next_round_, now - round_interval / 2) + round_interval;
    if (std::exchange(interest_changed, false)) connection->send_control(control::encode(options.interest));
    for (const control::Remove& removal : std::exchange(removals, {}))
      connection->send_control(control::encode(removal));
    begin_round(connection->snapshots());
  }

  bool takes_snapshots() const override { return status == Status::connected; }
  bool takes_messages() const override { return status != Status::connecting && events.has_room(); }

  void on_clock(const ClockReading& reading) override {
    clock_.observe(reading, now);
    clock_offset = clock_.steer(now);
    become_connected();
  }

  void on_message(std::uint8_t channel, ByteView message) override {
    if (channel != control_channel) {
      const auto noted = NotedMessage::decode(message);
      return noted ? take_message({ClientId::server, channel}, *noted) : connection->close(violation("a message"));
    }
    const auto decoded = control::decode(message);
    if (!decoded) return connection->close(violation("a control message"));
    std::visit([this](const auto& content) { handle(content); }, *decoded);
  }

  void handle(const control::Accept& accept) {
    if (!accepted && accept.client != ClientId::server) accepted = accept;
    if (accept.extended) connection->extend();
    reset_token_ = accept.reset_token;
    become_connected();
  }
  void handle(const control::Refuse& refuse) {
    take_refusal({"the server refused this client: " + printable(refuse.reason), ErrorCode::refused});
  }
  void handle(const control::Mismatch& mismatch) {
    take_refusal(
        {describe_mismatch(messages, schema::Template::parse(mismatch.template_text)), ErrorCode::wrong_template});
  }
  void handle(const control::Dictionary& dictionary) {
    // Payloads point into the template, so it cannot be changed once there are any.
    if (accepted || std::exchange(has_dictionary_, true)) return connection->close(violation("a late template"));
    const auto theirs = schema::Template::parse(dictionary.template_text);
    if (!theirs || !differ_only_by_messages(messages, *theirs)) {
      return take_refusal({describe_mismatch(messages, theirs), ErrorCode::wrong_template});
    }
    messages = *theirs;
  }
  void handle(const control::Revoke& revocation) { revoke(revocation.entity, {revocation.reason, revocation.code}); }
  void handle(const control::Private& state) { take_private(state); }
  void handle(const Interest& /*only for servers*/) {}
  void handle(const control::Remove& /*only for servers*/) {}
  void handle(const control::Roster& roster) {
    for (const control::Roster::Entry& entry : roster.entries) {
      const auto known = others_.find(entry.client);
      if (entry.client == self || entry.joined == (known != others_.end())) continue;
      Event& event = events.push(entry.joined ? Event::Kind::joined : Event::Kind::left);
      event.client = entry.client;
      event.name = entry.joined ? entry.name : others_.extract(known).mapped();
      if (entry.joined && others_.size() < control::max_roster_entries) others_[entry.client] = entry.name;
    }
  }

  void take_refusal(Error why) {
    refusal_ = std::move(why);
    connection->close({"refused", ErrorCode::refused});
  }

  void become_connected() {
    if (status != Status::connecting || !accepted || !clock_.ready() || !connection->open()) return;
    status = Status::connected;
    connector_.reset();
    terms = accepted;
    self = accepted->client;
    table.skip_serials(accepted->last_serial);
    ticks.period = std::chrono::microseconds{accepted->tick_period_us};
    if (ticks.runs()) server.tick_hz = 1 / to_seconds(ticks.period);
    // A slot is free only once its removal is acknowledged, so the server never sees us over our allowance.
    connection->snapshots().configure(std::nullopt, accepted->max_entities);
    connection->replicas().limit_slots(max_slots);
    connection->send_control(control::encode(options.interest));
    interest_changed = false;
    events.push(Event::Kind::connected).client = self;
  }

  void finish(Error why) {
    if (status == Status::closed) return;
    status = Status::closed;
    reason = std::move(why);
    connector_.reset();
    clear();
    predictor.drop_character();
    Event& event = events.push(Event::Kind::disconnected);
    event.reason = reason.message;
    event.code = reason.code;
    event.undelivered_bytes = connection ? connection->undelivered_bytes() : 0;
  }

  Endpoint address_;

  /// Present while the status is `connecting`.
  std::optional<Connector> connector_;
  std::optional<Time> leave_by_;
  std::optional<Error> refusal_;
  bool has_dictionary_ = false;
  std::optional<ResetToken> reset_token_;
  /// A reset that has arrived. Any later packet from the server cancels it.
  struct Reset {
    Time deadline;
    std::uint64_t packets_received;
  };
  std::optional<Reset> reset_;

  SharedClock clock_;
  Time next_round_ = Time::min();
  std::map<ClientId, std::string> others_;
};

Client::Client(const Endpoint& server, const ClientOptions& options) : Peer(std::make_unique<State>(server, options)) {}

Client::State& Client::state() const {
  return static_cast<State&>(common());
}

void Client::receive(const Endpoint& from, ByteView datagram, Time now, DatagramSink& out) {
  state().now = now;
  state().receive(from, datagram, out);
}

void Client::advance(Time now, DatagramSink& out) {
  state().now = now;
  state().advance(out);
}

Time Client::next_deadline() const {
  return state().next_deadline();
}

Client::Status Client::status() const {
  return state().status;
}

const std::string& Client::reason() const {
  return state().reason.message;
}

ErrorCode Client::reason_code() const {
  return state().reason.code;
}

std::optional<ResumeToken> Client::resume_token() const {
  return state().accepted ? state().accepted->resume_token : std::nullopt;
}

bool Client::resumed() const {
  return state().accepted && state().accepted->resumed;
}

ClientId Client::id() const {
  return state().self;
}

const ServerInfo& Client::server() const {
  return state().server;
}

LinkStats Client::link() const {
  return state().connection ? state().connection->stats() : LinkStats{};
}

Result<> Client::send(const Payload& message, Delivery delivery) {
  State& s = state();
  if (s.status != Status::connected) return Error{"not connected", ErrorCode::not_connected};
  if (auto encoded = s.encode_untrusted(message); !encoded) return encoded;
  Result<> sent = s.connection->send(s.scratch, delivery);
  if (sent) s.observe({s.self, ClientId::server, delivery.channel}, s.scratch);
  return sent;
}

View Client::view(Time now) {
  return state().take_view(now);
}

Result<> Client::set_input(const Payload& input) {
  return state().set_input(input);
}

std::optional<Tick> Client::next_tick(Time now) {
  return state().take_tick(now);
}

const Character* Client::character() const {
  return state().predictor.present();
}

Result<EntityId> Client::predict_spawn(const world::Identity& identity, const Kinematics& state) {
  return this->state().predict_spawn(identity, state);
}

Result<> Client::set_interest(const Interest& interest) {
  if (auto usable = control::check(interest); !usable) return usable;
  State& s = state();
  s.interest_changed = s.interest_changed || interest != s.options.interest;
  s.options.interest = interest;
  return {};
}

void Client::disconnect() {
  state().disconnect();
}

}  // namespace flockwire::native
