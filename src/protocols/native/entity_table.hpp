#pragma once

#include "protocols/native/marks.hpp"
#include "protocols/native/motion_feed.hpp"
#include "protocols/native/source.hpp"

#include <memory>
#include <set>
#include <unordered_map>
#include <vector>

namespace flockwire::native {

struct MarkHistory {
  Marks latest;
  /// The stamps of the latest few teleports, since a description names only the last.
  std::vector<std::int64_t> teleports_us;
};

/// One side's entry for an entity.
struct Entry {
  Entity entity;
  std::uint32_t epoch = 0;
  /// Set if this side sends the entity: always on a server, and on a client while it is the owner.
  std::shared_ptr<Source> source;
  /// A client's copy from the server.
  Replica* replica = nullptr;
  /// Made by the first pose(), so entities that are never drawn cost nothing here.
  std::unique_ptr<MotionFeed> drawn;
  /// The owner's last state before rounding. It is kept only for entities that need it.
  std::unique_ptr<motion::Sample> exact;
  /// A client's copy of an entity without a slot: one that is about to vanish, or a spawn that it has predicted.
  std::unique_ptr<Replica> kept;
  /// Null for an entity that has never had any.
  std::unique_ptr<MarkHistory> marks;
  /// The client predicted its spawn, so it is drawn at the time of the client's own character.
  bool ahead = false;
  std::size_t list_index = 0;

  void link(Replica& copy) {
    replica = &copy;
    copy.entry = this;
  }
  const History& history() const { return source ? source->history : replica->history; }
  /// An entity that has been removed goes no further than its last state.
  Duration until_its_end(Duration stamp) const {
    return kept && kept->changed_last ? std::min(stamp, history()[0].motion.stamp()) : stamp;
  }
  Teleports teleports() const { return marks ? Teleports{marks->teleports_us} : Teleports{}; }
  const Attachment* attachment() const {
    return marks && marks->latest.attachment ? &*marks->latest.attachment : nullptr;
  }
};

constexpr EntityId make_entity_id(ClientId creator, std::uint32_t serial) {
  return static_cast<EntityId>(std::uint64_t{static_cast<std::uint32_t>(creator)} << 32 | serial);
}

constexpr ClientId creator_of(EntityId id) {
  return static_cast<ClientId>(static_cast<std::uint64_t>(id) >> 32);
}

/// One side's entities, by id and as the list that Peer::entities() returns. An Entry keeps its address.
class EntityTable {
 public:
  Entry* find(EntityId id) {
    const auto found = entries_.find(id);
    return found == entries_.end() ? nullptr : &found->second;
  }

  Entry& insert(EntityId id) {
    Entry& entry = entries_[id] = {.entity = {.id = id}, .list_index = list_.size()};
    list_.push_back(&entry.entity);
    return entry;
  }

  void erase(Entry& entry) {
    if (entry.replica != nullptr) entry.replica->entry = nullptr;
    set_parent(entry, {});
    list_[entry.list_index] = list_.back();
    find(list_.back()->id)->list_index = entry.list_index;
    list_.pop_back();
    entries_.erase(EntityId{entry.entity.id});
  }

  void set_parent(Entry& entry, EntityId parent) {
    if (entry.entity.parent == parent) return;
    families_.erase({std::exchange(entry.entity.parent, parent), entry.entity.id});
    if (parent != EntityId{}) families_.emplace(parent, entry.entity.id);
  }

  std::vector<EntityId> children_of(EntityId parent) const {
    std::vector<EntityId> children;
    for (auto pair = families_.lower_bound({parent, {}}); pair != families_.end() && pair->first == parent; ++pair) {
      children.push_back(pair->second);
    }
    return children;
  }
  bool has_attachments() const { return !families_.empty(); }

  /// An id that is not zero and not in use.
  EntityId new_id(ClientId creator) {
    while (++last_serial_ == 0 || entries_.contains(make_entity_id(creator, last_serial_))) {
    }
    return make_entity_id(creator, last_serial_);
  }

  void skip_serials(std::uint32_t last_used) { last_serial_ = last_used; }

  std::span<const Entity* const> list() const { return list_; }

 private:
  std::unordered_map<EntityId, Entry> entries_;
  std::vector<const Entity*> list_;
  /// Pairs of parent and child.
  std::set<std::pair<EntityId, EntityId>> families_;
  std::uint32_t last_serial_ = 0;
};

}  // namespace flockwire::native
