#include "tools/replay/clock_scout.hpp"

#include "tools/summary.hpp"

namespace flockwire::tools {

void ClockScout::keep_ahead_of(Time capture_time) {
  while (reached_ < capture_time + std::chrono::seconds{5}) {
    const auto item = scanner_.next();
    if (!item) return;
    reached_ = item->datagram.time;
    item->dissector->observe(item->datagram, *this);
  }
}

void ClockScout::update(const Sighting& sighting) {
  auto clock = clocks_.find(sighting.id);
  if (clock == clocks_.end() && clocks_.size() < Summary::max_entities)
    clock = clocks_.try_emplace(std::string(sighting.id)).first;
  if (clock != clocks_.end()) clock->second.observe(sighting.sample.stamp, reached_);
}

std::optional<Time> ClockScout::sent_at(std::string_view id, Duration stamp) const {
  const auto clock = clocks_.find(id);
  return clock == clocks_.end() ? std::nullopt : std::optional(clock->second.to_local(stamp));
}

}  // namespace flockwire::tools
