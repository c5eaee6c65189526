#include "referee.hpp"

namespace arena {

void Referee::frame(Time now) {
  while (const native::Event* event = server.poll()) handle(*event, now);
  while (const auto tick = server.next_tick(now)) {
    for (auto& [client, one] : combatants_) {
      const native::Input* input = server.input(client);
      const Move move = input != nullptr ? input->payload.as<Move>().value_or(Move{}) : Move{};
      run(one.body, move, tick->length_s);
      if (input != nullptr && input->view && !input->repeated) shoot(one, move, *input->view, tick->number);
      if (one.fighter.state.health == 0) {
        one.fighter.state.health = full_health;
        one.body = next_spawn_point();
        (void)server.teleport(one.entity, one.body, tick->time);
      }
      (void)server.update(one.entity, one.body, tick->time);
      (void)server.set_private(one.entity, one.gun);
      (void)server.set_custom(one.entity, one.fighter);
    }
  }
}

void Referee::handle(const native::Event& event, Time now) {
  using Kind = native::Event::Kind;
  const auto known = combatants_.find(event.client);
  if (event.kind == Kind::joined) {
    const Kinematics body = next_spawn_point();
    const auto entity = server.spawn({.name = event.name, .model = "fighter"}, body, now);
    if (!entity) return server.disconnect(event.client, entity.error().message);
    combatants_[event.client] = {*entity, body};
    (void)server.set_character(event.client, *entity);
  } else if (event.kind == Kind::left && known != combatants_.end()) {
    (void)server.remove(known->second.entity);
    combatants_.erase(known);
  } else if (event.kind == Kind::late_input && known != combatants_.end() && event.view) {
    // It is too late to move by it, but its shot can still be judged by what the player saw.
    shoot(known->second, event.payload.as<Move>().value_or(Move{}), *event.view, event.tick);
  }
}

void Referee::shoot(Combatant& shooter, const Move& move, const native::View& view, std::int64_t tick) {
  if (!pull_trigger(shooter.gun, move, tick)) return;
  const auto [place, target] = trace(server, view, shooter.entity, shooter.body.position_m, move.stick.aim);
  (void)server.broadcast(Shot{{static_cast<std::uint64_t>(shooter.entity), {place.x, place.y, 0}}},
                         {.reliable = false});
  for (auto& [client, victim] : combatants_) {
    if (victim.entity != target) continue;
    victim.fighter.state.health = std::max(victim.fighter.state.health - 1, 0);
    ++shooter.fighter.state.hits;
  }
}

Kinematics Referee::next_spawn_point() {
  // Turning by the golden angle each time spreads the points evenly round the ring.
  constexpr double golden_angle_rad = 2.39996;
  return {.position_m = facing(golden_angle_rad * spawns_++) * (half_width_m - 2)};
}

}  // namespace arena
