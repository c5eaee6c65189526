#include "protocols/native/inbox.hpp"

namespace flockwire::native {
namespace {

constexpr std::size_t max_early_bytes = 2 << 20;
constexpr std::size_t early_bookkeeping_bytes = 96;

}  // namespace

Intake Inbox::add(const Chunk& chunk, Listener& listener) {
  Channel& channel = channels_[chunk.channel];
  const Serial serial = Sequence24::unwrap(chunk.serial, channel.next);
  if (serial < channel.next || channel.early.contains(serial)) return Intake::taken;
  if (serial >= channel.next + chunk_window) return Intake::malformed;
  if (serial > channel.next) {
    if (early_bytes_ >= max_early_bytes) return Intake::declined;
    early_bytes_ += chunk.bytes.size() + early_bookkeeping_bytes;
    channel.early[serial] = {chunk.last, {chunk.bytes.begin(), chunk.bytes.end()}};
    return Intake::taken;
  }
  if (!append(chunk.channel, chunk.last, chunk.bytes, listener)) return Intake::malformed;
  while (const auto held = channel.early.extract(channel.next)) {
    early_bytes_ -= held.mapped().bytes.size() + early_bookkeeping_bytes;
    if (!append(chunk.channel, held.mapped().last, held.mapped().bytes, listener)) return Intake::malformed;
  }
  return Intake::taken;
}

bool Inbox::append(std::uint8_t number, bool last, ByteView bytes, Listener& listener) {
  Channel& channel = channels_[number];
  if (channel.partial.size() + bytes.size() > max_message_bytes_) return false;
  ++channel.next;
  if (last && channel.partial.empty()) {
    listener.on_message(number, bytes);
    return true;
  }
  channel.partial.insert(channel.partial.end(), bytes.begin(), bytes.end());
  if (last) listener.on_message(number, std::exchange(channel.partial, {}));
  return true;
}

}  // namespace flockwire::native
