#pragma once

// A registry of the objects that the machines of a game share.

#include <flockwire/core/result.hpp>
#include <flockwire/raknet/ids.hpp>

#include <map>
#include <optional>
#include <vector>

namespace flockwire::raknet {

/// Ids made by Objects::create carry their creator in the top 16 bits, so no two machines make the same one.
constexpr PlayerId creator_of(NetworkId id) {
  return static_cast<PlayerId>(static_cast<std::uint64_t>(id) >> 48);
}

enum class ObjectError : std::uint8_t { id_in_use, id_not_allowed, too_many, not_found, not_owner };

/// The shared objects that one machine knows, by network id and by owner.
///
/// Keep ids, not pointers: an id is not made twice, so looking one up after its object is gone finds nothing.
template <class T>
class Objects {
 public:
  /// `max_per_owner` bounds what one client can make us store. The server's own objects are not limited.
  explicit Objects(std::size_t max_per_owner = 4096) : max_per_owner_(max_per_owner) {}

  /// A new object of this machine, which is `self`. It needs no round trip.
  Result<NetworkId, ObjectError> create(PlayerId self, T object) {
    NetworkId id{};
    do {
      id = NetworkId{static_cast<std::uint64_t>(self) << 48 | ++created_};
    } while (entries_.contains(id));
    if (const auto added = add(id, self, std::move(object)); !added) return added.error();
    return id;
  }

  /// An object that a trusted machine announced, under any id.
  Result<void, ObjectError> add(NetworkId id, PlayerId owner, T object) {
    if (id == no_object) return ObjectError::id_not_allowed;
    if (entries_.contains(id)) return ObjectError::id_in_use;
    if (!has_room(owner)) return ObjectError::too_many;
    entries_.emplace(id, Entry{owner, std::move(object)});
    ++counts_[owner];
    return {};
  }

  /// An object that a client announced. The id must be one that this client could have created.
  Result<void, ObjectError> claim(NetworkId id, PlayerId sender, T object) {
    if (creator_of(id) != sender) return ObjectError::id_not_allowed;
    return add(id, sender, std::move(object));
  }

  /// Null if it is gone. The pointer lives until the object is removed.
  T* find(NetworkId id) {
    const auto found = entries_.find(id);
    return found == entries_.end() ? nullptr : &found->second.object;
  }
  const T* find(NetworkId id) const { return entries_.contains(id) ? &entries_.at(id).object : nullptr; }
  /// Null unless `player` owns it: the lookup for a change that a client asks for.
  T* find_owned(NetworkId id, PlayerId player) { return owner(id) == player ? find(id) : nullptr; }

  std::optional<PlayerId> owner(NetworkId id) const {
    return entries_.contains(id) ? std::optional(entries_.at(id).owner) : std::nullopt;
  }

  Result<void, ObjectError> transfer(NetworkId id, PlayerId from, PlayerId to) {
    if (!entries_.contains(id)) return ObjectError::not_found;
    if (owner(id) != from) return ObjectError::not_owner;
    if (to != from && !has_room(to)) return ObjectError::too_many;
    uncount(from);
    ++counts_[to];
    entries_.at(id).owner = to;
    return {};
  }

  bool remove(NetworkId id) {
    const auto removed = entries_.extract(id);
    if (removed) uncount(removed.mapped().owner);
    return !removed.empty();
  }

  /// The clean-up for a player who has left. Returns what was removed.
  std::vector<NetworkId> remove_owned_by(PlayerId player) {
    std::vector<NetworkId> removed;
    for (const auto& entry : entries_) {
      if (entry.second.owner == player) removed.push_back(entry.first);
    }
    for (const NetworkId id : removed) remove(id);
    return removed;
  }

  /// Calls `visit(id, owner, object)` in order of id, the same on every machine. It may add and remove objects.
  template <class Visit>
  void for_each(Visit&& visit) {
    for (auto entry = entries_.begin(); entry != entries_.end();) {
      const NetworkId id = entry->first;
      visit(id, PlayerId{entry->second.owner}, entry->second.object);
      entry = entries_.upper_bound(id);
    }
  }

  std::size_t size() const { return entries_.size(); }

 private:
  struct Entry {
    PlayerId owner;
    T object;
  };

  bool has_room(PlayerId owner) const {
    return owner == server_player || (counts_.contains(owner) ? counts_.at(owner) : 0) < max_per_owner_;
  }
  void uncount(PlayerId owner) {
    if (--counts_[owner] == 0) counts_.erase(owner);
  }

  std::map<NetworkId, Entry> entries_;
  std::map<PlayerId, std::size_t> counts_;
  std::size_t max_per_owner_;
  std::uint64_t created_ = 0;
};

}  // namespace flockwire::raknet
