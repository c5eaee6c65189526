#include "check.h"
#include "pair.hpp"

#include <flockwire/native/client.hpp>
#include <flockwire/native/keys.hpp>
#include <flockwire/native/payload.hpp>
#include <flockwire/native/peer.hpp>
#include <flockwire/native/server.hpp>
#include <greeting.hpp>

using namespace flockwire;
using namespace std::chrono_literals;

int main() {
  const native::KeyPair key = native::KeyPair::generate();
  CHECK(*native::parse_key(native::key_text(key.public_key)) == key.public_key);
  native::Server server({.key = key, .secret = "sesame", .messages = greeting::Messages::dictionary()});
  native::Client client(Pair::first_at, {.name = "guest",
                                         .secret = "sesame",
                                         .server_key = key.public_key,
                                         .messages = greeting::Messages::dictionary()});
  Pair pair(server, client);
  pair.run_for(1s);
  CHECK(client.status() == native::Client::Status::connected && server.clients().at(0).name == "guest");

  const native::EntityId id = *server.spawn({.name = "runner"}, {.velocity_mps = {8, 0, 0}}, pair.now);
  CHECK(server.set_controls(id, {.gear = 1}).ok() && server.set_custom(id, greeting::Hello{{1.5, 2}}).ok());
  CHECK(client.send(greeting::Hello{{2.5, 3}}, {.channel = 1, .reliable = true}).ok());
  pair.run_for(500ms);
  const native::Entity* runner = client.find(id);
  CHECK(runner != nullptr && runner->identity.name == "runner" && runner->controls.gear == 1);
  CHECK(runner->custom.as<greeting::Hello>()->where.floor == 2);
  CHECK(std::abs(client.pose(id, pair.now)->position_m.x - 4) < 0.2 && client.link().packets_received > 0);
  double metres = 0;
  while (const native::Event* event = server.poll()) {
    if (event->kind == native::Event::Kind::message) metres = event->payload.as<greeting::Hello>()->where.metres;
  }
  CHECK(metres == 2.5);

  server.disconnect(client.id(), "closing time");
  pair.run_for(1s);
  CHECK(client.status() == native::Client::Status::closed && client.reason().find("closing time") != std::string::npos);
}
