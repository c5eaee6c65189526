#include "protocols/flightgear/presenter/property_track.hpp"

#include <flockwire/wire/bytes.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

namespace flockwire::presenter {
namespace {

constexpr std::size_t max_entries = 32;
/// A message this far ahead dates from before the sender's clock was set back.
constexpr double furthest_ahead_s = 3;

template <class Number>
void blend_value(std::uint8_t* from, const std::uint8_t* to, double fraction) {
  if (std::memcmp(from, to, sizeof(Number)) == 0) return;
  const double before = wire::load<Number, std::endian::big>(from);
  const double value = std::lerp(before, wire::load<Number, std::endian::big>(to), fraction);
  if (!std::isfinite(value)) return;
  wire::store<Number, std::endian::big>(from,
                                        static_cast<Number>(std::is_integral_v<Number> ? std::round(value) : value));
}

flightgear::Packet blend(const IndexedMessage& from, const IndexedMessage& to, double fraction) {
  std::array<std::uint8_t, flightgear::max_datagram_size> bytes;
  const ByteView before = from.packet.bytes();
  std::ranges::copy(before, bytes.begin());
  // Both list their records in one order. From where the two lists part, the rest is left as it is.
  auto other = to.reals.begin();
  for (const IndexedMessage::Real& real : from.reals) {
    if (other == to.reals.end() || other->id != real.id) continue;
    if (other->is_short == real.is_short) {
      (real.is_short ? blend_value<std::int16_t> : blend_value<float>)(&bytes[real.value_offset],
                                                                       &to.packet.bytes()[other->value_offset],
                                                                       fraction);
    }
    ++other;
  }
  flightgear::Packet packet = from.packet;
  packet.resize(flightgear::header_size);
  packet.append(ByteView(bytes).subspan(flightgear::header_size, before.size() - flightgear::header_size));
  return packet;
}

}  // namespace

IndexedMessage::IndexedMessage(const flightgear::MessageView& message)
    : packet(message),
      callsign(flightgear::Callsign::full(message.full_callsign())),
      motion(message.motion()),
      sample(flightgear::to_sample(motion)) {
  if (message.ends_in_cut_text()) packet.resize(message.bytes().size() - message.trailing().size());
  reals.reserve(message.property_bytes().size() / sizeof(std::uint32_t));
  for (const flightgear::RecordView record : message.records()) {
    const flightgear::PropertyInfo& info = record.info();
    if (info.type == flightgear::PropertyType::text) {
      text_hash = text_hash * 31 + std::hash<std::string_view>{}(text_of(record.bytes()));
    } else if (info.type == flightgear::PropertyType::real) {
      const ByteView value = record.bytes().last(record.is_short() ? sizeof(std::int16_t) : sizeof(float));
      reals.push_back({info.id, static_cast<std::uint16_t>(value.data() - message.bytes().data()), record.is_short()});
    }
  }
}

void PropertyTrack::push(SharedMessage message, Duration stamp) {
  if (entries_.size() == max_entries) entries_.erase(entries_.begin());
  entries_.push_back({stamp, std::move(message)});
}

flightgear::Packet PropertyTrack::take(Duration stamp) {
  const auto ahead_s = [&](std::size_t index) { return to_seconds(entries_[index].stamp) - to_seconds(stamp); };
  const auto is_due = [&](std::size_t index) {
    return index < entries_.size() && (ahead_s(index) <= 0 || ahead_s(index) > furthest_ahead_s);
  };
  std::size_t passed = 0;
  while (is_due(passed + 1) && entries_[passed].message->text_hash == entries_[0].message->text_hash) ++passed;
  entries_.erase(entries_.begin(), entries_.begin() + static_cast<std::ptrdiff_t>(passed));

  if (entries_.size() == 1 || is_due(1) || ahead_s(0) >= 0) return entries_[0].message->packet;
  return blend(*entries_[0].message, *entries_[1].message, ahead_s(0) / (ahead_s(0) - ahead_s(1)));
}

}  // namespace flockwire::presenter
