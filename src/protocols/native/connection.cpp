#include "protocols/native/connection.hpp"

#include "base/core/text.hpp"

#include <fmt/core.h>

namespace flockwire::native {
namespace {

using namespace std::chrono_literals;

constexpr unsigned packets_per_ack = 16;
constexpr Duration challenge_interval = 100ms;
constexpr int goodbye_copies = 3;
/// Loss above which small messages are repeated twice rather than once.
constexpr double lossy_link = 0.01;
/// Less room than this is not worth starting a snapshot frame in.
constexpr std::size_t min_snapshot_bytes = 64;
constexpr std::uint64_t max_pong_hold_us = 60'000'000;

}  // namespace

/// A packet being written. Its text is encrypted where it stands.
struct Connection::Draft {
  std::array<std::uint8_t, max_datagram_bytes> buffer;
  wire::ByteWriter out{ByteSpan(buffer).first(max_datagram_bytes - tag_bytes)};
};

Connection::Connection(const Setup& setup, Listener& listener, Counters& counters, Time now)
    : setup_(setup), listener_(listener), counters_(counters), newest_arrival_(now), heard_(now) {
  outbox_.limit_queue(std::max<std::size_t>(4 * setup.max_sent_message_bytes, 1 << 20));
  inbox_.limit_messages(std::max(setup.max_received_message_bytes + max_payload_tag_bytes, max_chunk_bytes));
}

void Connection::receive(const Endpoint& from, ByteView datagram, Time now, DatagramSink& out) {
  if (closed()) return;
  wire::ByteReader header(datagram.first(packet_header_bytes).last(3));
  const Serial number = Sequence24::unwrap(get_u24(header), seen_.next());
  if (seen_.check(number) != reliability::Seen::fresh) {
    ++counters_.replayed;
    return;
  }
  std::array<std::uint8_t, max_packet_text_bytes> buffer;
  const auto text = setup_.keys.receiving.open(static_cast<std::uint64_t>(number), datagram.first(packet_header_bytes),
                                               datagram.subspan(packet_header_bytes), buffer);
  if (!text) {
    ++counters_.unauthentic;
    return;
  }
  const bool newest = number >= seen_.next();
  seen_.insert(number);
  heard_ = now;
  ++packets_received_;
  bytes_received_ += datagram.size();

  wire::ByteReader in(*text);
  const Acks acks = Acks::read(in, flight_.next_number());
  if (in.ok()) flight_.on_acks(acks, now);
  Intake intake = in.ok() ? Intake::taken : Intake::malformed;
  bool wants_ack = false;
  while (in.remaining() > 0 && intake != Intake::malformed) intake = std::max(intake, read_frame(in, now, wants_ack));
  if (intake == Intake::malformed || !in.ok()) {
    // It is authentic, so the peer itself is broken or hostile.
    ++counters_.malformed;
    return close("a packet broke the protocol's rules", {});
  }
  if (intake == Intake::taken) {
    if (number >= acks_.next) newest_arrival_ = now;
    acks_.add(number);
  }
  if (closed()) return;
  if (newest && setup_.follows_peer && from != setup_.peer) probe_path(from, datagram.size(), now, out);
  if (!wants_ack) return;
  ack_due_ = std::min(ack_due_, now + ack_hold);
  if (++unacknowledged_ >= packets_per_ack) send_packet(now, out);
}

Intake Connection::read_frame(wire::ByteReader& in, Time now, bool& wants_ack) {
  const std::uint8_t first = in.u8();
  switch (static_cast<FrameType>(first)) {
    case FrameType::ping:
      ping_ = Ping{in.be<std::uint64_t>(), now};
      break;
    case FrameType::pong:
      read_pong(in, now);
      break;
    case FrameType::path_challenge:
      path_challenge_ = get_array<8>(in);
      break;
    case FrameType::path_response:
      if (const Token token = get_array<8>(in); candidate_ && equal_in_constant_time(token, candidate_->token)) {
        setup_.peer = std::exchange(candidate_, std::nullopt)->address;
      }
      break;
    case FrameType::close:
      if (const std::string_view reason = get_text(in, max_reason_bytes); open()) reason_ = printable(reason);
      phase_ = Phase::closed;
      break;
    case FrameType::snapshot: {
      wants_ack = true;
      const ByteView body = in.bytes(in.remaining());
      return listener_.takes_snapshots() ? replicas_.read(body, listener_) : Intake::declined;
    }
    default:
      wants_ack = true;
      return read_message(first, in);
  }
  return Intake::taken;
}

Intake Connection::read_message(std::uint8_t first, wire::ByteReader& in) {
  const auto type = static_cast<FrameType>(first & 0xf0);
  const bool reliable = type == FrameType::chunk || type == FrameType::last_chunk;
  const Inbox::Chunk chunk{.channel = static_cast<std::uint8_t>(first & 0x0f),
                           .serial = reliable ? get_u24(in) : 0,
                           .last = type == FrameType::last_chunk,
                           .bytes = bytes_of(get_text(in, max_chunk_bytes))};
  const bool control = reliable && chunk.channel == control_channel;
  if (!in.ok() || (!reliable && type != FrameType::unreliable) || (!control && chunk.channel >= Delivery::channels)) {
    return Intake::malformed;
  }
  if (!control && !listener_.takes_messages()) return Intake::declined;
  if (reliable) return inbox_.add(chunk, listener_);
  listener_.on_message(chunk.channel, chunk.bytes);
  return Intake::taken;
}

void Connection::read_pong(wire::ByteReader& in, Time now) {
  const Time asked{Duration{in.be<std::int64_t>()}};
  const std::int64_t stamp_us = std::clamp(in.be<std::int64_t>(), -Motion::max_stamp_us, Motion::max_stamp_us);
  const std::chrono::microseconds held(get_varint(in, max_pong_hold_us));
  if (!in.ok() || asked > now || asked < now - 10s) return;
  flight_.round_trip().observe(now - asked - held);
  listener_.on_clock({asked, std::chrono::microseconds{stamp_us}, std::min<Duration>(held, now - asked)});
}

void Connection::probe_path(const Endpoint& from, std::size_t bytes, Time now, DatagramSink& out) {
  if (!candidate_ || candidate_->address != from) candidate_ = Candidate{from, random_bytes<8>(), 0, now};
  candidate_->credit_bytes += bytes;
  Draft draft;
  start(draft, now);
  draft.out.be(FrameType::path_challenge);
  draft.out.bytes(candidate_->token);
  const std::size_t cost = draft.out.size() + tag_bytes;
  if (now < candidate_->next_challenge || cost > candidate_->credit_bytes) return;
  candidate_->credit_bytes -= cost;
  candidate_->next_challenge = now + challenge_interval;
  transmit(draft, false, from, now, out);
}

Result<> Connection::send(ByteView message, Delivery delivery) {
  if (!open()) return Error{"the connection is closed"};
  if (delivery.channel >= Delivery::channels) {
    return Error{fmt::format("there is no channel {}: they are 0 to {}", delivery.channel, Delivery::channels - 1)};
  }
  wire::ByteReader untagged(message);
  get_varint(untagged);
  const std::size_t limit = delivery.reliable ? setup_.max_sent_message_bytes : Delivery::max_unreliable_bytes;
  if (untagged.remaining() > limit) {
    return Error{fmt::format("the message has {} bytes, and the limit for {} one is {}", untagged.remaining(),
                             delivery.reliable ? "a reliable" : "an unreliable", limit)};
  }
  const bool queued = delivery.reliable ? outbox_.push_reliable(delivery.channel, message)
                                        : outbox_.push_unreliable(delivery.channel, message);
  if (!queued) return Error{"too many messages are waiting to be sent"};
  return {};
}

void Connection::send_control(ByteView message) {
  if (open() && !outbox_.push_reliable(control_channel, message)) close("too much went unacknowledged", {});
}

void Connection::close(std::string_view reason, Duration patience) {
  if (!open()) return;
  phase_ = Phase::draining;
  reason_ = reason.substr(0, max_reason_bytes);
  patience_ = patience;
}

Time Connection::data_deadline() const {
  if (!flight_.window_open()) return never;
  return open() && snapshots_.pending() ? Time::min() : outbox_.next_deadline();
}

Time Connection::signal_deadline() const {
  return ping_due_ || ping_ || path_challenge_ ? Time::min() : ack_due_;
}

Time Connection::next_deadline() const {
  if (closed() || (!open() && (!drain_until_ || outbox_.empty()))) return Time::min();
  return std::min({data_deadline(), signal_deadline(), flight_.next_deadline(), heard_ + setup_.timeout,
                   drain_until_.value_or(never)});
}

void Connection::flush(Time now, DatagramSink& out) {
  if (closed()) return;
  if (now - heard_ >= setup_.timeout) {
    close(fmt::format("nothing was heard for {:g} s", to_seconds(setup_.timeout)), {});
    return say_goodbye(now, out);
  }
  flight_.detect_losses(now);
  outbox_.set_repeats(flight_.loss() > lossy_link ? 2 : 1);
  outbox_.expire(now);
  while (std::min(data_deadline(), signal_deadline()) <= now) send_packet(now, out);
  if (open()) return;
  if (!drain_until_) drain_until_ = now + patience_;
  if (outbox_.empty() || now >= *drain_until_) say_goodbye(now, out);
}

void Connection::start(Draft& draft, Time now) {
  draft.out.u8(packet_marker);
  draft.out.be(setup_.id);
  put_u24(draft.out, Sequence24::wrap(flight_.next_number()));
  acks_.held = now - newest_arrival_;
  acks_.write(draft.out);
}

void Connection::write_signals(wire::ByteWriter& out, Time now) {
  if (std::exchange(ping_due_, false)) {
    out.be(FrameType::ping);
    out.be(now.time_since_epoch().count());
  }
  if (const auto ping = std::exchange(ping_, std::nullopt)) {
    out.be(FrameType::pong);
    out.be(ping->echo);
    out.be(to_stamp_us(now.time_since_epoch()));
    put_varint(out, std::min(static_cast<std::uint64_t>(to_stamp_us(now - ping->arrival)), max_pong_hold_us));
  }
  if (const auto token = std::exchange(path_challenge_, std::nullopt)) {
    out.be(FrameType::path_response);
    out.bytes(*token);
  }
}

// Messages go first and the snapshot fills the rest. If messages leave it no room, it has the next packet to itself.
void Connection::write_data(wire::ByteWriter& out, Time now) {
  const bool has_snapshot = open() && snapshots_.pending();
  if (!has_snapshot || !snapshots_turn_) outbox_.write(out, now, cargo_.chunks);
  const bool half_full = out.size() > out.remaining();
  snapshots_turn_ = has_snapshot && half_full;
  if (!has_snapshot || out.remaining() < min_snapshot_bytes) return;
  const wire::ByteWriter before = out;
  out.be(FrameType::snapshot);
  const std::size_t records = snapshots_.write(out, cargo_.snapshot);
  counters_.updates_sent += records;
  if (records > 0) return;
  out = before;
  snapshots_turn_ = true;
}

void Connection::send_packet(Time now, DatagramSink& out) {
  const bool has_signal = signal_deadline() != never;
  Draft draft;
  start(draft, now);
  write_signals(draft.out, now);
  const std::size_t before_data = draft.out.size();
  if (flight_.window_open()) write_data(draft.out, now);
  const bool has_data = draft.out.size() > before_data;
  if (!has_data && !has_signal) return;
  ack_due_ = never;
  unacknowledged_ = 0;
  transmit(draft, has_data, setup_.peer, now, out);
}

void Connection::transmit(Draft& draft, bool has_data, const Endpoint& to, Time now, DatagramSink& out) {
  const ByteSpan datagram = ByteSpan(draft.buffer).first(draft.out.size() + tag_bytes);
  setup_.keys.sending.seal(static_cast<std::uint64_t>(flight_.next_number()), datagram.first(packet_header_bytes),
                           datagram.subspan(packet_header_bytes));
  flight_.on_sent(has_data ? &cargo_ : nullptr, datagram.size(), now);
  bytes_sent_ += datagram.size();
  out.send(to, datagram);
}

void Connection::say_goodbye(Time now, DatagramSink& out) {
  phase_ = Phase::closed;
  for (int i = 0; i < goodbye_copies; ++i) {
    Draft draft;
    start(draft, now);
    draft.out.be(FrameType::close);
    put_text(draft.out, reason_);
    transmit(draft, false, setup_.peer, now, out);
  }
}

LinkStats Connection::stats() const {
  return {flight_.round_trip().smoothed(),
          flight_.loss(),
          heard_,
          static_cast<std::uint64_t>(flight_.next_number()),
          packets_received_,
          bytes_sent_,
          bytes_received_,
          outbox_.queued_bytes()};
}

}  // namespace flockwire::native
