#include "protocols/flightgear/presenter/property_track.hpp"

#include <flockwire/wire/bytes.hpp>

#include <algorithm>
#include <array>
#include <cmath>

namespace flockwire::presenter {
namespace {

constexpr std::size_t max_entries = 32;
/// A message this far ahead dates from before the sender's clock was set back.
constexpr double furthest_ahead_s = 3;

std::size_t hash_texts(const flightgear::MessageView& message) {
  std::size_t hash = 0;
  for (const flightgear::RecordView record : message.records()) {
    if (record.info().type == flightgear::PropertyType::text) {
      hash = hash * 31 + std::hash<std::string_view>{}(text_of(record.bytes()));
    }
  }
  return hash;
}

/// A real's value is the last part of its record: a scaled integer in the short form, and a float in the long.
template <class Number>
void append_blend(ByteView from, ByteView to, double fraction, flightgear::Packet& packet) {
  const std::size_t at = from.size() - sizeof(Number);
  const double before = wire::load<Number, std::endian::big>(&from[at]);
  const double value = std::lerp(before, wire::load<Number, std::endian::big>(&to[at]), fraction);
  if (!std::isfinite(value)) {
    packet.append(from);
    return;
  }
  std::array<std::uint8_t, sizeof(Number)> bytes{};
  wire::store<Number, std::endian::big>(bytes.data(),
                                        static_cast<Number>(std::is_integral_v<Number> ? std::round(value) : value));
  packet.append(from.first(at));
  packet.append(bytes);
}

flightgear::Packet blend(const flightgear::MessageView& from, const flightgear::MessageView& to, double fraction) {
  flightgear::Packet packet(from);
  packet.resize(from.bytes().size() - from.property_bytes().size());
  // Both list their records in one order. From where the two lists part, the rest is left as it is.
  auto other = to.records().begin();
  for (const flightgear::RecordView record : from.records()) {
    const bool paired = other != std::default_sentinel && (*other).id() == record.id();
    const bool blends =
        paired && record.info().type == flightgear::PropertyType::real && record.is_short() == (*other).is_short();
    if (!blends) {
      packet.append(record.bytes());
    } else if (record.is_short()) {
      append_blend<std::int16_t>(record.bytes(), (*other).bytes(), fraction, packet);
    } else {
      append_blend<float>(record.bytes(), (*other).bytes(), fraction, packet);
    }
    if (paired) ++other;
  }
  packet.append(from.trailing());
  return packet;
}

}  // namespace

void PropertyTrack::push(const flightgear::MessageView& message, Duration stamp) {
  if (entries_.size() == max_entries) entries_.erase(entries_.begin());
  flightgear::Packet& copy =
      entries_.emplace_back(Entry{stamp, hash_texts(message), flightgear::Packet(message)}).packet;
  if (message.ends_in_cut_text()) copy.resize(message.bytes().size() - message.trailing().size());
}

flightgear::Packet PropertyTrack::take(Duration stamp) {
  const auto ahead_s = [&](std::size_t index) { return to_seconds(entries_[index].stamp) - to_seconds(stamp); };
  const auto is_due = [&](std::size_t index) {
    return index < entries_.size() && (ahead_s(index) <= 0 || ahead_s(index) > furthest_ahead_s);
  };
  std::size_t passed = 0;
  while (is_due(passed + 1) && entries_[passed].text_hash == entries_[0].text_hash) ++passed;
  entries_.erase(entries_.begin(), entries_.begin() + static_cast<std::ptrdiff_t>(passed));

  if (entries_.size() == 1 || is_due(1) || ahead_s(0) >= 0) return entries_[0].packet;
  const auto from = flightgear::MessageView::parse(entries_[0].packet.bytes());
  const auto to = flightgear::MessageView::parse(entries_[1].packet.bytes());
  return from && to ? blend(*from, *to, ahead_s(0) / (ahead_s(0) - ahead_s(1))) : entries_[0].packet;
}

}  // namespace flockwire::presenter
