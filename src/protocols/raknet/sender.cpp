#include "protocols/raknet/sender.hpp"

#include <algorithm>

namespace flockwire::raknet {
namespace {

/// From the oldest unacknowledged reliable frame to the newest. A stock peer stops at 512, but accepts far more.
constexpr std::size_t max_reliable_span = 8192;
constexpr std::size_t max_urgent_bytes = 400;
/// Only a thin stream is repeated: a thick one detects loss quickly, and has no room to spare.
constexpr std::size_t max_repeated_datagram_bytes = 500;
constexpr Duration loss_memory = std::chrono::seconds{10};

}  // namespace

Sender::Sender(const SendQueueSetup& setup, const ResendPolicy& policy)
    : max_datagram_bytes_(setup.mtu - ip_udp_header_bytes),
      policy_(policy),
      queue_(setup),
      loss_detector_(setup.mtu, setup.first_serial, policy.ack_hold, *this),
      unacknowledged_(max_reliable_span, setup.first_serial) {}

void Sender::send_urgent(ByteView message) {
  std::array<std::uint8_t, max_urgent_bytes> buffer;
  wire::ByteWriter frame(ByteSpan(buffer).subspan(urgent_.size()));
  write_frame_header(frame, {}, 8 * message.size());
  frame.bytes(message);
  if (frame.ok()) urgent_.insert(urgent_.end(), frame.written().begin(), frame.written().end());
}

void Sender::flush(Time now, const Endpoint& to, DatagramSink& out) {
  loss_detector_.detect_losses(now);
  queue_.start_sending(now, receipts_);
  while (true) {
    const bool has_room = loss_detector_.has_room();
    if (urgent_.empty() && !(has_room && has_frames_to_send())) break;
    DatagramBuffer buffer;
    wire::ByteWriter datagram(ByteSpan(buffer).first(max_datagram_bytes_));
    write_data_header(datagram, loss_detector_.next_number());
    SentDatagram& record = loss_detector_.prepare(now);
    datagram.bytes(urgent_);
    urgent_.clear();
    if (has_room) {
      add_resends(datagram, record);
      add_new_frames(datagram, record);
      if (policy_.repeats_when_lossy && now < lossy_until_) add_repeats(datagram, record);
    }
    loss_detector_.on_sent(record, datagram.size());
    ++totals_.datagrams_sent;
    out.send(to, datagram.written());
  }
  if (!unacknowledged_.empty()) stalled_since_ = std::min(stalled_since_, now);
}

bool Sender::has_frames_to_send() {
  while (!resends_.empty() && unacknowledged_.find(resends_.front()) == nullptr) resends_.pop_front();
  return !resends_.empty() || queue_.peek(!unacknowledged_.full());
}

void Sender::add_resends(wire::ByteWriter& datagram, SentDatagram& record) {
  for (; !resends_.empty(); resends_.pop_front()) {
    ReliableFrame* frame = unacknowledged_.find(resends_.front());
    if (frame == nullptr) continue;
    if (frame->encoded.size() > datagram.remaining()) break;
    add_copy(resends_.front(), *frame, datagram, record);
    ++totals_.frames_resent;
  }
}

void Sender::add_new_frames(wire::ByteWriter& datagram, SentDatagram& record) {
  while (const auto next = queue_.peek(!unacknowledged_.full())) {
    if (next->frame.size() > datagram.remaining()) break;
    if (is_reliable(next->header.reliability)) {
      const Serial number = unacknowledged_.next();
      ReliableFrame& frame = unacknowledged_.push();
      frame.encoded.assign(next->frame.begin(), next->frame.end());
      set_reliable_number(frame.encoded, number);
      frame.receipt = next->header.receipt;
      frame.lane = next->lane;
      frame.copies_in_flight = 0;
      frame.repeatable = !policy_.avoids_copies ||
                         (next->header.reliability == Reliability::reliable_ordered && !next->header.is_fragment);
      add_copy(number, frame, datagram, record);
    } else {
      datagram.bytes(next->frame);
      if (next->header.receipt != Receipts::none) record.receipts.push_back(next->header.receipt);
    }
    queue_.pop(*next);
  }
}

void Sender::add_repeats(wire::ByteWriter& datagram, SentDatagram& record) {
  const bool thin = datagram.size() <= max_repeated_datagram_bytes && queue_.empty();
  const auto own_count = static_cast<std::ptrdiff_t>(thin ? record.reliable_numbers.size() : 0);
  for (const Serial number : repeats_) {
    ReliableFrame* frame = unacknowledged_.find(number);
    const auto own_end = record.reliable_numbers.begin() + own_count;
    // A frame with no copy in flight is already waiting to be resent, and one in this datagram has just been resent.
    if (!thin || frame == nullptr || !frame->repeatable || frame->copies_in_flight == 0 ||
        frame->encoded.size() > datagram.remaining() ||
        std::find(record.reliable_numbers.begin(), own_end, number) != own_end) {
      continue;
    }
    add_copy(number, *frame, datagram, record);
  }
  repeats_.assign(record.reliable_numbers.begin(), record.reliable_numbers.begin() + own_count);
}

void Sender::add_copy(Serial number, ReliableFrame& frame, wire::ByteWriter& datagram, SentDatagram& record) {
  datagram.bytes(frame.encoded);
  ++frame.copies_in_flight;
  record.reliable_numbers.push_back(number);
}

void Sender::on_arrived(const SentDatagram& record, Time now) {
  for (const Serial receipt : record.receipts) receipts_.acknowledge_frame(receipt);
  for (const Serial number : record.reliable_numbers) {
    const ReliableFrame* frame = unacknowledged_.find(number);
    if (frame == nullptr) continue;
    receipts_.acknowledge_frame(frame->receipt);
    if (SendQueue::is_paced(frame->lane)) queue_.reopen(frame->lane);
    const bool was_oldest = number == unacknowledged_.first();
    unacknowledged_.erase(number);
    if (was_oldest) stalled_since_ = unacknowledged_.empty() ? never : now;
  }
}

void Sender::on_lost(const SentDatagram& record, Time now) {
  ++totals_.datagrams_lost;
  lossy_until_ = now + loss_memory;
  for (const Serial receipt : record.receipts) receipts_.lose(receipt);
  for (const Serial number : record.reliable_numbers) {
    ReliableFrame* frame = unacknowledged_.find(number);
    if (frame != nullptr && --frame->copies_in_flight == 0) resends_.push_back(number);
  }
}

ConnectionStats Sender::stats() const {
  ConnectionStats stats = totals_;
  stats.round_trip = loss_detector_.round_trip().smoothed();
  stats.queued_bytes = queue_.size_bytes();
  stats.in_flight_bytes = loss_detector_.window().in_flight();
  stats.window_bytes = loss_detector_.window().window();
  return stats;
}

}  // namespace flockwire::raknet
