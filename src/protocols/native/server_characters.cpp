// The server's calls for a game with characters: ticks, inputs, who plays what, and rewinding.

#include "protocols/native/server_entities.hpp"

#include <algorithm>

namespace flockwire::native {

void ServerEntities::set_player(Entry& entry, ClientId player) {
  Source& source = *entry.source;
  const bool has_private = !private_states.empty() && private_states.contains(source.id);
  if (has_private) touch_private(entry);
  if (RemoteClient* former = roster.find(source.player)) former->set_character({});
  source.player = player;
  if (RemoteClient* next = roster.find(player)) next->set_character(source.id);
  if (has_private) touch_private(entry);
}

std::optional<Kinematics> ServerEntities::seen_pose(Entry& entry, const View& view) {
  RemoteClient* viewer = roster.find(view.client);
  if (viewer == nullptr) return std::nullopt;
  const SentVersions* sent = viewer->connection.snapshots().sent();
  if (sent == nullptr || entry.source->belongs_to(view.client)) {
    return entry.source->visible_to(view.client) ? std::optional(entry.entity.state) : std::nullopt;
  }
  const auto* log = sent->find(entry.entity.id);
  if (log == nullptr) return std::nullopt;
  const Duration oldest = to_stamp(now) - options.max_rewind;
  // Whatever the client claims to have missed, it is taken to have had what was current at the limit.
  const auto was_held = [&](const Version& version) {
    return version.motion.stamp() <= oldest || sent->was_held(*log, version.round, view);
  };
  return pose_among(entry.history(), std::clamp(view.stamp, oldest, to_stamp(now)), position_step_m, entry.teleports(),
                    was_held);
}

std::optional<Tick> Server::next_tick(Time now) {
  auto& s = static_cast<ServerEntities&>(common());
  const auto number = s.ticks.take(s.to_stamp(now));
  if (!number) return std::nullopt;
  s.now = std::max(s.now, now);
  for (const auto& [id, client] : s.roster.clients()) {
    if (client->inputs) client->inputs->step(*number);
  }
  return s.ticks.describe(*number, {});
}

const Input* Server::input(ClientId client) const {
  const RemoteClient* remote = static_cast<ServerEntities&>(common()).roster.find(client);
  return remote != nullptr && remote->inputs ? remote->inputs->current() : nullptr;
}

Result<> Server::set_character(ClientId client, EntityId id) {
  auto& s = static_cast<ServerEntities&>(common());
  const RemoteClient* remote = s.roster.find(client);
  if (remote == nullptr) return no_such_client(client);
  const auto entry = id != EntityId{} ? s.find_owned(id) : nullptr;
  if (!entry) return entry.error();
  if (Entry* former = s.table.find(remote->view.character)) s.set_player(*former, ClientId::server);
  if (*entry == nullptr) return {};
  s.keep_exact(**entry);
  s.set_player(**entry, client);
  return {};
}

Result<EntityId> Server::spawn_predicted(ClientId client, std::int64_t tick, const world::Identity& identity,
                                         const Kinematics& state, Time sampled_at) {
  if (auto fits = check_markable(identity); !fits) return fits.error();
  return static_cast<ServerEntities&>(common()).spawn(
      {.identity = identity, .marks = {.spawn_key = SpawnKey{client, tick}}}, state, sampled_at);
}

}  // namespace flockwire::native
