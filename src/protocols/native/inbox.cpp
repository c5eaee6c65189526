#include "protocols/native/inbox.hpp"

#include "protocols/native/datagrams.hpp"

namespace flockwire::native {
namespace {

constexpr std::size_t max_early_bytes = 2 << 20;
/// Counted for each early chunk, so that empty ones are bounded too.
constexpr std::size_t early_bookkeeping_bytes = 96;

}  // namespace

FrameResult Inbox::read(std::uint8_t first, wire::ByteReader& in) {
  const auto type = static_cast<FrameType>(first & ~frame_channel_mask);
  const auto channel = static_cast<std::uint8_t>(first & frame_channel_mask);
  const bool reliable = type == FrameType::chunk || type == FrameType::last_chunk;
  const std::uint32_t serial = reliable ? get_u24(in) : 0;
  const ByteView bytes = bytes_of(get_text(in, max_chunk_bytes));
  const bool known = reliable ? channel <= control_channel : type == FrameType::unreliable && channel < control_channel;
  if (!in.ok() || !known) return FrameResult::malformed;
  if (channel != control_channel && !listener_.takes_messages()) return FrameResult::declined;
  if (reliable)
    return add_chunk(channel, Sequence24::unwrap(serial, channels_[channel].next), type == FrameType::last_chunk,
                     bytes);
  listener_.on_message(channel, bytes);
  return FrameResult::accepted;
}

FrameResult Inbox::add_chunk(std::uint8_t number, Serial serial, bool last, ByteView bytes) {
  Channel& channel = channels_[number];
  if (serial < channel.next || channel.early.contains(serial)) return FrameResult::accepted;
  if (serial >= channel.next + chunk_window) return FrameResult::malformed;
  if (serial > channel.next) {
    if (early_bytes_ >= max_early_bytes) return FrameResult::declined;
    early_bytes_ += bytes.size() + early_bookkeeping_bytes;
    channel.early[serial] = {last, {bytes.begin(), bytes.end()}};
    return FrameResult::accepted;
  }
  if (!append(number, last, bytes)) return FrameResult::malformed;
  while (const auto held = channel.early.extract(channel.next)) {
    early_bytes_ -= held.mapped().bytes.size() + early_bookkeeping_bytes;
    if (!append(number, held.mapped().last, held.mapped().bytes)) return FrameResult::malformed;
  }
  return FrameResult::accepted;
}

bool Inbox::append(std::uint8_t number, bool last, ByteView bytes) {
  Channel& channel = channels_[number];
  if (channel.partial.size() + bytes.size() > max_message_bytes_) return false;
  ++channel.next;
  if (last && channel.partial.empty()) {
    listener_.on_message(number, bytes);
    return true;
  }
  channel.partial.insert(channel.partial.end(), bytes.begin(), bytes.end());
  if (last) listener_.on_message(number, std::exchange(channel.partial, {}));
  return true;
}

}  // namespace flockwire::native
