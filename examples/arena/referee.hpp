#pragma once

#include "rules.hpp"

#include <flockwire/native/server.hpp>

#include <map>

namespace arena {

/// The server. It alone moves fighters and decides hits; clients send nothing but inputs.
class Referee {
 public:
  void frame(Time now);

  native::Server server{{.messages = Messages::dictionary(),
                         .rate_hz = 30,
                         .max_clients = 64,
                         .allowance = {.may_spawn = false},
                         .tick_hz = 60,
                         .max_rewind = std::chrono::seconds{1}}};

 private:
  struct Combatant {
    native::EntityId entity{};
    Kinematics body;
    Gun gun;
    Fighter fighter{{.health = full_health}};
  };

  void handle(const native::Event& event, Time now);
  void shoot(Combatant& shooter, const Move& move, const native::View& view, std::int64_t tick);
  Kinematics next_spawn_point();

  std::map<native::ClientId, Combatant> combatants_;
  int spawns_ = 0;
};

}  // namespace arena
