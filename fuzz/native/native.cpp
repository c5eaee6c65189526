// Plays a hostile client against a Server, or a hostile server against a Client, from behind the encryption.
//
// The first byte picks the side. Steps follow: an action, a length, and that many bytes.

#include "protocols/native/discovery.hpp"
#include "protocols/native/entity_record.hpp"
#include "protocols/native/message_notes.hpp"
#include "protocols/native/message_record.hpp"
#include "protocols/native/raw_peer.hpp"
#include "protocols/native/tick_frames.hpp"

#include <flockwire/schema/reader.hpp>

#include <game.hpp>

#include <cstdlib>

namespace {

using namespace flockwire;
using namespace flockwire::native;
using namespace std::chrono_literals;

constexpr Endpoint hostile{Address::loopback(), 1};
constexpr Endpoint stranger{Address::loopback(), 2};

enum class Action : std::uint8_t { frames, whole_text, clear_datagram, wait, act, parsers, count };

void require(bool holds) {
  if (!holds) std::abort();
}

void unpack(const Payload& payload) {
  if (const auto body = payload.plain_body()) require(schema::Reader().read(*payload.type, *body).ok());
  game::Messages::for_each([&]<class M>(std::type_identity<M>) {
    if (const auto message = payload.as<M>()) require(Payload().write(*message).ok());
  });
}

/// Takes the ticks that are due, and returns the view that a shot would be judged in.
View take_ticks(Peer& peer, Server* server, Time now) {
  if (server == nullptr) {
    auto& client = static_cast<Client&>(peer);
    const View view = client.view(now);
    while (client.next_tick(now)) (void)client.predict_spawn({}, {});
    return view;
  }
  while (server->next_tick(now)) {
  }
  const Input* input = server->input(ClientId{1});
  if (input != nullptr) unpack(input->payload);
  return input != nullptr && input->view ? *input->view : View{ClientId{1}, now.time_since_epoch()};
}

/// All that an application would look at must be sound, whatever was received.
void inspect(Peer& peer, Server* server, Time now) {
  View view = take_ticks(peer, server, now);
  while (const Event* event = peer.poll()) {
    unpack(event->payload);
    view = event->view.value_or(view);
  }
  for (const Entity* entity : peer.entities()) {
    require(peer.find(entity->id) == entity && geo::is_finite(entity->state));
    require(geo::is_finite(peer.pose(entity->id, now).value()));
    require(geo::is_finite(peer.pose_at(entity->id, now - 100ms).value_or(Kinematics{})));
    require(geo::is_finite(peer.pose_in(view, entity->id).value_or(Kinematics{})));
    if (const Payload* secret = peer.private_state(entity->id)) unpack(*secret);
    unpack(entity->custom);
  }
}

void act_as_server(Server& server, std::uint8_t choice, EntityId id) {
  if (choice % 32 == 15) (void)server.set_character(ClientId{1}, id);
  if (choice % 32 == 15) (void)server.set_private(id, game::Player{});
  if (choice % 32 == 31) (void)server.set_visible(id, choice % 64 == 31);
  if (choice % 8 == 4) (void)server.transfer(id, ClientId{1});
  if (choice % 8 == 5) (void)server.transfer(id, ClientId::server);
  if (choice % 8 == 6) (void)server.broadcast(Payload{.bytes = Bytes(20U * choice)}, {.reliable = choice % 16 == 6});
}

/// The honest side's own doings, which the hostile one's packets race with.
void act(Peer& peer, Server* server, ByteView choices, Time now) {
  for (const std::uint8_t choice : choices.first(std::min<std::size_t>(choices.size(), 8))) {
    const Kinematics state{.position_m = {choice, 0, 0}, .velocity_mps = {1, 0, 0}};
    const auto all = peer.entities();
    const EntityId id = all.empty() ? EntityId{} : all[choice / 8U % all.size()]->id;
    if (choice % 8 == 0) (void)peer.spawn({"honest"}, state, now);
    if (choice % 8 == 1) (void)peer.update(id, state, now);
    if (choice % 8 == 2) (void)peer.remove(id);
    if (choice % 8 == 3) (void)peer.set_custom(id, game::Player{{.health = 1 + choice / 8}});
    if (choice % 16 == 7 && !all.empty()) (void)peer.attach(id, all[0]->id, {1, 0, 0}, {1, 0, 0, 0}, now);
    if (server != nullptr) act_as_server(*server, choice, id);
  }
}

/// Those that a whole handshake or a recording would otherwise have to be built around.
void run_parsers(ByteView bytes) {
  if (const auto record = decode_record(bytes)) require(decode_record(encode_record(*record)).has_value());
  if (const auto message = control::decode(bytes)) require(control::decode(control::encode(*message)).has_value());
  if (const auto record = decode_message_record(bytes))
    require(decode_message_record(encode_message_record(*record)).has_value());
  InputsFrame::decode(bytes);
  ReportFrame::decode(bytes);
  NotedMessage::decode(bytes);
  decode_fields<Description>(bytes);
  read_offer(bytes, {});
  decode_fields<Welcome>(bytes);
  decode_fields<Greeting>(bytes);
}

void play(Peer& honest, Server* server, test::RawPeer& raw, wire::ByteReader script) {
  for (int steps = 0; steps < 64 && script.remaining() > 0; ++steps) {
    const auto action = static_cast<Action>(script.u8() % static_cast<unsigned>(Action::count));
    const std::size_t length = script.u8();
    const ByteView bytes = script.bytes(std::min(length == 255 ? max_datagram_bytes : length, script.remaining()));
    raw.heard.sent.clear();
    if (action == Action::frames) raw.say(bytes);
    if (action == Action::whole_text) raw.say_text(bytes);
    if (action == Action::act) act(honest, server, bytes, raw.now);
    if (action == Action::parsers) run_parsers(bytes);
    if (action == Action::clear_datagram) {
      honest.receive(stranger, bytes, raw.now, raw.heard);
      for (const auto& answer : raw.heard.sent) require(answer.second.size() <= bytes.size());
    }
    if (action == Action::wait) raw.now += 10ms * (bytes.empty() ? 5 : bytes[0]);
    honest.advance(raw.now, raw.heard);
    require(honest.next_deadline() > raw.now);
    for (const auto& sent : raw.heard.sent) require(sent.second.size() <= max_datagram_bytes);
    inspect(honest, server, raw.now);
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const KeyPair key = KeyPair::from_secret({3});
  static const schema::Template messages = game::Messages::dictionary();
  wire::ByteReader script({data, size});
  if (script.u8() % 2 == 0) {
    Server server({.key = key,
                   .messages = messages,
                   .lan_name = "fuzz",
                   .max_message_bytes = 2000,
                   .allowance = {.max_entities = 4},
                   .report_updates = true,
                   .resume_window = 5s,
                   .tick_hz = 60,
                   .max_rewind = 1s});
    test::RawPeer raw(server, hostile, Time{1h});
    require(server.clients().size() == 1);
    play(server, &server, raw, script);
  } else {
    Client client(hostile, {.key = key,
                            .messages = messages,
                            .report_updates = true,
                            .step = [](Character& character, const Payload&, const Tick& tick) {
                              character.state.position_m.x += tick.length_s;
                            }});
    test::RawPeer raw(client, hostile, Time{1h});
    require(client.status() == Client::Status::connected);
    play(client, nullptr, raw, script);
  }
  return 0;
}
