#include "protocols/native/outbox.hpp"

#include "protocols/native/datagrams.hpp"

#include <algorithm>
#include <functional>

namespace flockwire::native {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t max_repeated_bytes = 256;
/// Packets closer together than this tend to be lost together.
constexpr Duration min_repeat_gap = 4ms;
constexpr Duration max_repeat_gap = 20ms;
constexpr std::size_t max_repeats_waiting = 512;
constexpr std::size_t max_unreliable_waiting = 1024;
constexpr Duration max_unreliable_wait = 250ms;
/// Counted for each chunk, so that empty messages fill the queue too.
constexpr std::size_t chunk_bookkeeping_bytes = 48;
constexpr std::size_t max_chunk_header_bytes = 6;

void put_frame_type(wire::ByteWriter& out, FrameType type, std::uint8_t channel) {
  out.u8(static_cast<std::uint8_t>(static_cast<std::uint8_t>(type) | channel));
}

}  // namespace

bool Outbox::push_reliable(std::uint8_t channel, ByteView message) {
  const std::size_t limit = max_queued_bytes_ + (channel == control_channel ? message_ceiling_bytes / 2 : 0);
  if (queued_bytes_ + message.size() > limit) return false;
  do {
    const ByteView piece = message.first(std::min(message.size(), sent_chunk_bytes));
    message = message.subspan(piece.size());
    Chunk& chunk = channels_[channel].chunks.push();
    chunk.bytes.assign(piece.begin(), piece.end());
    chunk.last = message.empty();
    chunk.copies_in_flight = 0;
    queued_bytes_ += piece.size() + chunk_bookkeeping_bytes;
  } while (!message.empty());
  return true;
}

bool Outbox::push_unreliable(std::uint8_t channel, ByteView message) {
  if (unreliable_.size() >= max_unreliable_waiting) return false;
  Unreliable& waiting = unreliable_.push();
  waiting.channel = channel;
  waiting.bytes.assign(message.begin(), message.end());
  return true;
}

void Outbox::expire(Time now) {
  for (; stale_count_ > 0 && now - stale_since_ >= max_unreliable_wait; --stale_count_) unreliable_.pop();
  if (stale_count_ > 0) return;
  stale_count_ = unreliable_.size();
  stale_since_ = now;
}

std::size_t Outbox::undelivered_bytes() const {
  std::size_t bytes = 0;
  for (const Channel& channel : std::span(channels_).first(Delivery::channels)) {
    for (Serial serial = channel.chunks.first(); serial < channel.chunks.next(); ++serial) {
      if (const Chunk* chunk = channel.chunks.find(serial)) bytes += chunk->bytes.size();
    }
  }
  return bytes;
}

bool Outbox::has_unsent() const {
  return queued_bytes_ > 0 && std::any_of(channels_.begin(), channels_.end(), std::mem_fn(&Channel::has_unsent));
}

Time Outbox::next_deadline() const {
  if (!lost_.empty() || !unreliable_.empty() || has_unsent()) return Time::min();
  return repeats_.empty() ? never : repeats_.front().last_sent + max_repeat_gap;
}

void Outbox::write(wire::ByteWriter& out, Time now, std::vector<ChunkId>& carried) {
  Packet packet{out, now, carried};
  // They take turns to go first, so that a flood of one kind cannot shut out the other.
  unreliable_first_ = !unreliable_first_;
  if (unreliable_first_) write_unreliable(packet);
  while (!lost_.empty() && write_chunk(packet, lost_.front(), repeats_per_chunk_)) lost_.pop();
  if (lost_.empty()) write_unsent(packet);
  write_unreliable(packet);
  if (lost_.empty() && !has_unsent()) write_repeats(packet);
}

bool Outbox::write_chunk(Packet& packet, ChunkId id, std::uint8_t repeats) {
  Chunk* chunk = find(id);
  if (chunk == nullptr) return true;
  if (chunk->bytes.size() + max_chunk_header_bytes > packet.out.remaining()) return false;
  put_frame_type(packet.out, chunk->last ? FrameType::last_chunk : FrameType::chunk, id.channel);
  put_u24(packet.out, Sequence24::wrap(id.serial));
  put_text(packet.out, text_of(chunk->bytes));
  packet.carried.push_back(id);
  ++chunk->copies_in_flight;
  if (repeats > 0 && chunk->bytes.size() <= max_repeated_bytes && repeats_.size() < max_repeats_waiting) {
    repeats_.push() = {id, packet.now, repeats};
  }
  return true;
}

void Outbox::write_unsent(Packet& packet) {
  const auto write_next = [&](std::uint8_t number) {
    Channel& channel = channels_[number];
    if (!write_chunk(packet, {number, channel.unsent}, repeats_per_chunk_)) return false;
    ++channel.unsent;
    return true;
  };
  while (channels_[control_channel].has_unsent()) {
    if (!write_next(control_channel)) return;
  }
  while (has_unsent()) {
    if (channels_[turn_].has_unsent() && !write_next(turn_)) return;
    turn_ = static_cast<std::uint8_t>((turn_ + 1) % Delivery::channels);
  }
}

void Outbox::write_unreliable(Packet& packet) {
  for (; !unreliable_.empty(); unreliable_.pop()) {
    const Unreliable& waiting = unreliable_.front();
    if (waiting.bytes.size() + max_chunk_header_bytes > packet.out.remaining()) return;
    put_frame_type(packet.out, FrameType::unreliable, waiting.channel);
    put_text(packet.out, text_of(waiting.bytes));
    if (stale_count_ > 0) --stale_count_;
  }
}

void Outbox::write_repeats(Packet& packet) {
  while (!repeats_.empty() && packet.now - repeats_.front().last_sent >= min_repeat_gap) {
    const Repeat repeat = repeats_.front();
    if (!write_chunk(packet, repeat.id, static_cast<std::uint8_t>(repeat.left - 1))) return;
    repeats_.pop();
  }
}

void Outbox::on_acked(std::span<const ChunkId> carried) {
  for (const ChunkId id : carried) {
    Chunk* chunk = find(id);
    if (chunk == nullptr) continue;
    queued_bytes_ -= chunk->bytes.size() + chunk_bookkeeping_bytes;
    channels_[id.channel].chunks.erase(id.serial);
  }
  while (!repeats_.empty() && find(repeats_.front().id) == nullptr) repeats_.pop();
}

void Outbox::on_lost(std::span<const ChunkId> carried) {
  for (const ChunkId id : carried) {
    if (Chunk* chunk = find(id); chunk != nullptr && --chunk->copies_in_flight == 0) lost_.push() = id;
  }
}

}  // namespace flockwire::native
