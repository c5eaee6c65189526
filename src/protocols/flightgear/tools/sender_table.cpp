#include "protocols/flightgear/tools/sender_table.hpp"

#include <algorithm>

namespace flockwire::tools {

Time SenderTable::Sender::place(Duration stamp, Time arrival, std::optional<Time> estimate) {
  using namespace std::chrono_literals;
  const auto seen = [this](std::size_t ago) { return recent_stamps[(stamps_seen - ago) % recent_stamps.size()]; };
  if (clock_offset && seen(1) == seen(2)) return arrival;  // Its clock has stopped.
  if (estimate && (*estimate > arrival + 50ms || *estimate < arrival - 1s)) estimate.reset();
  const Duration offset = estimate.value_or(arrival).time_since_epoch() - stamp;
  const double tolerance_s = estimate ? 0.5 : 5;
  if (!clock_offset || std::abs(to_seconds(offset) - to_seconds(*clock_offset)) > tolerance_s) clock_offset = offset;
  return estimate.value_or(arrival);
}

SenderTable::Sender* SenderTable::admit(const capture::Datagram& datagram, const flightgear::MessageView& message) {
  using namespace std::chrono_literals;
  constexpr std::size_t max_senders = 65536;
  if (std::chrono::abs(datagram.time - swept_) > 60s) {
    std::erase_if(senders_,
                  [&](const auto& entry) { return std::chrono::abs(datagram.time - entry.second.heard) > 60s; });
    swept_ = datagram.time;
  }
  const std::string callsign(message.callsign());
  if (senders_.size() >= max_senders && !senders_.contains(callsign)) return nullptr;
  const auto [entry, added] = senders_.try_emplace(callsign);
  Sender& sender = entry->second;

  const double stamp = message.is_position() ? message.motion().time_s : 0;
  if (!added && (datagram.from != sender.from || datagram.to != sender.to)) {
    const auto known = std::span(sender.recent_stamps).first(std::min(sender.stamps_seen, sender.recent_stamps.size()));
    if (!message.is_position() || std::find(known.begin(), known.end(), stamp) != known.end()) return nullptr;
    const Duration silence = std::chrono::abs(datagram.time - sender.heard);
    const bool further_upstream = datagram.to == sender.from;
    const bool port_changed = datagram.to == sender.to && datagram.from.address == sender.from.address;
    if (!further_upstream && silence < (port_changed ? 50ms : 500ms)) {
      constexpr double another_clock_s = 30;
      constexpr std::size_t max_clashes = 16;
      const bool is_another = std::abs(stamp - sender.newest_stamp) > another_clock_s;
      if (is_another && clashes_.size() < max_clashes) clashes_.insert(callsign);
      return nullptr;
    }
  }
  if (message.is_position()) sender.newest_stamp = stamp;
  sender.from = datagram.from;
  sender.to = datagram.to;
  sender.heard = datagram.time;
  sender.recent_stamps[sender.stamps_seen++ % sender.recent_stamps.size()] = stamp;
  return &sender;
}

}  // namespace flockwire::tools
