#include "protocols/raknet/discovery.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace flockwire::raknet {
namespace {

/// RakNet takes under 400 bytes, and two may go to a length.
constexpr std::size_t max_advertisement_bytes = 397;
constexpr std::size_t remembered_pings = 256;

}  // namespace

Result<> Discoverer::set_advertisement(ByteView advertisement) {
  if (advertisement.size() > max_advertisement_bytes) {
    return Error{
        fmt::format("the advertisement has {} bytes; at most {} fit", advertisement.size(), max_advertisement_bytes)};
  }
  advertisement_.resize((prefixes_length() ? 2 : 0) + advertisement.size());
  wire::ByteWriter out(advertisement_);
  if (prefixes_length()) out.be(static_cast<std::uint16_t>(advertisement.size()));
  out.bytes(advertisement);
  return {};
}

void Discoverer::answer(const Endpoint& from, const OfflineMessage& ping, Time now, DatagramSink& out) {
  if (!pong_budget_.take(now)) {
    ++host_.counters.unanswered_pings;
    return;
  }
  DatagramBuffer buffer;
  out.send(from, write_offline(
                     {.id = Id::unconnected_pong, .guid = host_.guid, .time_ms = ping.time_ms, .data = advertisement_},
                     buffer));
}

void Discoverer::send_pings(Time now, DatagramSink& out) {
  if (to_ping_.empty()) return;
  DatagramBuffer buffer;
  const ByteView ping =
      write_offline({.id = Id::unconnected_ping, .guid = host_.guid, .time_ms = wire_ms(now)}, buffer);
  for (const Endpoint& where : to_ping_) out.send(where, ping);
  to_ping_.clear();
  ping_times_.push_back(now);
  if (ping_times_.size() > remembered_pings) ping_times_.pop_front();
}

std::optional<Discovery> Discoverer::read_pong(const Endpoint& from, const OfflineMessage& pong, Time now) const {
  const auto sent_at =
      std::find_if(ping_times_.begin(), ping_times_.end(), [&](Time sent) { return wire_ms(sent) == pong.time_ms; });
  if (sent_at == ping_times_.end()) return std::nullopt;
  wire::ByteReader in(pong.data);
  const std::size_t length = in.be<std::uint16_t>();
  const bool has_length = prefixes_length() && in.ok() && length == in.remaining();
  return Discovery{from, pong.guid, now - *sent_at, has_length ? in.rest() : pong.data};
}

}  // namespace flockwire::raknet
