#include "protocols/raknet/send_queue.hpp"

#include <algorithm>

namespace flockwire::raknet {
namespace {

/// RakNet splits what is longer than the MTU less this.
constexpr std::size_t split_margin_bytes = 60;
constexpr Duration unreliable_lifetime = std::chrono::seconds{1};
/// An empty lane gives back storage beyond this.
constexpr std::size_t idle_lane_bytes = 256 << 10;

/// What a byte costs in each lane: the four priorities, then the paced lanes.
constexpr std::array<std::uint64_t, 8> lane_costs{1, 2, 4, 8, 4, 4, 4, 4};

/// Losing one fragment would waste the others, so RakNet resends them whatever the mode.
Reliability promoted(Reliability mode) {
  if (is_reliable(mode)) return mode;
  return is_sequenced(mode) ? Reliability::reliable_sequenced : Reliability::reliable;
}

}  // namespace

SendQueue::SendQueue(const SendQueueSetup& setup) : setup_(setup) {
  channels_.fill({.next_order = setup.first_serial, .next_sequence = setup.first_serial});
}

Result<void, SendError> SendQueue::push(const RawMessage& message, const SendOptions& options, Time now,
                                        Receipts& receipts) {
  std::array<std::uint8_t, timestamp_prefix_bytes> stamp{static_cast<std::uint8_t>(Id::timestamp)};
  if (message.timestamp) wire::store<std::uint64_t, std::endian::big>(&stamp[1], wire_ms(*message.timestamp));
  ByteView prefix = message.timestamp ? ByteView(stamp) : ByteView{};
  BitView rest = message.data;

  const std::size_t piece_size = setup_.mtu - split_margin_bytes;
  const std::size_t size = prefix.size() + rest.bytes.size();
  const std::size_t count = size <= piece_size ? 1 : (size + piece_size - 1) / piece_size;
  if (count > setup_.max_fragments) return SendError::too_large;
  // An empty queue takes any message, so that no choice of limits makes one unsendable.
  if ((!empty() && size_bytes_ + size > setup_.max_queued_bytes) || (options.receipt && receipts.full())) {
    return SendError::queue_full;
  }

  Frame frame = number(options, count > 1);
  frame.fragment_count = count > 1 ? static_cast<std::uint32_t>(count) : 0;
  const std::size_t lane = choose_lane(frame, options.priority);
  const Header header{.queued = now,
                      .receipt = options.receipt ? receipts.open(*options.receipt, count) : Receipts::none,
                      .reliability = frame.reliability,
                      .channel = frame.channel,
                      .is_fragment = count > 1};
  for (; frame.fragment_index < count; ++frame.fragment_index) {
    frame.payload = {rest.bytes, std::min(rest.size_bits, 8 * (piece_size - prefix.size()))};
    append(lane, header, frame, std::exchange(prefix, {}));
    rest = {rest.bytes.subspan(frame.payload.bytes.size()), rest.size_bits - frame.payload.size_bits};
  }
  return {};
}

Frame SendQueue::number(const SendOptions& options, bool split) {
  Frame frame{.reliability = split ? promoted(options.reliability) : options.reliability};
  if (split) frame.split_id = next_split_id_++;
  if (!has_channel(frame.reliability)) return frame;
  Channel& channel = channels_[options.channel];
  frame.channel = options.channel;
  frame.order_index = Sequence24::wrap(channel.next_order);
  if (is_sequenced(frame.reliability)) {
    frame.sequence_index = Sequence24::wrap(channel.next_sequence++);
  } else {
    ++channel.next_order;
    channel.next_sequence = 0;
  }
  return frame;
}

std::size_t SendQueue::choose_lane(const Frame& frame, Priority priority) {
  if (frame.fragment_count != 0 && setup_.paces_fragments) {
    const auto is_shorter = [](const Lane& a, const Lane& b) { return a.end - a.begin < b.end - b.begin; };
    return static_cast<std::size_t>(std::min_element(lanes_.begin() + priority_lanes, lanes_.end(), is_shorter) -
                                    lanes_.begin());
  }
  if (!has_channel(frame.reliability)) return static_cast<std::size_t>(priority);
  // Overtaking on a channel would gain nothing, and make the receiver hold or drop messages.
  Channel& channel = channels_[frame.channel];
  if (channel.waiting == 0) channel.lane = static_cast<std::size_t>(priority);
  return channel.lane;
}

void SendQueue::append(std::size_t lane, Header header, const Frame& frame, ByteView prefix) {
  const ByteSpan room =
      make_room(lane, sizeof header + max_frame_header_bytes + prefix.size() + frame.payload.bytes.size());
  wire::ByteWriter out(room.subspan(sizeof header));
  write_frame_header(out, frame, 8 * prefix.size() + frame.payload.size_bits);
  out.bytes(prefix);
  out.bytes(frame.payload.bytes);
  header.size = static_cast<std::uint16_t>(out.size());
  std::memcpy(room.data(), &header, sizeof header);

  Lane& target = lanes_[lane];
  if (target.begin == target.end)
    target.progress = std::max(target.progress, progress_ + lane_costs[lane] * header.size);
  target.end += sizeof header + header.size;
  size_bytes_ += sizeof header + header.size;
  filled_lanes_ |= 1U << lane;
  if (has_channel(header.reliability) && !is_paced(lane)) ++channels_[header.channel].waiting;
}

ByteSpan SendQueue::make_room(std::size_t lane, std::size_t size) {
  Lane& target = lanes_[lane];
  if (target.end + size > target.storage.size()) {
    const std::size_t used = target.end - target.begin;
    if (target.begin != 0) std::memmove(target.storage.data(), target.storage.data() + target.begin, used);
    target.begin = 0;
    target.end = used;
    // A third stays free, so that the move above is rare.
    target.storage.resize(std::max(target.storage.size(), (used + size) * 3 / 2));
  }
  return ByteSpan(target.storage).subspan(target.end, size);
}

void SendQueue::start_sending(Time now, Receipts& receipts) {
  for (std::size_t lane = 0; lane < priority_lanes; ++lane) {
    Lane& source = lanes_[lane];
    while (source.begin != source.end) {
      source.busy_since = std::min(source.busy_since, now);
      const Next next = front(lane);
      const Duration waited = now - std::max(next.header.queued, source.busy_since);
      if (is_reliable(next.header.reliability) || waited < unreliable_lifetime) break;
      receipts.lose(next.header.receipt);
      pop(next);
    }
  }
}

SendQueue::Next SendQueue::front(std::size_t lane) const {
  const Lane& source = lanes_[lane];
  Next next{.lane = lane};
  std::memcpy(&next.header, &source.storage[source.begin], sizeof next.header);
  next.frame = ByteView(source.storage).subspan(source.begin + sizeof next.header, next.header.size);
  return next;
}

std::optional<SendQueue::Next> SendQueue::peek(bool reliable_allowed) const {
  std::optional<std::size_t> best;
  for (unsigned ready = filled_lanes_ & ~stopped_lanes_; ready != 0; ready &= ready - 1) {
    const auto lane = static_cast<std::size_t>(std::countr_zero(ready));
    if (!reliable_allowed && is_reliable(front(lane).header.reliability)) continue;
    if (!best || lanes_[lane].progress < lanes_[*best].progress) best = lane;
  }
  return best ? std::optional(front(*best)) : std::nullopt;
}

void SendQueue::pop(const Next& next) {
  Lane& source = lanes_[next.lane];
  // A lane that was stopped starts from the common progress, so that it cannot then send a burst ahead of the others.
  progress_ = std::max(progress_, source.progress);
  source.progress = progress_ + lane_costs[next.lane] * next.header.size;
  source.begin += sizeof next.header + next.header.size;
  size_bytes_ -= sizeof next.header + next.header.size;
  if (is_paced(next.lane)) {
    stopped_lanes_ |= 1U << next.lane;
  } else if (has_channel(next.header.reliability)) {
    --channels_[next.header.channel].waiting;
  }
  if (source.begin != source.end) return;
  source.begin = source.end = 0;
  source.busy_since = never;
  filled_lanes_ &= ~(1U << next.lane);
  if (source.storage.size() > idle_lane_bytes) source.storage = Bytes();
}

}  // namespace flockwire::raknet
