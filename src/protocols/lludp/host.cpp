// A Host finds each packet's Session, checks the message against the template, and hands it to the application.

#include <flockwire/lludp/host.hpp>

#include "base/schema/language.hpp"
#include "protocols/lludp/framing.hpp"
#include "protocols/lludp/session.hpp"

#include <lludp_builtin.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace flockwire::lludp {
namespace {

/// What circuits and sessions send or act on, whether or not the host's template has it.
constexpr std::array own_messages{
    &builtin::PacketAck::description,
    &builtin::StartPingCheck::description,
    &builtin::CompletePingCheck::description,
    &builtin::UseCircuitCode::description,
    &builtin::CloseCircuit::description,
    &builtin::DenyTrustedCircuit::description,
    &builtin::CompleteAgentMovement::description,
    &builtin::AgentMovementComplete::description,
    &builtin::RegionHandshake::description,
    &builtin::RegionHandshakeReply::description,
    &builtin::LogoutRequest::description,
    &builtin::LogoutReply::description,
    &builtin::DisableSimulator::description,
    &builtin::KickUser::description,
};

bool same_layout(const schema::Block& a, const schema::Block& b) {
  return a.name == b.name && a.kind == b.kind &&
         std::equal(
             a.variables.begin(), a.variables.end(), b.variables.begin(), b.variables.end(),
             [](const auto& x, const auto& y) { return x.name == y.name && x.type == y.type && x.size == y.size; });
}

Result<> check_own_messages(const schema::Template& messages) {
  for (const schema::Message* own : own_messages) {
    const schema::Message* theirs = messages.find_wire_id(own->wire_id);
    if (theirs == nullptr) continue;
    const std::string number = schema::spell_number(own->frequency, own->number);
    if (theirs->name != own->name)
      return Error{
          fmt::format("the template gives {} to {}, but circuits need it for {}", number, theirs->name, own->name)};
    const auto shared = own->blocks.first(std::min(own->blocks.size(), theirs->blocks.size()));
    if (theirs->blocks.empty() != own->blocks.empty() ||
        !std::equal(shared.begin(), shared.end(), theirs->blocks.begin(), same_layout))
      return Error{fmt::format("the template's {} is not laid out as circuits need it", own->name)};
  }
  return {};
}

Result<> check_options(const HostOptions& options) {
  constexpr Duration longest = std::chrono::hours{24};
  if (options.region && options.region->name.size() > 254) return Error{"the region's name is over 254 bytes"};
  if (options.ping_interval <= Duration{} || options.timeout <= Duration{} || options.ack_delay < Duration{})
    return Error{"ping_interval and timeout must be positive, and ack_delay not negative"};
  if (std::max({options.ping_interval, options.timeout, options.ack_delay}) > longest)
    return Error{"ping_interval, timeout and ack_delay must be at most 24 hours"};
  return {};
}

bool is_retired(const schema::Message& message) {
  return message.deprecation >= schema::Deprecation::udp_blacklisted;
}

std::optional<Credentials> credentials_in(const Packet& packet) {
  if (packet.wire_id != builtin::UseCircuitCode::description.wire_id) return std::nullopt;
  builtin::UseCircuitCode request;
  if (!schema::decode(packet.body, request) || request.circuit_code.code == 0) return std::nullopt;
  return Credentials{request.circuit_code.code, request.circuit_code.session_id, request.circuit_code.id};
}

}  // namespace

struct Host::State {
  /// Events may add sessions while these are walked, which a tree allows.
  using Sessions = std::map<Endpoint, Session>;

  Session* find(const Endpoint& peer) {
    const auto found = sessions.find(peer);
    return found == sessions.end() ? nullptr : &found->second;
  }

  Session* add(const Endpoint& peer, const SessionSetup& setup, Time now) {
    if (sessions.size() >= options.max_circuits) return nullptr;
    const auto [place, added] = sessions.try_emplace(peer, peer, setup, options, events, counters, now);
    return added ? &place->second : nullptr;
  }

