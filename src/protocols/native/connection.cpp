#include "protocols/native/connection.hpp"

#include "base/core/text.hpp"
#include "protocols/native/message_notes.hpp"

#include <fmt/core.h>

namespace flockwire::native {
namespace {

/// A close frame is never acknowledged, so it is sent several times.
constexpr int close_copies = 3;
/// The send queue holds this many of the longest messages, and at least this many bytes.
constexpr std::size_t queued_messages = 4;
constexpr std::size_t min_queue_bytes = 1 << 20;
/// Loss above which small messages are repeated twice rather than once.
constexpr double lossy_link = 0.01;
/// Less room than this is not worth starting a snapshot frame in.
constexpr std::size_t min_snapshot_bytes = 64;

}  // namespace

Connection::Connection(const Setup& setup, Listener& listener, Counters& counters, Time now)
    : setup_(setup),
      listener_(listener),
      counters_(counters),
      acks_(now),
      outbox_(std::max(queued_messages * setup_.max_message_bytes, min_queue_bytes)),
      inbox_(listener, std::max((setup_.is_server ? setup_.max_message_bytes : message_ceiling_bytes) +
                                    max_payload_tag_bytes + NotedMessage::max_notes_bytes,
                                max_chunk_bytes)),
      stats_{.heard_at = now} {}

void Connection::receive(const Endpoint& from, ByteView datagram, Time now, DatagramSink& out) {
  std::array<std::uint8_t, max_plaintext_bytes> buffer;
  const auto packet = closed() ? std::nullopt : cipher_.open(datagram, buffer, counters_);
  if (!packet) return;
  stats_.heard_at = now;
  grace_.on_heard();
  ++stats_.packets_received;
  stats_.bytes_received += datagram.size();

  wire::ByteReader in(packet->plaintext);
  const Acks acks = Acks::read(in, losses_.next_number());
  if (in.ok()) losses_.on_acks(acks, now);
  FrameResult result = FrameResult::accepted;
  bool wants_ack = false;
  while (in.remaining() > 0 && result != FrameResult::malformed)
    result = std::max(result, read_frame(in, now, wants_ack));
  if (result == FrameResult::malformed || !in.ok()) {
    // The packet is authentic, so the peer itself is broken or hostile.
    ++counters_.malformed;
    return close(violation("a packet"));
  }
  if (result == FrameResult::accepted) acks_.add(packet->number, now);
  if (closed()) return;
  if (setup_.is_server && packet->newest && from != peer()) {
    PacketDraft draft(acks_.current(now));
    if (path_.write_challenge(draft.out, from, datagram.size(), now)) transmit(draft, false, from, now, out);
  }
  if (wants_ack && acks_.request(now)) send_packet(now, out);
}

FrameResult Connection::read_frame(wire::ByteReader& in, Time now, bool& wants_ack) {
  const std::uint8_t first = in.u8();
  switch (static_cast<FrameType>(first)) {
    case FrameType::ping:
      pinger_.read_ping(in, now);
      break;
    case FrameType::pong:
      if (const auto reading = Pinger::read_pong(in, now)) {
        losses_.round_trip().observe(now - reading->asked - reading->held);
        listener_.on_clock(*reading);
      }
      break;
    case FrameType::path_challenge:
      path_.read_challenge(in);
      break;
    case FrameType::path_response:
      path_.read_response(in);
      break;
    case FrameType::close:
      read_close(in);
      break;
    case FrameType::snapshot: {
      wants_ack = true;
      const ByteView body = in.bytes(in.remaining());
      return listener_.takes_snapshots() ? replicas_.read(body, listener_) : FrameResult::declined;
    }
    case FrameType::ticks: {
      const ByteView body = bytes_of(get_text(in, max_plaintext_bytes));
      if (!extended_ || (listener_.takes_snapshots() && !listener_.on_ticks(body))) return FrameResult::malformed;
      break;
    }
    default:
      wants_ack = true;
      return inbox_.read(first, in);
  }
  return FrameResult::accepted;
}

void Connection::read_close(wire::ByteReader& in) {
  const std::string_view text = get_text(in, max_reason_bytes);
  // Release 0.1 sends no code, so all that is known is which side ended it.
  const ErrorCode assumed = setup_.is_server ? ErrorCode::client_left : ErrorCode::kicked;
  const ErrorCode code = in.remaining() > 0 ? in.be<ErrorCode>() : assumed;
  if (open()) reason_ = {printable(text), code};
  phase_ = Phase::closed;
}

Result<> Connection::send(ByteView message, const Delivery& delivery) {
  if (!open()) return Error{"the connection is closed", ErrorCode::not_connected};
  if (delivery.channel >= Delivery::channels) {
    return Error{fmt::format("there is no channel {}: they are 0 to {}", delivery.channel, Delivery::channels - 1),
                 ErrorCode::invalid_argument};
  }
  wire::ByteReader untagged(message);
  get_varint(untagged);
  const std::size_t limit = delivery.reliable ? setup_.max_message_bytes : Delivery::max_unreliable_bytes;
  if (untagged.remaining() > limit) {
    return Error{fmt::format("the message has {} bytes, and the limit for {} one is {}", untagged.remaining(),
                             delivery.reliable ? "a reliable" : "an unreliable", limit),
                 ErrorCode::too_large};
  }
  Bytes noted;
  if (extended_ && (delivery.wait_for != EntityId{} || delivery.view)) {
    message = noted = NotedMessage{message, delivery.wait_for, delivery.view}.encode();
  }
  const bool queued = delivery.reliable ? outbox_.push_reliable(delivery.channel, message)
                                        : outbox_.push_unreliable(delivery.channel, message);
  if (!queued) return Error{"too many messages are waiting to be sent", ErrorCode::queue_full};
  return {};
}

void Connection::send_control(ByteView message) {
  if (open() && !outbox_.push_reliable(control_channel, message))
    close({"too much went unacknowledged", ErrorCode::queue_full});
}

void Connection::close(const Error& reason, Duration linger) {
  if (!open()) return;
  phase_ = Phase::draining;
  reason_ = {reason.message.substr(0, max_reason_bytes), reason.code};
  linger_ = linger;
}

Time Connection::data_deadline() const {
  if (!losses_.window_open()) return never;
  return has_snapshot() ? Time::min() : outbox_.next_deadline();
}

Time Connection::next_deadline() const {
  if (closed() || (!open() && (!drain_until_ || outbox_.empty()))) return Time::min();
  return std::min({data_deadline(), signal_deadline(), losses_.next_deadline(), silence_deadline(), mtu_.next_probe(),
                   drain_until_.value_or(never)});
}

void Connection::flush(Time now, DatagramSink& out) {
  if (closed()) return;
  grace_.on_advance(now);
  if (now >= silence_deadline()) {
    close({fmt::format("nothing was heard for {:g} s", to_seconds(setup_.timeout)), ErrorCode::timed_out});
    return send_close(now, out);
  }
  if (mtu_.too_narrow()) {
    close({fmt::format(
               "the network passes small datagrams but drops those of {} bytes, as a tunnel with too low an MTU does",
               reduced_datagram_bytes),
           ErrorCode::path_too_narrow});
    return send_close(now, out);
  }
  losses_.detect_losses(now);
  if (mtu_.next_probe() <= now) send_probe(now, out);
  outbox_.set_repeats(losses_.loss() > lossy_link ? 2 : 1);
  outbox_.expire(now);
  while (std::min(data_deadline(), signal_deadline()) <= now) send_packet(now, out);
  if (open()) return;
  if (!drain_until_) drain_until_ = now + linger_;
  if (outbox_.empty() || now >= *drain_until_) send_close(now, out);
}

// Messages go first and the snapshot fills the rest. If messages leave it no room, it has the next packet to itself.
void Connection::write_data(wire::ByteWriter& out, Time now) {
  if (!has_snapshot() || !snapshots_turn_) outbox_.write(out, now, contents_.chunks);
  const bool half_full = out.size() > out.remaining();
  snapshots_turn_ = has_snapshot() && half_full;
  if (!has_snapshot() || out.remaining() < min_snapshot_bytes) return;
  const wire::ByteWriter before = out;
  out.be(FrameType::snapshot);
  contents_.snapshot.packet = losses_.next_number();
  const std::size_t records = snapshots_.write(out, contents_.snapshot);
  counters_.updates_sent += records;
  if (records > 0) return;
  out = before;
  snapshots_turn_ = true;
}

void Connection::send_packet(Time now, DatagramSink& out) {
  const bool has_signal = signal_deadline() != never;
  PacketDraft draft(acks_.current(now), mtu_.limit());
  pinger_.write(draft.out, now);
  path_.write_response(draft.out);
  if (!ticks_.empty()) {
    draft.out.be(FrameType::ticks);
    put_text(draft.out, text_of(std::exchange(ticks_, {})));
  }
  const std::size_t before_data = draft.out.size();
  if (losses_.window_open()) write_data(draft.out, now);
  const bool has_data = draft.out.size() > before_data;
  if (!has_data && !has_signal) return;
  acks_.on_sent();
  transmit(draft, has_data, peer(), now, out);
}

void Connection::send_probe(Time now, DatagramSink& out) {
  PacketDraft draft(acks_.current(now));
  for (const std::size_t bytes = mtu_.take_probe(now); draft.out.size() + tag_bytes < bytes;)
    Pinger::write_ping(draft.out, now);
  transmit(draft, true, peer(), now, out);
}

void Connection::transmit(PacketDraft& draft, bool has_data, const Endpoint& to, Time now, DatagramSink& out) {
  const ByteView datagram = cipher_.seal(draft, setup_.id, losses_.next_number());
  losses_.on_sent(has_data ? &contents_ : nullptr, datagram.size(), now);
  ++stats_.packets_sent;
  stats_.bytes_sent += datagram.size();
  out.send(to, datagram);
}

void Connection::send_close(Time now, DatagramSink& out) {
  phase_ = Phase::closed;
  for (int i = 0; i < close_copies; ++i) {
    PacketDraft draft(acks_.current(now));
    draft.out.be(FrameType::close);
    put_text(draft.out, reason_.message);
    if (extended_) draft.out.be(reason_.code);
    transmit(draft, false, peer(), now, out);
  }
}

LinkStats Connection::stats() const {
  LinkStats stats = stats_;
  stats.round_trip = losses_.round_trip().smoothed();
  stats.loss = losses_.loss();
  stats.bytes_queued = outbox_.queued_bytes();
  return stats;
}

}  // namespace flockwire::native
