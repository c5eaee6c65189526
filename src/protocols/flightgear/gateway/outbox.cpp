#include "protocols/flightgear/gateway/outbox.hpp"

#include "protocols/flightgear/restamp.hpp"

#include <algorithm>

namespace flockwire::server::fg {
namespace {

constexpr std::chrono::milliseconds load_window{50};
/// Batching starts at the first of these rates of delivery, where sending one by one takes about a fifth of a core. The
/// hold then grows, and reaches its maximum at the second.
constexpr double busy_rate_hz = 50'000;
constexpr double full_hold_rate_hz = 150'000;
/// send_due() serves so few receivers that input is read faster than output leaves. A backlog then gathers here, where
/// it makes larger batches, and not in the socket, where it only waits.
constexpr int receivers_per_call = 48;
/// A quiet server sends a message to all its receivers in one go.
constexpr int quiet_receivers_per_call = 256;

}  // namespace

void Outbox::set_receiver(world::Slot slot, const Endpoint& to) {
  if (slot >= queues_.size()) queues_.resize(slot + 1);
  if (turns_.size() < queues_.size()) {
    std::rotate(turns_.begin(), turns_.begin() + static_cast<std::ptrdiff_t>(first_turn_), turns_.end());
    first_turn_ = 0;
    turns_.resize(2 * queues_.size());
  }
  queues_[slot].to = to;
}

void Outbox::close(world::Slot slot) {
  if (slot >= queues_.size()) return;
  queues_[slot].count = 0;
  queues_[slot].clock_ahead_s.reset();
}

void Outbox::stage(const flightgear::Packet& packet, bool may_pad, std::optional<double> sampled_s, Time now,
                   DatagramSink& out) {
  measure_load(now);
  staged_ = static_cast<MessageIndex>(waiting_ == 0 ? 0 : (staged_ + 1U) % store_capacity);
  staged_at_ = now;
  while (waiting_ > 0 && turns_[first_turn_].oldest == staged_) serve_next(out);
  if (staged_ == store_.size()) {
    store_.reserve(store_capacity);
    store_.push_back({packet, may_pad, sampled_s});
  } else {
    store_[staged_] = {packet, may_pad, sampled_s};
  }
  sizes_[staged_] = static_cast<std::uint16_t>(packet.bytes().size());
}

void Outbox::measure_load(Time now) {
  if (now - window_start_ < load_window) return;
  const double rate_hz = static_cast<double>(window_deliveries_) / to_seconds(now - window_start_);
  const double load = std::clamp((rate_hz - busy_rate_hz) / (full_hold_rate_hz - busy_rate_hz), 0.0, 1.0);
  busy_ = load > 0;
  hold_ = from_seconds(load * to_seconds(settings_.max_hold));
  window_start_ = now;
  window_deliveries_ = 0;
}

void Outbox::give_turn(world::Slot slot) {
  queues_[slot].has_turn = true;
  turns_[(first_turn_ + waiting_++) % turns_.size()] = {slot, staged_, staged_at_};
}

void Outbox::send_due(Time now, DatagramSink& out) {
  const int most = busy_ ? receivers_per_call : quiet_receivers_per_call;
  for (int served = 0; served < most && next_deadline() <= now; ++served) serve_next(out);
}

void Outbox::serve_next(DatagramSink& out) {
  Queue& queue = queues_[turns_[first_turn_].slot];
  first_turn_ = (first_turn_ + 1) % turns_.size();
  --waiting_;
  queue.has_turn = false;
  flush(queue, out);
}

void Outbox::flush(Queue& queue, DatagramSink& out) {
  const std::span messages(queue.messages.data(), std::exchange(queue.count, std::uint8_t{0}));
  if (!busy_) {
    for (const MessageIndex message : messages) send(queue, message, size_of(message), out);
    return;
  }
  // The longest go first. An insertion sort keeps equals in order, and needs no memory.
  for (std::size_t i = 1; i < messages.size(); ++i) {
    for (std::size_t j = i; j > 0 && size_of(messages[j]) > size_of(messages[j - 1]); --j) {
      std::swap(messages[j], messages[j - 1]);
    }
  }
  send_in_runs(queue, messages, out);
}

/// A run is padded to the size of its first message for as long as the padding stays within its share. The message
/// after that ends the run as it is, since the last datagram of a run may be shorter.
void Outbox::send_in_runs(const Queue& queue, std::span<const MessageIndex> messages, DatagramSink& out) {
  std::size_t run_size = 0;
  double allowance = 0;
  for (const MessageIndex& message : messages) {
    const std::size_t size = size_of(message);
    if (run_size == 0) run_size = size;
    const auto padding = static_cast<double>(run_size - size);
    allowance += max_padding_share * static_cast<double>(size);
    const bool pads = settings_.padding && padding <= allowance && &message != &messages.back();
    const bool continues = padding == 0 || (pads && store_[message].may_pad);
    send(queue, message, continues ? run_size : size, out);
    if (continues) {
      allowance -= padding;
    } else {
      run_size = 0;
    }
  }
}

void Outbox::send(const Queue& queue, MessageIndex message, std::size_t size, DatagramSink& out) {
  flightgear::Packet& packet = store_[message].packet;
  if (packet.bytes().size() != size) packet.resize(size);
  if (const auto& sampled_s = store_[message].sampled_s; queue.clock_ahead_s && sampled_s) {
    out.send(queue.to, flightgear::restamp(packet.bytes(), *sampled_s + *queue.clock_ahead_s, restamped_));
  } else {
    out.send(queue.to, packet.bytes());
  }
  ++counters_.datagrams;
  counters_.bytes += size;
  counters_.padding_bytes += size - size_of(message);
}

}  // namespace flockwire::server::fg
