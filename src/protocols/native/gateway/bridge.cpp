#include "protocols/native/gateway/bridge.hpp"

#include "protocols/native/entity_record.hpp"
#include "protocols/native/parts.hpp"

namespace flockwire::server {
namespace {

/// Native entities are silent at rest, but recordings and the other protocols take silence for absence.
constexpr Duration resting_interval = std::chrono::milliseconds{500};

}  // namespace

NativeBridge::NativeBridge(Context& context, native::Server& server, const Endpoint& local)
    : context_(context),
      server_(server),
      local_(local),
      rest_timer_(context.loop, [this] { repeat_resting(io::now()); }) {
  context_.world.add_observer(*this);
}

NativeBridge::~NativeBridge() {
  context_.world.remove_observer(*this);
  for (const auto& entry : published_) context_.world.remove(entry.second.id);
}

void NativeBridge::on_joined(const native::ClientInfo& client) {
  addresses_[client.id] = client.address;
  if (addresses_.size() > 1) return;
  for (const auto& entry : context_.world.entities()) on_update(entry.second);
}

void NativeBridge::on_left(native::ClientId client) {
  addresses_.erase(client);
  if (!addresses_.empty()) return;
  for (const auto& entry : std::exchange(shown_, {})) (void)server_.remove(entry.second.id);
}

void NativeBridge::on_update(const world::Entity& entity) {
  if (addresses_.empty() || entity.owner.protocol == native_protocol_name) return;
  const motion::Sample& sample = entity.latest.sample;
  Shown& shown = shown_[entity.id];
  Kinematics state = sample.state;
  if (!sample.has_velocity || !sample.has_body_rate) {
    if (!shown.tracker) shown.tracker.emplace(motion::TrackerOptions{.history = 4});
    shown.tracker->push(sample);
    const Kinematics derived = shown.tracker->at(sample.stamp).state;
    if (!sample.has_velocity) state.velocity_mps = derived.velocity_mps;
    if (!sample.has_body_rate) state.body_rate_radps = derived.body_rate_radps;
  }
  // A state that cannot be sent, such as one far beyond the Moon, leaves the last good one standing.
  if (shown.id == native::EntityId{}) {
    const auto spawned = server_.spawn(native::fit_identity(entity.identity), state, entity.latest.sampled_at);
    if (!spawned) return;
    shown.id = *spawned;
    shown.identity = entity.identity;
  } else if (!server_.update(shown.id, state, entity.latest.sampled_at)) {
    return;
  }
  if (shown.identity != entity.identity && server_.set_identity(shown.id, native::fit_identity(entity.identity))) {
    shown.identity = entity.identity;
  }
  (void)server_.set_controls(shown.id, entity.latest.controls);
}

void NativeBridge::on_remove(const world::Entity& entity) {
  const auto shown = shown_.extract(entity.id);
  if (shown) (void)server_.remove(shown.mapped().id);
}

void NativeBridge::on_entity(const native::Event& event, Time now) {
  const native::Entity* entity = server_.find(event.entity);
  if (entity == nullptr) return withdraw(event.entity, now);
  if (event.kind != native::Event::Kind::vanished) publish(*entity, event.state, event.sampled_at, now);
}

void NativeBridge::publish(const native::Entity& entity, const Kinematics& state, Time sampled_at, Time now) {
  world::World& world = context_.world;
  auto known = published_.find(entity.id);
  const world::Entity* before = known != published_.end() ? world.find(known->second.id) : nullptr;
  const bool at_rest = state.velocity_mps == Vec3{0} && state.body_rate_radps == Vec3{0};
  // Our own repeats may have run ahead of the owner's stamps, and time must not go backwards.
  if (before != nullptr && known->second.at_rest) {
    sampled_at = std::max(sampled_at, before->latest.sampled_at + std::chrono::milliseconds{1});
  }
  world::Update update{.sample = {.stamp = sampled_at.time_since_epoch(), .state = state},
                       .sampled_at = sampled_at,
                       .controls = entity.controls};
  if (const auto link = server_.link(entity.owner)) update.link = {.delay = link->round_trip / 2, .loss = link->loss};

  bool accepted = !context_.bans.blocks_name(entity.identity.name);
  if (accepted && before != nullptr) {
    if (before->identity != entity.identity) world.redefine(before->id, before->owner, entity.identity);
    world.update(before->id, update, now);
  } else if (accepted) {
    const world::Owner owner{std::string(native_protocol_name), to_string(addresses_[entity.owner])};
    const auto added = world.add(owner, entity.identity, update, now);
    accepted = added.ok();
    if (accepted) known = published_.insert_or_assign(entity.id, Published{*added, entity.owner}).first;
    if (published_.size() == 1) rest_timer_.set(now + resting_interval);
  }
  if (!accepted) {
    context_.refusals.note(native_protocol_name, addresses_[entity.owner], entity.identity.name, "entity_refused", now);
    withdraw(entity.id, now);
    (void)server_.remove(entity.id);
    return;
  }
  known->second.heard_at = now;
  known->second.at_rest = at_rest;
  record(entity.id, known->second, false, now);
}

void NativeBridge::withdraw(native::EntityId id, Time now) {
  const auto published = published_.extract(id);
  if (!published) return;
  record(id, published.mapped(), true, now);
  context_.world.remove(published.mapped().id);
}

void NativeBridge::revoke_if(const std::function<bool(const native::Entity&)>& unwanted, Time now) {
  std::vector<native::EntityId> doomed;
  for (const auto& entry : published_) {
    if (const native::Entity* entity = server_.find(entry.first); entity != nullptr && unwanted(*entity)) {
      doomed.push_back(entry.first);
    }
  }
  for (const native::EntityId id : doomed) {
    withdraw(id, now);
    (void)server_.remove(id);
  }
}

void NativeBridge::repeat_resting(Time now) {
  for (const auto& [id, published] : published_) {
    const world::Entity* entity = context_.world.find(published.id);
    if (entity == nullptr || !published.at_rest || now - published.heard_at < resting_interval) continue;
    world::Update update = entity->latest;
    update.sampled_at = std::max(update.sampled_at, now - update.link.delay.value_or(Duration{}));
    update.sample.stamp = update.sampled_at.time_since_epoch();
    context_.world.update(published.id, update, now);
    record(id, published, false, now);
  }
  if (!published_.empty()) rest_timer_.set(now + resting_interval);
}

void NativeBridge::record(native::EntityId id, const Published& published, bool removed, Time now) {
  const world::Entity* entity = context_.tap ? context_.world.find(published.id) : nullptr;
  if (entity == nullptr) return;
  const auto address = addresses_.find(published.owner);
  context_.tap(now, address != addresses_.end() ? address->second : local_, local_,
               native::encode_record({.id = id,
                                      .owner = published.owner,
                                      .removed = removed,
                                      .identity = entity->identity,
                                      .stamp = entity->latest.sample.stamp,
                                      .state = entity->latest.sample.state,
                                      .controls = entity->latest.controls}));
}

std::unordered_map<native::ClientId, world::EntityId> NativeBridge::entity_by_client() const {
  std::unordered_map<native::ClientId, world::EntityId> first;
  for (const auto& entry : published_) {
    world::EntityId& id = first.try_emplace(entry.second.owner, entry.second.id).first->second;
    id = std::min(id, entry.second.id);
  }
  return first;
}

}  // namespace flockwire::server
