#pragma once

#include "base/core/prefetch.hpp"
#include "protocols/native/motion.hpp"

#include <utility>
#include <vector>

namespace flockwire::native {

/// Counts a sender's rounds of replication, from 1. Zero means none.
using Round = std::int64_t;

/// A motion, named by the first round that could carry it.
struct Version {
  Round round = 0;
  Motion motion;
};

/// An entity's latest versions, in order. They serve as baselines for coding and as its past for hit checks. It grows
/// as needed, so something that never moves holds one.
class History {
 public:
  static constexpr std::size_t capacity = 32;

  /// Replaces a version of the same round. One that is older than a full history is dropped.
  void put(const Version& version) {
    std::size_t age = 0;
    while (age < size() && (*this)[age].round > version.round) ++age;
    if (age == capacity) return;
    if (age == size() || (*this)[age].round != version.round) {
      if (size() < capacity) ring_.emplace_back();
      newest_ = (newest_ + 1) % capacity;
      for (std::size_t i = 0; i < age; ++i) ring_[index_of(i)] = ring_[index_of(i + 1)];
    }
    ring_[index_of(age)] = version;
  }

  /// The newest version from `round` or before; null if there is none.
  const Version* as_of(Round round) const {
    for (std::size_t age = 0; age < size(); ++age) {
      if ((*this)[age].round <= round) return &(*this)[age];
    }
    return nullptr;
  }

  const Version* find(Round round) const {
    const Version* version = round > 0 ? as_of(round) : nullptr;
    return version != nullptr && version->round == round ? version : nullptr;
  }

  /// Age 0 is the newest.
  const Version& operator[](std::size_t age) const { return ring_[index_of(age)]; }
  std::size_t size() const { return ring_.size(); }

  /// The usual baselines, and the place of the next version.
  void prefetch_recent() const {
    for (std::size_t age = 0; age < size() && age < 4; ++age) prefetch((*this)[age]);
    if (size() == capacity) prefetch((*this)[capacity - 1]);
  }

 private:
  std::size_t index_of(std::size_t age) const { return (newest_ + capacity - age) % capacity; }

  std::vector<Version> ring_;
  std::size_t newest_ = capacity - 1;
};

}  // namespace flockwire::native
