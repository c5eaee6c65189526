#pragma once

#include "protocols/native/peer_state.hpp"
#include "protocols/native/roster.hpp"

#include <fmt/core.h>

namespace flockwire::native {

inline Error no_such_client(ClientId id) {
  return {fmt::format("there is no client {}", static_cast<std::uint32_t>(id)), ErrorCode::not_found};
}

/// A server's entities, and who owns each.
struct ServerEntities : Peer::State {
  explicit ServerEntities(const ServerOptions& given)
      : State(given.messages, given.report_updates), options(given), index(given.cell_m) {
    position_step_m = given.position_step_m;
    on_globe = given.on_globe;
    if (given.tick_hz > 0)
      ticks.period = std::chrono::round<std::chrono::microseconds>(from_seconds(1 / given.tick_hz));
  }

  Result<> check_may_spawn() const override {
    if (table.list().size() < options.max_entities) return {};
    return Error{fmt::format("the world is full, at {} entities", options.max_entities), ErrorCode::limit_reached};
  }

  void on_publish(Entry& entry) override {
    index.add(entry.source);
    if (RemoteClient* owner = roster.find(entry.entity.owner)) owner->view.own(entry.entity.id);
  }

  void on_move(Entry& entry) override { index.move(*entry.source); }

  std::optional<Kinematics> seen_pose(Entry& entry, const View& view) override;

  /// Tells whoever may know the entity's private state that it has changed, or is about to become another's.
  void touch_private(const Entry& entry) const {
    if (RemoteClient* confidant = roster.find(entry.source->confidant())) confidant->touch_private(entry.entity.id);
  }
  /// Makes it the character of `player`, or with the server's id nobody's.
  void set_player(Entry& entry, ClientId player);

  void remove(Entry& entry) override {
    revoke_spawn(entry);
    erase(entry);
  }

  /// Removes an entity because its owner has removed it or has left.
  void vanish(Entry& entry) {
    report(Event::Kind::vanished, entry);
    erase(entry);
  }

  void hand_over(Entry& entry, ClientId to) {
    revoke_spawn(entry);
    if (RemoteClient* owner = roster.find(entry.entity.owner)) owner->view.disown(entry.entity.id);
    set_player(entry, ClientId::server);
    entry.source->hand_over(to, coming_round);
    if (private_states.contains(entry.entity.id)) touch_private(entry);
    Description description = description_of(entry);
    // The server would carry it along with a parent that the last owner may not see, and so give that away.
    const Entry* parent = table.find(entry.entity.parent);
    if (parent != nullptr && description.owner != ClientId::server && !parent->source->visible_to(description.owner))
      description.marks.attachment.reset();
    description.owner = to;
    ++description.epoch;
    set_description(entry, description);
    if (RemoteClient* owner = roster.find(to)) owner->view.own(entry.entity.id);
  }

  /// Removes what a departing client spawned, and takes back what it was given.
  void release_entities(const RemoteClient& client) {
    if (Entry* character = table.find(client.view.character)) set_player(*character, ClientId::server);
    while (!client.view.owned().empty()) {
      Entry& entry = *table.find(*client.view.owned().rbegin());
      if (creator_of(entry.entity.id) == client.id()) {
        vanish(entry);
      } else {
        hand_over(entry, ClientId::server);
        report(Event::Kind::transferred, entry);
      }
    }
  }

  ServerOptions options;
  InterestIndex index;
  Roster roster{events, options.announce_clients};

 private:
  /// Snapshots tell an owner that it has lost an entity only if one has introduced that entity to it. That may not yet
  /// have happened for its own spawn, so it is sent a control message as well.
  void revoke_spawn(const Entry& entry) const {
    RemoteClient* owner = entry.epoch == 0 ? roster.find(entry.entity.owner) : nullptr;
    if (owner == nullptr) return;
    const Error reason = control::taken_away();
    owner->send(control::Revoke{entry.entity.id, reason.message, reason.code});
  }

  void erase(Entry& entry) {
    if (RemoteClient* owner = roster.find(entry.entity.owner)) owner->view.disown(entry.entity.id);
    set_player(entry, ClientId::server);
    private_states.erase(entry.entity.id);
    index.remove(*entry.source);
    for (const auto& [id, client] : roster.clients()) {
      if (client->has_had_round() && client->view.has_missed(*entry.source))
        client->view.note_removal(entry.source, client->info());
    }
    entry.source->removed = entry.source->ended = changed = true;
    record(entry, /*removed=*/true);
    table.erase(entry);
  }
};

}  // namespace flockwire::native
