#include "player.hpp"

namespace arena {
namespace {

constexpr Duration tracer_life = std::chrono::milliseconds{120};
constexpr Duration bot_stride = std::chrono::milliseconds{450};

/// One tick of the player's own fighter, as Referee::frame() will take it.
void step(native::Character& own, const native::Payload& input, const native::Tick& tick) {
  const Move move = input.as<Move>().value_or(Move{});
  run(own.state, move, tick.length_s);
  Gun gun = own.private_state.as<Gun>().value_or(Gun{});
  if (pull_trigger(gun, move, tick.number)) (void)own.private_state.write(gun);
}

std::int64_t ready_at(const native::Character* own) {
  return own != nullptr ? own->private_state.as<Gun>().value_or(Gun{}).state.ready_at : 0;
}

}  // namespace

Player::Player(const Endpoint& server, const std::string& name, unsigned seed)
    : client(server, {.name = name, .messages = Messages::dictionary(), .step = step}), random_(seed) {}

void Player::frame(Move controls, Time now) {
  controls.stick.fire = trigger_ = trigger_ || controls.stick.fire;
  (void)client.set_input(controls);
  while (const auto tick = client.next_tick(now)) {
    // Effects belong here and not in step(), which runs again in every replay.
    const native::Character* own = client.character();
    if (own != nullptr && ready_at(own) == tick->number + reload_ticks) {
      const Impact impact = trace(client, view, own->entity, own->state.position_m, controls.stick.aim);
      tracers.push_back({own->state.position_m, impact.place_m, now + tracer_life});
      if (impact.target != native::EntityId{}) ++seen_hits;
    }
    trigger_ = false;
  }

  view = client.view(now);
  std::erase_if(tracers, [now](const Tracer& tracer) { return tracer.until < now; });
  while (const native::Event* event = client.poll()) {
    const auto shot = event->payload.as<Shot>();
    const native::EntityId shooter{shot ? shot->ray.shooter : 0};
    const auto from = client.pose_in(view, shooter);
    const bool ours = client.character() != nullptr && client.character()->entity == shooter;
    if (shot && from && !ours)
      tracers.push_back({from->position_m, {shot->ray.end.x, shot->ray.end.y, 0}, now + tracer_life});
  }
}

Move Player::autopilot(Time now) {
  if (now >= replan_at_) {
    for (auto* axis : {&plan_.stick.east, &plan_.stick.north}) *axis = static_cast<int>(random_() % 3) - 1;
    replan_at_ = now + bot_stride;
    plan_.stick.fire = true;
  }
  const auto own = place_m();
  double nearest_m = range_m;
  for (const native::Entity* entity : client.entities()) {
    const auto seen = client.pose_in(view, entity->id);
    if (!own || !seen || entity->id == client.character()->entity) continue;
    const Vec3 towards = seen->position_m - *own;
    if (glm::length(towards) >= nearest_m) continue;
    nearest_m = glm::length(towards);
    plan_.stick.aim = std::atan2(towards.y, towards.x);
  }
  const Move controls = plan_;
  plan_.stick.fire = false;
  return controls;
}

std::optional<Vec3> Player::place_m() {
  const auto own = client.character() != nullptr ? client.pose_in(view, client.character()->entity) : std::nullopt;
  return own ? std::optional(own->position_m) : std::nullopt;
}

unsigned Player::confirmed_hits() const {
  const native::Entity* own = client.character() != nullptr ? client.find(client.character()->entity) : nullptr;
  return own != nullptr ? own->custom.as<Fighter>().value_or(Fighter{}).state.hits : 0;
}

}  // namespace arena
