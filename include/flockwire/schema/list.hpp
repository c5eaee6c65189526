#pragma once

#include <cstddef>
#include <initializer_list>
#include <new>
#include <type_traits>
#include <utility>

namespace flockwire::schema {
namespace detail {

/// A List's memory, managed out of line: compiling that anew for each of a large template's entry types is slow.
struct ListStorage {
  struct EntryType {
    std::size_t size;
    /// Moves from `source`, or makes a default entry if that is null.
    void (*construct)(void* place, void* source) noexcept;
    /// Null if there is nothing to do.
    void (*destroy)(void* entry) noexcept;
  };

  void resize(std::size_t new_size, const EntryType& type);
  void release(const EntryType& type) noexcept;

  void* entries = nullptr;
  std::size_t size = 0;
  /// All of these entries are alive.
  std::size_t capacity = 0;
};

}  // namespace detail

/// The entries of a Variable block. It differs from std::vector in keeping the entries it drops, with the memory of
/// their strings, so that decoding into the same message again does not allocate.
template <class Entry>
class List {
 public:
  using value_type = Entry;
  using iterator = Entry*;
  using const_iterator = const Entry*;

  List() = default;
  List(std::initializer_list<Entry> entries) : List() { assign(entries.begin(), entries.size()); }
  List(const List& other) : List() { assign(other.begin(), other.size()); }
  List(List&& other) noexcept : storage_(std::exchange(other.storage_, {})) {}
  List& operator=(const List& other) {
    if (this != &other) assign(other.begin(), other.size());
    return *this;
  }
  List& operator=(List&& other) noexcept {
    std::swap(storage_, other.storage_);
    return *this;
  }
  ~List() { storage_.release(entry_type()); }

  std::size_t size() const { return storage_.size; }
  bool empty() const { return size() == 0; }
  Entry* begin() { return static_cast<Entry*>(storage_.entries); }
  Entry* end() { return begin() + size(); }
  const Entry* begin() const { return static_cast<const Entry*>(storage_.entries); }
  const Entry* end() const { return begin() + size(); }
  Entry& operator[](std::size_t index) { return begin()[index]; }
  const Entry& operator[](std::size_t index) const { return begin()[index]; }

  void clear() { storage_.size = 0; }
  void push_back(Entry entry) { emplace_back() = std::move(entry); }
  Entry& emplace_back() {
    resize(size() + 1);
    return end()[-1];
  }
  void resize(std::size_t count) {
    const std::size_t before = size();
    resize_for_overwrite(count);
    for (std::size_t i = before; i < count; ++i) begin()[i] = Entry{};
  }
  /// For decoders: the entries that appear may hold earlier values.
  void resize_for_overwrite(std::size_t count) { storage_.resize(count, entry_type()); }

  bool operator==(const List& other) const {
    bool equal = size() == other.size();
    for (std::size_t i = 0; equal && i < size(); ++i) equal = begin()[i] == other[i];
    return equal;
  }

 private:
  static void construct(void* place, void* source) noexcept {
    if (source != nullptr) {
      new (place) Entry(std::move(*static_cast<Entry*>(source)));
    } else {
      new (place) Entry();
    }
  }
  static void destroy(void* entry) noexcept { static_cast<Entry*>(entry)->~Entry(); }
  static const detail::ListStorage::EntryType& entry_type() {
    static_assert(alignof(Entry) <= alignof(std::max_align_t));
    static constexpr detail::ListStorage::EntryType type{sizeof(Entry), construct,
                                                         std::is_trivially_destructible_v<Entry> ? nullptr : destroy};
    return type;
  }

  void assign(const Entry* entries, std::size_t count) {
    resize_for_overwrite(count);
    for (std::size_t i = 0; i < count; ++i) begin()[i] = entries[i];
  }

  detail::ListStorage storage_;
};

}  // namespace flockwire::schema
