#include <flockwire/core/printable.hpp>
#include <flockwire/session/session.hpp>

#include <iostream>

using namespace flockwire;
using namespace std::chrono_literals;

int main(int argc, char** argv) {
  // With no address, it finds a server on the LAN.
  auto joined = session::Guest::join(argc > 1 ? argv[1] : "", {.name = "example"});
  if (!joined) {
    std::cerr << joined.error().message << '\n';
    return 1;
  }
  session::Guest& client = **joined;

  Kinematics balloon{.position_m = {6378237, 0, 0}, .velocity_mps = {5, 0, 0}};
  const Time start = io::now();
  const auto mine = client.spawn({.name = "BALLOON"}, balloon, start);
  if (!mine) std::cerr << "only watching: " << mine.error().message << '\n';

  while (client.run_for(100ms) && io::now() < start + 3s) {
    const Time now = io::now();
    balloon.position_m.x = 6378237 + 5 * to_seconds(now - start);
    if (mine && !client.update(*mine, balloon, now)) break;
    while (const native::Event* event = client.poll()) {
      if (event->kind == native::Event::Kind::appeared) std::cout << printable(event->name) << " appeared\n";
    }
    for (const native::Entity* entity : client.entities()) {
      const Vec3 at = client.pose(entity->id, now)->position_m;  // Where it is now, not where it last was.
      std::cout << std::fixed << printable(entity->identity.name) << ' ' << at.x << ' ' << at.y << ' ' << at.z << '\n';
    }
  }
}
