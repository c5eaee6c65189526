#include "server/cluster/mirror.hpp"

#include <algorithm>

namespace flockwire::server::cluster {
namespace {

constexpr std::chrono::seconds reminder_interval{1};
/// After this an entity has left our view, or its server is gone.
constexpr std::chrono::seconds mirrored_lifetime{4};
/// The world's own rules take it from here, and a wild date cannot overflow them.
constexpr std::chrono::hours oldest_date{24 * 365};

}  // namespace

void Mirror::on_update(const world::Track& entity) {
  if (entity.traits.sharing == world::Sharing::by_world) send_entity(entity, entity.heard_at);
}

void Mirror::send_entity(const world::Track& entity, Time now) {
  const Region cube = Region::cube_at(entity.latest.sample.state.position_m);
  exported_[entity.id] = {cube, now};
  send_(cube, {RecordKind::entity, encode_entity(entity)});
}

void Mirror::on_remove(const world::Track& entity) {
  if (const auto gone = exported_.extract(entity.id))
    send_(gone.mapped().cube, {RecordKind::removal, encode_removal(entity.id)});
}

bool Mirror::take_entity(const Arrival& arrival, ByteView bytes, Time now) {
  auto record = decode_entity(bytes);
  if (!record) return false;
  const auto [entry, is_new] = imported_.try_emplace({arrival.server, record->id}, Imported{last_key_ + 1});
  if (is_new) ++last_key_;
  entry->second.heard_at = now;
  world::Update& update = record->update;
  const world::Track* known = published(entry->second.key);
  const bool is_reminder = known != nullptr && known->latest.sample.stamp == update.sample.stamp &&
                           known->latest.sample.state.position_m == update.sample.state.position_m &&
                           known->identity == record->identity && known->latest.controls == update.controls;
  if (is_reminder) return true;

  update.sampled_at = std::clamp(update.sampled_at + arrival.clock_offset, now - oldest_date, now);
  if (update.link.delay) *update.link.delay += arrival.transit;
  const std::string source = "cluster " + name_of_(arrival.server);
  const auto& [name, model, type, airline] = record->identity;
  const world::Description description{
      .name = name,
      .model = model,
      .type = type,
      .airline = airline,
      .source = source,
      .traits = {.tracking = {.trust = record->trust}, .sharing = world::Sharing::none},
      .protocol = record->protocol};
  if (publish(entry->second.key, description, update, now) == nullptr && is_new) imported_.erase(entry);
  return true;
}

bool Mirror::take_removal(const Arrival& arrival, ByteView bytes) {
  const auto id = decode_removal(bytes);
  if (!id) return false;
  if (const auto gone = imported_.extract({arrival.server, *id})) withdraw(gone.mapped().key);
  return true;
}

void Mirror::tick(Time now) {
  for (const auto& [id, exported] : exported_) {
    if (now - exported.sent_at >= reminder_interval) send_entity(*world().find(id), now);
  }
  std::erase_if(imported_, [&](const auto& entry) {
    const bool is_gone = now - entry.second.heard_at > mirrored_lifetime;
    if (is_gone) withdraw(entry.second.key);
    return is_gone;
  });
}

}  // namespace flockwire::server::cluster
