#include "check.h"

#include <flockwire/world/entity.hpp>

using namespace flockwire;
using namespace std::chrono_literals;

int main() {
  const world::Update update{.sample = {.stamp = 5s},
                             .sampled_at = Time{1s},
                             .controls = {.gear = 1, .flaps = 0.5, .nav_lights = true},
                             .link = {.delay = 60ms, .jitter = 2ms, .drift_ppm = 20, .loss = 0.01}};
  const world::Entity entity{
      world::EntityId{7}, {"flightgear", "relay", true}, {"LEAD", "ufo.xml", "GLID", "RYR"}, update, Time{2s}};
  CHECK(entity.owner == world::Owner{.protocol = "flightgear", .origin = "relay", .relayable = true});
  CHECK(entity.identity == world::Identity{.name = "LEAD", .model = "ufo.xml", .type = "GLID", .airline = "RYR"});
  CHECK(entity.latest.link.delay == 60ms && entity.heard_at == Time{2s});
  CHECK(world::blend({}, entity.latest.controls, 0.5).flaps == 0.25);
}
