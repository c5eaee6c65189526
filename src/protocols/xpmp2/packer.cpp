#include "protocols/xpmp2/packer.hpp"

#include "protocols/xpmp2/records.hpp"

namespace flockwire::xpmp2 {

template <class Record, class SizeOf>
void Packer::send_all(MessageType type, std::vector<Record> Message::*records, SizeOf size_of, DatagramSink& out) {
  std::vector<Record>& batch = message_.*records;
  std::size_t size = header_size;
  for (const Record& record : waiting_.*records) {
    if (!batch.empty() && size + size_of(record) > options_.max_datagram) {
      send(type, out);
      batch.clear();
      size = header_size;
    }
    batch.push_back(record);
    size += size_of(record);
  }
  if (!batch.empty()) send(type, out);
  batch.clear();
  (waiting_.*records).clear();
}

void Packer::send_records(std::uint16_t stamp, DatagramSink& out) {
  fill_header(stamp);
  const auto fixed = [](std::size_t size) { return [size](const auto& /*record*/) { return size; }; };
  const auto by_count = [](const AnimationChange& change) { return animation_size(change.present.count()); };
  send_all(MessageType::details, &Message::details, fixed(details_size(options_.details_version)), out);
  // Before the positions, so that a receiver which reports on each position has that instant's gear and lights.
  send_all(MessageType::animation, &Message::animations, by_count, out);
  send_all(MessageType::position, &Message::positions, fixed(position_size), out);
  send_all(MessageType::removal, &Message::removals, fixed(removal_size), out);
}

void Packer::send_settings(std::uint16_t stamp, DatagramSink& out) {
  fill_header(stamp);
  message_.settings = options_.settings;
  send(MessageType::settings, out);
}

void Packer::fill_header(std::uint16_t stamp) {
  message_.header.sender = options_.id.value_or(SenderId{});
  message_.header.stamp = message_.header.sender.is_extended() ? stamp : 0;
}

void Packer::send(MessageType type, DatagramSink& out) {
  message_.header.type = type;
  message_.header.version = type == MessageType::details ? options_.details_version : 0;
  encode(message_, datagram_);
  ++counters_.datagrams;
  counters_.bytes += datagram_.size();
  out.send(options_.group, datagram_);
}

}  // namespace flockwire::xpmp2
