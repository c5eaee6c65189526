#include "protocols/flightgear/gateway/roster.hpp"

#include "base/core/random.hpp"

#include <algorithm>
#include <random>

namespace flockwire::server::fg {
namespace {

std::uint64_t key_of(std::string_view callsign) {
  return std::bit_cast<std::uint64_t>(flightgear::Callsign::full(callsign).raw);
}

}  // namespace

std::size_t Roster::SeededHash::operator()(std::uint64_t key) const noexcept {
  // Senders choose their callsigns, and must not be able to choose ones that share a bucket.
  static const std::uint64_t seed = std::uint64_t{std::random_device{}()} << 32 | std::random_device{}();
  return static_cast<std::size_t>(mix_bits(key ^ seed));
}

Pilot* Roster::find(std::string_view callsign) const {
  const auto found = by_callsign_.find(key_of(callsign));
  return found == by_callsign_.end() ? nullptr : found->second;
}

Pilot& Roster::add(std::string_view callsign, const Origin& origin, Time now) {
  if (free_slots_.empty()) {
    free_slots_.push_back(static_cast<world::Slot>(slots_.size()));
    slots_.emplace_back();
  }
  const world::Slot slot = free_slots_.back();
  free_slots_.pop_back();
  slots_[slot] = std::make_unique<Pilot>(Pilot{.slot = slot,
                                               .serial = ++joined_,
                                               .callsign = flightgear::Callsign::full(callsign),
                                               .origin = origin,
                                               .joined_at = now,
                                               .heard_at = now,
                                               .announce_at = now});
  ++counts_[static_cast<std::size_t>(origin.presence)];
  if (origin.in_cluster) ++in_cluster_;
  return *(by_callsign_[key_of(callsign)] = slots_[slot].get());
}

void Roster::remove(const Pilot& pilot) {
  --counts_[static_cast<std::size_t>(pilot.origin.presence)];
  if (pilot.origin.in_cluster) --in_cluster_;
  by_callsign_.erase(key_of(pilot.callsign.full_text()));
  free_slots_.push_back(pilot.slot);
  slots_[pilot.slot].reset();
}

void Roster::set_origin(Pilot& pilot, const Origin& origin) {
  --counts_[static_cast<std::size_t>(pilot.origin.presence)];
  ++counts_[static_cast<std::size_t>(origin.presence)];
  if (pilot.origin.in_cluster) --in_cluster_;
  if (origin.in_cluster) ++in_cluster_;
  pilot.origin = origin;
}

std::vector<const Pilot*> Roster::in_order_of_joining() const {
  std::vector<const Pilot*> all;
  all.reserve(size());
  for_each([&](const Pilot& pilot) { all.push_back(&pilot); });
  std::sort(all.begin(), all.end(), [](const Pilot* a, const Pilot* b) { return a->serial < b->serial; });
  return all;
}

}  // namespace flockwire::server::fg
