#pragma once

#include "protocols/native/motion_feed.hpp"
#include "protocols/native/source.hpp"

#include <memory>
#include <unordered_map>

namespace flockwire::native {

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
  /// A client's copy of an entity that has lost its slot, and is about to vanish.
  std::unique_ptr<Replica> kept;
  std::size_t list_index = 0;

  void link(Replica& copy) {
    replica = &copy;
    copy.entry = this;
  }
  const History& history() const { return source ? source->history : replica->history; }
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
    list_[entry.list_index] = list_.back();
    find(list_.back()->id)->list_index = entry.list_index;
    list_.pop_back();
    entries_.erase(EntityId{entry.entity.id});
  }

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
  std::uint32_t last_serial_ = 0;
};

}  // namespace flockwire::native
