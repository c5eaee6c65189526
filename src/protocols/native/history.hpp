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
  /// Every receiver keeps this many, so only these may be named as baselines.
  static constexpr std::size_t baselines = 32;
  /// More are kept if it takes more to reach this far back, up to a second's worth at the highest rate.
  static constexpr std::int64_t span_us = 1'000'000;
  static constexpr std::size_t max_size = 256;

  /// Replaces a version of the same round. One that is older than a full history is dropped.
  void put(const Version& version) {
    std::size_t age = 0;
    while (age < size() && (*this)[age].round > version.round) ++age;
    if (age == size() || (*this)[age].round != version.round) {
      if (must_grow(age == 0 ? version : (*this)[0])) {
        newest_ = ring_.empty() ? 0 : newest_ + 1;
        ring_.emplace(ring_.begin() + static_cast<std::ptrdiff_t>(newest_));
      } else if (age == size()) {
        return;
      } else {
        newest_ = index_of(size() - 1);
      }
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

  /// As find(), among those that may be baselines.
  const Version* find_baseline(Round round) const {
    return size() > baselines && round < (*this)[baselines - 1].round ? nullptr : find(round);
  }

  /// Whether versions from that time may have been dropped.
  bool has_forgotten(Duration stamp) const { return size() >= baselines && stamp < (*this)[size() - 1].motion.stamp(); }

  /// Age 0 is the newest.
  const Version& operator[](std::size_t age) const { return ring_[index_of(age)]; }
  std::size_t size() const { return ring_.size(); }

  /// The usual baselines, and the place of the next version.
  void prefetch_recent() const {
    for (std::size_t age = 0; age < size() && age < 4; ++age) prefetch((*this)[age]);
    if (size() >= baselines) prefetch((*this)[size() - 1]);
  }

 private:
  std::size_t index_of(std::size_t age) const { return age <= newest_ ? newest_ - age : newest_ + size() - age; }

  bool must_grow(const Version& newest) const {
    if (size() < baselines) return true;
    // The oldest is about to be overwritten, so looking at it first is free, and settles the matter at low rates.
    const auto reach_us = [&](std::size_t age) { return newest.motion.stamp_us - (*this)[age].motion.stamp_us; };
    return size() < max_size && reach_us(size() - 1) < 2 * span_us && reach_us(size() - 2) < span_us;
  }

  std::vector<Version> ring_;
  std::size_t newest_ = 0;
};

}  // namespace flockwire::native