  /// After a teleport a client drops its circuit to the old region, and logging out there would end the whole session.
  void keep_agent_if_staying(Session& session) {
    if (session.setup().side != Side::client || session.takes_messages()) return;
    const auto carries_agent = [&](const auto& other) {
      return other.second.setup().side == Side::client && other.second.takes_messages() &&
             other.second.setup().credentials.session_id == session.setup().credentials.session_id;
    };
    if (std::any_of(sessions.begin(), sessions.end(), carries_agent)) session.keep_logged_in();
  }

  void remove(Sessions::iterator place, Time now, DatagramSink& out) {
    keep_agent_if_staying(place->second);
    // Taken out first, so that the events may connect to the same peer again.
    Sessions::node_type node = sessions.extract(place);
    node.mapped().finish(now, out);
    if (events.closed) events.closed(node.key(), node.mapped().ended().value_or(CloseReason::closed));
  }

  /// The session that a packet belongs to, which UseCircuitCode may create or replace.
  Session* session_for(const Endpoint& from, const Packet& packet, Time now, DatagramSink& out) {
    Session* known = find(from);
    const std::optional<Credentials> offered = credentials_in(packet);
    if (!offered) return known;
    if (known != nullptr && (known->setup().side == Side::client || known->setup().credentials == *offered))
      return known;
    if (!events.admit || (known == nullptr && sessions.size() >= options.max_circuits)) return nullptr;
    const Admission admission = events.admit(from, *offered);
    if (admission == Admission::refused) return nullptr;
    if (known != nullptr) {
      known->end(CloseReason::replaced);
      remove(sessions.find(from), now, out);
    }
    return add(from,
               {Side::server, *offered, admission == Admission::trusted, options.region ? Goal::region : Goal::circuit},
               now);
  }

  static const schema::Message* find_own(std::uint32_t wire_id) {
    const auto* const* found = std::find_if(own_messages.begin(), own_messages.end(),
                                            [wire_id](const schema::Message* own) { return own->wire_id == wire_id; });
    return found == own_messages.end() ? nullptr : *found;
  }

  void take(Session& session, const Endpoint& from, const Packet& packet, Time now, DatagramSink& out) {
    Circuit& circuit = session.circuit();
    const schema::Message* listed = messages.find_wire_id(packet.wire_id);
    const schema::Message* message = listed != nullptr ? listed : find_own(packet.wire_id);
    if (message == nullptr || is_retired(*message)) {
      // Acknowledged all the same: another copy would fare no better, and some peers resend for ever.
      if (circuit.accept(packet, now, out)) ++(message == nullptr ? counters.unknown : counters.retired);
      return;
    }
    if (message->trust == schema::Trust::trusted && !session.setup().trusts_peer) {
      ++counters.untrusted;
      circuit.deny_trust(now, out);
      return;
    }
    const auto extent = values.read(*message, packet.body);
    if (!extent) {
      ++counters.malformed;
      return;
    }
    if (!circuit.accept(packet, now, out)) return;
    if (extent->missing_blocks > 0) ++counters.with_missing_blocks;
    if (extent->surplus_bytes > 0) ++counters.with_surplus_bytes;
    if (circuit.handle_own(packet, values, now, out)) return;

    session.handle(packet, now);
    if (listed == nullptr) return;
    if (events.message) events.message({from, *message, packet, values, *extent});
    if (!dispatcher.dispatch(packet.wire_id, packet.body, from)) ++counters.malformed;
  }

  schema::Template messages;
  HostOptions options;
  HostEvents events;
  HostCounters counters;
  Sessions sessions;
  PacketReader packets;
  schema::Reader values;
  schema::Dispatcher<const Endpoint&> dispatcher;
};

