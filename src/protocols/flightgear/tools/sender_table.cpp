#include "protocols/flightgear/tools/sender_table.hpp"

#include "protocols/flightgear/restamp.hpp"
#include "tools/capture/steady_reader.hpp"
#include "tools/protocol.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace flockwire::tools {
namespace {

constexpr std::size_t max_senders = 65536;
constexpr std::size_t max_clashes_named = 16;
constexpr std::chrono::milliseconds originals_wait{250};

}  // namespace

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

/// Whether a message on another path than the sender's is to be followed, and is neither a copy nor someone else's.
bool SenderTable::takes_over(const Sender& sender, const capture::Datagram& datagram,
                             const flightgear::MessageView& message) {
  using namespace std::chrono_literals;
  const bool same_endpoints = datagram.from == sender.from && datagram.to == sender.to;
  if (!message.is_position()) return same_endpoints;
  const flightgear::Motion motion = message.motion();
  const auto known = std::span(sender.recent_stamps).first(std::min(sender.stamps_seen, sender.recent_stamps.size()));
  const bool is_known = std::find(known.begin(), known.end(), motion.time_s) != known.end();

  // What a server has restamped counts only where the original is not to be had.
  if (flightgear::is_restamped(message) != sender.is_restamped) return sender.is_restamped;

  // A copy is no older than this, and no further from the newest position than a fast aircraft flies meanwhile.
  constexpr double another_clock_s = 30;
  constexpr double fastest_mps = 1000;
  const double ahead_s = motion.time_s - sender.newest_stamp;
  const bool is_another =
      std::abs(ahead_s) > another_clock_s ||
      glm::distance(motion.ecef_m, sender.newest_position_m) > fastest_mps * (1 + std::abs(ahead_s));
  // The next file of a recording carries straight on.
  if (same_endpoints && !is_another && ahead_s > 0) return true;

  const bool further_upstream = datagram.to == sender.from;
  const bool port_changed = !same_endpoints && datagram.to == sender.to && datagram.from.address == sender.from.address;
  const bool fell_silent = std::chrono::abs(datagram.time - sender.heard) >= (port_changed ? 50ms : 500ms);
  if (!is_known && (further_upstream || fell_silent)) return true;
  if (is_another && clashes_.size() <= max_clashes_named) clashes_.emplace(message.full_callsign());
  // It falls among the stamps that were followed, but is none of them, and is too old to have been merely held up.
  const bool was_skipped =
      !is_known && ahead_s < -to_seconds(capture::SteadyReader::usual_disorder) &&
      std::any_of(known.begin(), known.end(), [&](double stamp) { return stamp > 0 && stamp < motion.time_s; });
  if (was_skipped && !is_another && datagram.part != sender.part && !overtaken_) overtaken_ = message.full_callsign();
  return false;
}

SenderTable::Sender* SenderTable::admit(const capture::Datagram& datagram, const flightgear::MessageView& message) {
  using namespace std::chrono_literals;
  if (std::chrono::abs(datagram.time - swept_) > 60s) {
    std::erase_if(senders_,
                  [&](const auto& entry) { return std::chrono::abs(datagram.time - entry.second.heard) > 60s; });
    swept_ = datagram.time;
  }
  const std::string callsign(message.full_callsign());
  const bool is_restamped = flightgear::is_restamped(message);
  if (is_restamped && callsign == flightgear::server_callsign) return nullptr;
  if (senders_.size() >= max_senders && !senders_.contains(callsign)) {
    ++over_limit_;
    return nullptr;
  }
  const auto [entry, added] = senders_.try_emplace(callsign);
  Sender& sender = entry->second;

  const bool same_path = datagram.from == sender.from && datagram.to == sender.to && datagram.part == sender.part;
  if (!added && !same_path && !takes_over(sender, datagram, message)) return nullptr;
  // A capture that starts in mid-flight may have a server's restamped message before the first original.
  if (added && is_restamped) sender.originals_awaited_until = datagram.time + originals_wait;
  sender.is_restamped = is_restamped;
  double stamp = 0;
  if (message.is_position()) {
    const flightgear::Motion motion = message.motion();
    stamp = sender.newest_stamp = motion.time_s;
    sender.newest_position_m = motion.ecef_m;
  }
  sender.part = datagram.part;
  sender.from = datagram.from;
  sender.to = datagram.to;
  sender.heard = datagram.time;
  if (is_restamped && datagram.time < sender.originals_awaited_until) return nullptr;
  sender.recent_stamps[sender.stamps_seen++ % sender.recent_stamps.size()] = stamp;
  return &sender;
}

void SenderTable::add_warnings(std::vector<std::string>& lines) const {
  for (const std::string& callsign : clashes_) {
    lines.push_back("two senders use the callsign '" + callsign + "', and only one at a time is followed");
  }
  if (clashes_.size() > max_clashes_named) lines.emplace_back("more callsigns may have two senders, but are not named");
  if (overtaken_) {
    lines.push_back("the files' clocks disagree, so messages of '" + *overtaken_ +
                    "' and perhaps of others were left out where the files overlap; editcap -t moves a file's times");
  }
  warn_of(over_limit_,
          fmt::format("messages were left out, because at most {} callsigns are followed at once", max_senders), lines);
}

}  // namespace flockwire::tools
