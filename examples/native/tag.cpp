// A server and a client in one program: typed messages, custom state, and a hit check against what the client saw.

#include <flockwire/session/session.hpp>
#include <tag.hpp>

#include <iostream>
#include <thread>

using namespace flockwire;
using namespace std::chrono_literals;

/// Runs a runner until a client claims to have tagged it, and judges the claim.
bool referee(session::Host& server) {
  const Time start = io::now();
  const native::EntityId runner = *server.spawn({.name = "runner"}, {.velocity_mps = {8, 0, 0}}, start);
  for (Time now = start; now < start + 10s; now = io::now()) {
    const double seconds = to_seconds(now - start);
    (void)server.update(runner, {.position_m = {8 * seconds, 0, 0}, .velocity_mps = {8, 0, 0}}, now);
    (void)server.set_custom(runner, tag::Runner{{.stamina = 100 - static_cast<int>(10 * seconds)}});
    server.run_for(50ms);
    while (const native::Event* event = server.poll()) {
      const auto message = event->payload.as<tag::Tag>();
      if (!message || !event->view) continue;
      const auto& claim = message->claim;
      const auto then = server.pose_in(*event->view, native::EntityId{claim.target});  // Where the client drew it.
      return then && glm::distance(then->position_m, {claim.place.x, claim.place.y, claim.place.z}) < 0.05;
    }
  }
  return false;
}

void chase(const std::string& address) {
  auto joined = session::Guest::join(address, {.messages = tag::Messages::dictionary()});
  bool claimed = false;
  while (joined && (*joined)->run_for(16ms)) {
    session::Guest& client = **joined;
    const native::View view = client.view(io::now());
    for (const native::Entity* entity : client.entities()) {
      const auto runner = entity->custom.as<tag::Runner>();
      const auto drawn = client.pose_in(view, entity->id);
      if (claimed || !runner || !drawn || runner->state.stamina > 90) continue;
      const Vec3 at = drawn->position_m;
      claimed =
          client.send(tag::Tag{{static_cast<std::uint64_t>(entity->id), {at.x, at.y, at.z}}}, {.view = view}).ok();
    }
  }
}

int main() {
  auto server =
      session::Host::open({Address::loopback(), 0}, {.messages = tag::Messages::dictionary(), .max_rewind = 1s});
  if (!server) {
    std::cerr << server.error().message << '\n';
    return 1;
  }
  std::thread chaser(chase, to_string((*server)->local()));
  const bool tagged = referee(**server);
  server->reset();
  chaser.join();
  std::cout << (tagged ? "tagged\n" : "missed\n");
  return tagged ? 0 : 1;
}