Result<std::unique_ptr<Host>> Host::create(schema::Template messages, HostOptions options, HostEvents events) {
  if (const Result<> checked = check_own_messages(messages); !checked) return checked.error();
  if (const Result<> checked = check_options(options); !checked) return checked.error();
  auto state = std::make_unique<State>();
  state->messages = std::move(messages);
  state->options = std::move(options);
  state->events = std::move(events);
  return std::unique_ptr<Host>(new Host(std::move(state)));
}

Host::Host(std::unique_ptr<State> state) : state_(std::move(state)) {}
Host::~Host() = default;

Result<> Host::connect(const Endpoint& server, const Credentials& credentials, Time now, Goal goal) {
  if (credentials.circuit_code == 0) return Error{"a circuit code is never zero"};
  if (state_->find(server) != nullptr) return Error{fmt::format("there is a circuit to {} already", to_string(server))};
  if (state_->add(server, {Side::client, credentials, true, goal}, now) == nullptr)
    return Error{fmt::format("the host has its limit of {} circuits", state_->options.max_circuits)};
  return {};
}

void Host::close(const Endpoint& peer) {
  if (Session* session = state_->find(peer)) session->leave(CloseReason::closed);
}

void Host::log_out(const Endpoint& server) {
  if (Session* session = state_->find(server)) session->leave(CloseReason::logged_out);
}

Result<MessageId> Host::send(const Endpoint& to, const schema::Message& message, ByteView body, Delivery delivery) {
  const auto refuse = [&](std::string_view why) {
    return Error{fmt::format("cannot send {} to {}: {}", message.name, to_string(to), why)};
  };
  Session* session = state_->find(to);
  if (session == nullptr) return refuse("there is no circuit");
  if (!session->takes_messages()) return refuse("the circuit is closing");
  if (number_bytes(message.wire_id) == 0) return refuse("its number is not valid");
  if (is_retired(message)) return refuse(fmt::format("it is {}", keyword(message.deprecation)));
  if (const std::size_t size = packet_size(message.wire_id, body, false); size > max_send_bytes)
    return refuse(fmt::format("its {} bytes are over the limit of {}; split it", size, max_send_bytes));
  const std::optional<MessageId> id = session->circuit().sender().push(message, body, delivery, Origin::application);
  if (!id) return refuse(fmt::format("the queue of {} messages is full", state_->options.max_queued_messages));
  return *id;
}

std::optional<CircuitStatus> Host::status(const Endpoint& peer) const {
  const Session* session = state_->find(peer);
  return session != nullptr ? std::optional(session->status()) : std::nullopt;
}

const HostCounters& Host::counters() const {
  return state_->counters;
}

schema::Dispatcher<const Endpoint&>& Host::dispatcher() {
  return state_->dispatcher;
}

void Host::receive(const Endpoint& from, ByteView datagram, Time now, DatagramSink& out) {
  State& s = *state_;
  ++s.counters.received;
  const auto packet = s.packets.read(datagram);
  Session* session = packet ? s.session_for(from, *packet, now, out) : nullptr;
  if (session == nullptr) {
    ++(packet ? s.counters.from_strangers : s.counters.malformed);
    return;
  }
  session->circuit().on_packet(*packet, now);
  // Before the message too, so that `opened` comes first when the ack of UseCircuitCode rides on it.
  session->report_settled(now);
  session->watch_for_scene(*packet);
  s.take(*session, from, *packet, now, out);
  session->report_settled(now);
  if (session->ended()) s.remove(s.sessions.find(from), now, out);
}

void Host::advance(Time now, DatagramSink& out) {
  State& s = *state_;
  for (auto next = s.sessions.begin(); next != s.sessions.end();) {
    const auto place = next++;
    s.keep_agent_if_staying(place->second);
    place->second.advance(now, out);
    if (place->second.ended()) s.remove(place, now, out);
  }
}

Time Host::next_deadline() const {
  Time earliest = never;
  for (const auto& entry : state_->sessions) earliest = std::min(earliest, entry.second.next_deadline());
  return earliest;
}

}  // namespace flockwire::lludp
