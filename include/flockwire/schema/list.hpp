#pragma once

#include <cstddef>
#include <initializer_list>
#include <utility>

namespace flockwire::schema {

/// The entries of a Variable block. It differs from std::vector in keeping the entries it drops, with the memory of
/// their strings, so that decoding into the same message again does not allocate. It also compiles much faster, which
/// counts when a template has hundreds of entry types.
template <class Entry>
class List {
 public:
  using value_type = Entry;
  using iterator = Entry*;
  using const_iterator = const Entry*;

  List() = default;
  List(std::initializer_list<Entry> entries) : List() { assign(entries.begin(), entries.size()); }
  List(const List& other) : List() { assign(other.entries_, other.size_); }
  List(List&& other) noexcept { swap(other); }
  List& operator=(const List& other) {
    if (this != &other) assign(other.entries_, other.size_);
    return *this;
  }
  List& operator=(List&& other) noexcept {
    swap(other);
    return *this;
  }
  ~List() { delete[] entries_; }

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  Entry* begin() { return entries_; }
  Entry* end() { return entries_ + size_; }
  const Entry* begin() const { return entries_; }
  const Entry* end() const { return entries_ + size_; }
  Entry& operator[](std::size_t index) { return entries_[index]; }
  const Entry& operator[](std::size_t index) const { return entries_[index]; }

  void clear() { size_ = 0; }
  void push_back(Entry entry) { emplace_back() = std::move(entry); }
  Entry& emplace_back() {
    resize(size_ + 1);
    return entries_[size_ - 1];
  }
  void resize(std::size_t size) {
    const std::size_t old_size = size_;
    resize_for_overwrite(size);
    for (std::size_t i = old_size; i < size; ++i) entries_[i] = Entry{};
  }
  /// For decoders: the entries that appear may hold earlier values.
  void resize_for_overwrite(std::size_t size) {
    if (size > capacity_) grow(size > 2 * capacity_ ? size : 2 * capacity_);
    size_ = size;
  }

  bool operator==(const List& other) const {
    bool equal = size_ == other.size_;
    for (std::size_t i = 0; equal && i < size_; ++i) equal = entries_[i] == other.entries_[i];
    return equal;
  }

 private:
  void grow(std::size_t capacity) {
    auto* larger = new Entry[capacity];
    for (std::size_t i = 0; i < capacity_; ++i) larger[i] = std::move(entries_[i]);
    delete[] entries_;
    entries_ = larger;
    capacity_ = capacity;
  }
  void assign(const Entry* entries, std::size_t size) {
    resize_for_overwrite(size);
    for (std::size_t i = 0; i < size; ++i) entries_[i] = entries[i];
  }
  void swap(List& other) noexcept {
    std::swap(entries_, other.entries_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

  Entry* entries_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace flockwire::schema
