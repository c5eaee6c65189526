#include "protocols/lludp/session.hpp"

#include <lludp_builtin.hpp>

#include <algorithm>

namespace flockwire::lludp {
namespace {

constexpr Duration longest_goodbye = std::chrono::seconds{10};
constexpr Duration longest_wait_for_scene = std::chrono::seconds{10};
/// What our own server gives as its version.
constexpr std::string_view own_channel_version = "flockwire";

template <class Message>
constexpr std::uint32_t id_of = Message::description.wire_id;

/// Whether the packet shows any of a region: its terrain, or an object other than the agent's own avatar.
bool is_scene_data(const Packet& packet, const schema::Uuid& agent_id) {
  // The shipped template lacks these two messages.
  constexpr std::uint32_t layer_data = 11;
  constexpr std::uint32_t object_update_cached = 14;
  // Layers also carry wind and clouds. 'L' is land, and 'M' is the land of OpenSimulator's larger regions.
  if (packet.wire_id == layer_data) return !packet.body.empty() && (packet.body[0] == 'L' || packet.body[0] == 'M');
  if (packet.wire_id != id_of<builtin::ObjectUpdate>)
    return packet.wire_id == object_update_cached || packet.wire_id == id_of<builtin::ObjectUpdateCompressed>;
  builtin::ObjectUpdate update;
  return schema::decode(packet.body, update) &&
         std::any_of(update.object_data.begin(), update.object_data.end(),
                     [&](const auto& object) { return object.full_id != agent_id; });
}

builtin::RegionHandshake make_handshake(const Region& region) {
  builtin::RegionHandshake handshake;
  handshake.region_info.sim_name = schema::with_nul(region.name);
  handshake.region_info.water_height = region.water_height_m;
  handshake.region_info2.region_id = region.id;
  return handshake;
}

}  // namespace

Session::Session(const Endpoint& peer, const SessionSetup& setup, const HostOptions& options, const HostEvents& events,
                 HostCounters& counters, Time now)
    : peer_(peer),
      setup_(setup),
      options_(options),
      events_(events),
      counters_(counters),
      circuit_(peer, options, counters, now),
      goal_deadline_(now + options.timeout) {
  const Credentials& who = setup.credentials;
  if (setup.side == Side::client) {
    send(builtin::UseCircuitCode{{who.circuit_code, who.session_id, who.agent_id}});
  } else if (options.region) {
    region_ = *options.region;
  }
}

template <class Message>
void Session::send(const Message& message) {
  std::array<std::uint8_t, max_send_body_bytes> room{};
  const ByteView body = ByteView(room).first(*schema::encode(message, room));
  // A full queue is ignored. Only a peer that repeats a request without acknowledging can fill it, and then the answer
  // to that request is already queued.
  circuit_.sender().push(Message::description, body, Delivery::reliable, Origin::circuit);
}

void Session::open(Time now) {
  if (open_ || ended_) return;
  open_ = true;
  opened_at_ = now;
  circuit_.open(now);
  const Credentials& who = setup_.credentials;
  if (setup_.goal == Goal::circuit) {
    goal_deadline_ = never;
  } else if (setup_.side == Side::client) {
    send(builtin::CompleteAgentMovement{{who.agent_id, who.session_id, who.circuit_code}});
    owes_logout_ = true;
  } else {
    send(make_handshake(region_));
  }
  if (events_.opened) events_.opened(peer_);
}

void Session::handle(const Packet& packet, Time now) {
  // A server talks only to those it has let in, so on a client any message stands in for an ack that was lost.
  open(now);
  if (packet.wire_id == id_of<builtin::CloseCircuit>) {
    end(CloseReason::closed_by_peer);
  } else if (setup_.side == Side::client) {
    handle_as_client(packet);
  } else if (setup_.goal == Goal::region) {
    handle_as_server(packet);
  }
  if (shook_hands_ && moved_ && !joined_ && !ended_) {
    joined_ = true;
    goal_deadline_ = never;
    if (setup_.side == Side::client && !has_scene_) scene_deadline_ = now + longest_wait_for_scene;
    if (events_.joined) events_.joined(peer_, region_);
  }
}

void Session::watch_for_scene(const Packet& packet) {
  if (setup_.side != Side::client || has_scene_ || !is_scene_data(packet, setup_.credentials.agent_id)) return;
  has_scene_ = true;
  scene_deadline_ = never;
}

void Session::handle_as_client(const Packet& packet) {
  if (packet.wire_id == id_of<builtin::RegionHandshake>) {
    builtin::RegionHandshake handshake;
    if (!schema::decode(packet.body, handshake)) return;
    region_.name = schema::without_nul(handshake.region_info.sim_name);
    region_.water_height_m = handshake.region_info.water_height;
    region_.id = handshake.region_info2.region_id;
    shook_hands_ = true;
    send(builtin::RegionHandshakeReply{{setup_.credentials.agent_id, setup_.credentials.session_id}});
  } else if (packet.wire_id == id_of<builtin::AgentMovementComplete>) {
    builtin::AgentMovementComplete arrival;
    if (!schema::decode(packet.body, arrival)) return;
    region_.handle = arrival.data.region_handle;
    region_.position_m = arrival.data.position;
    moved_ = true;
    // Our own server acts on CloseCircuit, and tells its application which of the two goodbyes it got.
    if (schema::without_nul(arrival.sim_data.channel_version) == own_channel_version) owes_logout_ = false;
  } else if (packet.wire_id == id_of<builtin::LogoutReply>) {
    owes_logout_ = false;
    end(leaving_.value_or(CloseReason::logged_out));
  } else if (packet.wire_id == id_of<builtin::KickUser>) {
    end(CloseReason::kicked);
  } else if (packet.wire_id == id_of<builtin::DisableSimulator>) {
    end(CloseReason::closed_by_peer);
  }
}

template <class Request>
bool Session::comes_from_agent(const Packet& packet) const {
  Request request;
  return packet.wire_id == id_of<Request> && schema::decode(packet.body, request) &&
         request.agent_data.agent_id == setup_.credentials.agent_id &&
         request.agent_data.session_id == setup_.credentials.session_id;
}

void Session::handle_as_server(const Packet& packet) {
  if (comes_from_agent<builtin::CompleteAgentMovement>(packet)) {
    moved_ = true;
    send(builtin::AgentMovementComplete{{setup_.credentials.agent_id, setup_.credentials.session_id},
                                        {region_.position_m, {1, 0, 0}, region_.handle},
                                        {schema::with_nul(own_channel_version)}});
  } else if (comes_from_agent<builtin::RegionHandshakeReply>(packet)) {
    shook_hands_ = true;
  } else if (comes_from_agent<builtin::LogoutRequest>(packet)) {
    leave(CloseReason::logged_out);
  }
}

void Session::report_settled(Time now) {
  // An event may queue more, but only acks and timers settle anything, so the list holds still.
  std::vector<Settled>& all = circuit_.sender().settled();
  for (const Settled& settled : all) {
    if (!settled.acknowledged) ++counters_.failed;
    if (settled.origin == Origin::circuit) {
      on_own_settled(settled, now);
    } else if (events_.settled) {
      events_.settled(peer_, settled.id, settled.acknowledged);
    }
  }
  all.clear();
}

void Session::on_own_settled(const Settled& settled, Time now) {
  switch (settled.wire_id) {
    case id_of<builtin::UseCircuitCode>:
      if (settled.acknowledged) open(now);
      if (!open_) end(CloseReason::no_circuit_ack);
      break;
    case id_of<builtin::CloseCircuit>:
    case id_of<builtin::LogoutReply>:
      end(leaving_.value_or(CloseReason::closed));
      break;
    default:
      break;
  }
}

void Session::say_goodbye() {
  const Credentials& who = setup_.credentials;
  if (std::exchange(owes_logout_, false) && leaving_ != CloseReason::logged_out) {
    // CloseCircuit follows once this is settled, unless the reply has ended the circuit by then.
    return send(builtin::LogoutRequest{{who.agent_id, who.session_id}});
  }
  said_goodbye_ = true;
  if (leaving_ != CloseReason::logged_out) {
    send(builtin::CloseCircuit{});
  } else if (setup_.side == Side::client) {
    send(builtin::LogoutRequest{{who.agent_id, who.session_id}});
  } else {
    // The list is never empty on the wire: one null id stands for none.
    send(builtin::LogoutReply{{who.agent_id, who.session_id}, {builtin::LogoutReply::InventoryDataBlock{}}});
  }
}

CloseReason Session::missing_step() const {
  if (!open_) return CloseReason::no_circuit_ack;
  if (setup_.side == Side::client)
    return shook_hands_ ? CloseReason::no_movement_complete : CloseReason::no_region_handshake;
  return moved_ ? CloseReason::no_handshake_reply : CloseReason::no_agent_movement;
}

/// OpenSimulator acknowledges UseCircuitCode before it checks the credentials, and says no more if they are wrong.
CloseReason Session::cause_of_silence() const {
  const bool only_acknowledged =
      setup_.side == Side::client && open_ && circuit_.heard_at() <= opened_at_ && !shook_hands_;
  return only_acknowledged ? CloseReason::no_region_handshake : CloseReason::timed_out;
}

void Session::advance(Time now, DatagramSink& out) {
  if (leaving_) {
    leave_deadline_ = std::min(leave_deadline_, now + longest_goodbye);
    if (now >= leave_deadline_ || !open_) end(*leaving_);
    if (!said_goodbye_ && circuit_.sender().idle()) say_goodbye();
  }
  if (now >= goal_deadline_) end(missing_step());
  if (now >= circuit_.heard_at() + options_.timeout) end(cause_of_silence());
  if (ended_) return;
  if (now >= scene_deadline_) {
    scene_deadline_ = never;
    if (events_.warning) {
      events_.warning(peer_,
                      "the region has sent no terrain or objects: OpenSimulator withholds them until the seed "
                      "capability from the login has been requested over HTTP");
    }
  }
  circuit_.advance(now, out);
  report_settled(now);
}

Time Session::next_deadline() const {
  const bool goodbye_is_due = leaving_ && (leave_deadline_ == never || (!said_goodbye_ && circuit_.sender().idle()));
  if (ended_ || goodbye_is_due) return Time::min();
  return std::min({circuit_.next_deadline(), goal_deadline_, scene_deadline_, leave_deadline_,
                   circuit_.heard_at() + options_.timeout});
}

void Session::leave(CloseReason reason) {
  if (!leaving_) leaving_ = reason;
}

void Session::end(CloseReason reason) {
  if (!ended_) ended_ = reason;
}

void Session::finish(Time now, DatagramSink& out) {
  // A client that gives up has no time left for a reliable goodbye.
  if (owes_logout_ && ended_ != CloseReason::closed_by_peer && ended_ != CloseReason::kicked) {
    circuit_.log_out_now(setup_.credentials, out);
  }
  circuit_.flush_acks(out);
  circuit_.sender().abandon();
  report_settled(now);
}

CircuitStatus Session::status() const {
  return {.credentials = setup_.credentials,
          .open = open_,
          .joined = joined_,
          .trusted = setup_.trusts_peer,
          .ping = circuit_.sender().ping(),
          .unsettled = circuit_.sender().unsettled()};
}

std::string_view to_string(CloseReason reason) {
  constexpr std::array<std::string_view, 11> texts{
      "closed",
      "closed by the peer",
      "logged out",
      "kicked by the server",
      "replaced by a new circuit from the same address",
      "the peer fell silent",
      "UseCircuitCode was never acknowledged: no server is there, or it refused the credentials",
      "the server sent no RegionHandshake: it has probably refused the circuit code, session id or agent id",
      "the client sent no RegionHandshakeReply",
      "the client sent no CompleteAgentMovement",
      "the server sent no AgentMovementComplete",
  };
  return texts.at(static_cast<std::size_t>(reason));
}

}  // namespace flockwire::lludp
