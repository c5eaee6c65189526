#include <flockwire/schema/list.hpp>

#include <algorithm>
#include <limits>

namespace flockwire::schema::detail {
namespace {

void* entry_at(void* entries, std::size_t index, const ListStorage::EntryType& type) {
  return static_cast<std::byte*>(entries) + index * type.size;
}

}  // namespace

void ListStorage::resize(std::size_t new_size, const EntryType& type) {
  if (new_size > capacity) {
    const std::size_t larger = std::max(new_size, 2 * capacity);
    if (larger > std::numeric_limits<std::size_t>::max() / type.size) throw std::bad_array_new_length();
    void* moved = ::operator new(larger* type.size);
    for (std::size_t i = 0; i < larger; ++i)
      type.construct(entry_at(moved, i, type), i < capacity ? entry_at(entries, i, type) : nullptr);
    release(type);
    entries = moved;
    capacity = larger;
  }
  size = new_size;
}

void ListStorage::release(const EntryType& type) noexcept {
  for (std::size_t i = 0; type.destroy != nullptr && i < capacity; ++i) type.destroy(entry_at(entries, i, type));
  ::operator delete(entries);
  *this = {};
}

}  // namespace flockwire::schema::detail
