#include "protocols/raknet/ack_queue.hpp"

#include <algorithm>

namespace flockwire::raknet {
namespace {

/// A stock peer walks a range number by number, so it is never sent a wider one than it would send.
constexpr Serial widest_nak = 1000;

void send_ranges(DatagramKind kind, std::vector<Range>& ranges, const Endpoint& to, DatagramSink& out) {
  if (ranges.empty()) return;
  normalise(ranges);
  DatagramBuffer buffer;
  wire::ByteWriter writer(buffer);
  write_ranges(writer, kind, ranges);
  out.send(to, writer.written());
  ranges.clear();
}

}  // namespace

void AckQueue::add(Serial number) {
  if (number > expected_) missing_.push_back({std::max(expected_, number - widest_nak), number - 1});
  expected_ = std::max(expected_, number + 1);
  std::vector<Range>& fresh = generations_[0];
  if (!fresh.empty() && fresh.back().last + 1 == number) {
    fresh.back().last = number;
  } else {
    fresh.push_back({number, number});
  }
}

void AckQueue::flush(const Endpoint& to, DatagramSink& out) {
  if (!pending()) return;
  for (const auto& generation : generations_) merged_.insert(merged_.end(), generation.begin(), generation.end());
  // The ACK goes first: it may cover a number that was only late, and so cancel its NAK.
  send_ranges(DatagramKind::ack, merged_, to, out);
  send_ranges(DatagramKind::nak, missing_, to, out);
  std::rotate(generations_.begin(), generations_.end() - 1, generations_.end());
  generations_[0].clear();
}

}  // namespace flockwire::raknet
