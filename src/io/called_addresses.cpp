#include "io/called_addresses.hpp"

#include <utility>

namespace flockwire::io {
namespace {

/// The table grows sooner than forget a peer that was heard within this time.
constexpr std::uint32_t remembered_ms = 60'000;

std::size_t peer_key(const Endpoint& peer) {
  const std::size_t hash = std::hash<Endpoint>{}(peer);
  return hash == 0 ? 1 : hash;
}

}  // namespace

std::size_t CalledAddresses::place_for(std::size_t key, std::uint32_t now_ms) const {
  const std::size_t mask = entries_.size() - 1;
  std::size_t oldest = key & mask;
  for (std::size_t step = 0; step < neighbours; ++step) {
    const std::size_t place = (key + step) & mask;
    if (entries_[place].key == key || entries_[place].key == 0) return place;
    if (now_ms - entries_[place].heard_ms > now_ms - entries_[oldest].heard_ms) oldest = place;
  }
  return oldest;
}

std::optional<Address> CalledAddresses::find(const Endpoint& peer) const {
  const std::size_t key = peer_key(peer);
  const Entry& entry = entries_[place_for(key, 0)];
  return entry.key == key ? std::optional(entry.called) : std::nullopt;
}

void CalledAddresses::note(const Endpoint& peer, const Address& called, Time now) {
  const auto now_ms =
      static_cast<std::uint32_t>(std::chrono::floor<std::chrono::milliseconds>(now.time_since_epoch()).count());
  const std::size_t key = peer_key(peer);
  while (true) {
    Entry& entry = entries_[place_for(key, now_ms)];
    const bool is_free = entry.key == key || entry.key == 0 || now_ms - entry.heard_ms > remembered_ms;
    if (is_free || entries_.size() == max_peers) {
      entry = {key, called, now_ms};
      return;
    }
    grow(now_ms);
  }
}

void CalledAddresses::grow(std::uint32_t now_ms) {
  for (const Entry& entry : std::exchange(entries_, std::vector<Entry>(2 * entries_.size()))) {
    if (entry.key != 0) entries_[place_for(entry.key, now_ms)] = entry;
  }
}

}  // namespace flockwire::io
