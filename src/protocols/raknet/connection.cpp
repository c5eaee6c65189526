#include "protocols/raknet/connection.hpp"

#include "protocols/raknet/identity.hpp"

#include <sodium/utils.h>

namespace flockwire::raknet {
namespace {

using namespace std::chrono_literals;

/// A stock peer forgets us as soon as it has our goodbye, so a lost ACK is not worth the whole timeout.
constexpr Duration goodbye_limit = 2s;
constexpr Duration sweep_interval = 1s;
constexpr std::size_t max_pongs_owed = 8;

bool same_password(ByteView offered, std::string_view expected) {
  return offered.size() == expected.size() && sodium_memcmp(offered.data(), expected.data(), offered.size()) == 0;
}

/// Nothing in the handshake names the implementation, so any stranger in Minecraft's versions may be go-raknet. That
/// acknowledges only every 100 ms, and recognises no copies but those of whole ordered messages.
ResendPolicy resend_policy(const PeerOptions& options, Guid other) {
  const bool may_be_go_raknet = options.protocol_version >= first_bedrock_version && !is_flockwire_guid(other);
  return {.ack_hold = may_be_go_raknet ? 100ms : 0ms,
          .repeats_when_lossy = options.repeat_when_lossy,
          .avoids_copies = may_be_go_raknet};
}

bool says_goodbye(ByteView datagram) {
  wire::ByteReader in(datagram.subspan(data_header_bytes));
  for (Frame frame; read_frame(in, frame);) {
    if (frame.fragment_count == 0 && Id{frame.payload.bytes[0]} == Id::disconnect) return true;
  }
  return false;
}

}  // namespace

Connection::Connection(ConnectionHost& host, const ConnectionSetup& setup, Time now)
    : host_(host),
      info_(setup.info),
      now_(now),
      last_heard_(now),
      handshake_sent_(now),
      next_sweep_(now),
      sender_({info_.mtu, host.options.max_queued_bytes, setup.paces_fragments, setup.first_serial,
               host.options.max_sent_fragments},
              resend_policy(host.options, info_.guid)),
      receiver_({host.options.max_message_bytes, host.options.max_held_bytes}, setup.first_serial),
      acks_(setup.first_serial) {
  enter(setup.is_client ? State::requesting : State::awaiting_request, host.options.timeout);
  if (!setup.is_client) return;
  send_control(
      {.id = Id::connection_request, .time_ms = wire_ms(now), .guid = host.guid, .password = bytes_of(setup.password)},
      Reliability::reliable);
}

void Connection::receive(ByteView datagram, Time now, DatagramSink& out) {
  now_ = now;
  const DatagramKind kind = kind_of(datagram);
  if (kind == DatagramKind::data) {
    receive_data(datagram, out);
  } else if (kind != DatagramKind::invalid && sender_.receive(datagram, now)) {
    last_heard_ = now;
    grace_.on_heard();
    report_receipts();
    make_progress();
  } else {
    ++host_.counters.malformed_datagrams;
  }
}

void Connection::receive_data(ByteView datagram, DatagramSink& out) {
  const Serial number = receiver_.number_of(datagram);
  if (has_ended()) {
    // An ACK promises delivery, so it is now due only for a repeated goodbye.
    if (!says_goodbye(datagram)) return;
  } else {
    const ReceiveStatus status = receiver_.receive(datagram, now_, *this);
    if (status == ReceiveStatus::duplicate) ++host_.counters.duplicate_datagrams;
    if (status == ReceiveStatus::malformed) ++host_.counters.malformed_datagrams;
    if (status == ReceiveStatus::out_of_window) ++host_.counters.out_of_window_datagrams;
    if (status == ReceiveStatus::overloaded) abort(DisconnectReason::overloaded);
    // Nothing is stored for a client that has not given the password.
    if (!is_admitted() && receiver_.held_bytes() != 0) abort(DisconnectReason::protocol_violation);
    if (abort_reason_) return end(*abort_reason_);
    if (status == ReceiveStatus::out_of_window) return;
    last_heard_ = now_;
    grace_.on_heard();
  }
  acks_.add(number);
  if (acks_.full()) acks_.flush(info_.endpoint, out);
}

void Connection::deliver(const Delivery& delivery) {
  if (has_ended() || abort_reason_) return;
  if (Id{delivery.data.bytes[0]} < Id::timestamp) {
    if (const auto control = read_control(delivery.data.bytes)) return handle(*control);
    ++host_.counters.ignored_messages;
  } else if (held_.empty() && is_deliverable(delivery.data)) {
    deliver_to_host(delivery);
  } else if (!is_admitted()) {
    abort(DisconnectReason::protocol_violation);
  } else {
    held_since_ = std::min(held_since_, now_);
    held_bytes_ += held_.emplace_back(delivery).cost();
    if (held_bytes_ + receiver_.held_bytes() > host_.options.max_held_bytes) abort(DisconnectReason::overloaded);
  }
}

bool Connection::is_admitted() const {
  return !awaits_request() && leaving_reason_ != DisconnectReason::wrong_password;
}

bool Connection::is_deliverable(BitView message) const {
  return announced_ && (Id{message.bytes[0]} != Id::timestamp || clock_.settled(now_));
}

void Connection::deliver_to_host(const Delivery& delivery) {
  const auto [data, stamp_ms] = split_timestamp(delivery.data);
  host_.deliver({info_.id,
                 info_.player,
                 delivery.reliability,
                 delivery.channel,
                 {data, stamp_ms ? clock_.to_local(*stamp_ms) : std::nullopt}});
}

void Connection::release_held() {
  while (!held_.empty() && is_deliverable(held_.front().view().data)) {
    const StoredDelivery next = std::move(held_.front());
    held_.pop_front();
    held_bytes_ -= next.cost();
    deliver_to_host(next.view());
  }
  if (held_.empty()) held_since_ = never;
}

void Connection::handle(const ControlMessage& message) {
  if (message.id == Id::connection_request && awaits_request()) {
    handle_request(message);
  } else if (message.id == Id::request_accepted && state_ == State::requesting) {
    handle_acceptance(message);
  } else if (message.id == Id::new_incoming_connection && state_ == State::awaiting_confirmation) {
    clock_.on_handshake(handshake_sent_, message.time_ms, now_);
    clock_.start(now_);
    announce();
  } else if (message.id == Id::invalid_password && state_ == State::requesting) {
    end(DisconnectReason::wrong_password);
  } else if (message.id == Id::public_key_required && state_ == State::requesting) {
    end(DisconnectReason::encryption_required);
  } else if (message.id == Id::disconnect) {
    // The server can have said goodbye only to a client that it took for connected.
    if (state_ == State::confirming) announce();
    end(DisconnectReason::closed_by_peer);
  } else if (message.id == Id::connected_ping && is_admitted()) {
    clock_.on_ping(message.time_ms, now_);
    owe_pong(message.time_ms, now_);
  } else if (message.id == Id::connected_pong) {
    handle_pong(message);
  } else if (message.id != Id::detect_lost_connections) {
    ++host_.counters.ignored_messages;
  }
}

void Connection::handle_request(const ControlMessage& request) {
  const PeerOptions& options = host_.options;
  if (!same_password(request.password, options.password)) {
    ++host_.counters.refused_connections;
    send_control({.id = Id::invalid_password, .guid = host_.guid}, Reliability::reliable);
    leaving_reason_ = DisconnectReason::wrong_password;
    return enter(State::leaving, goodbye_limit);
  }
  const std::size_t usual_address_count = options.protocol_version <= 6 ? 10 : 20;
  send_control({.id = Id::request_accepted,
                .time_ms = wire_ms(now_),
                .echoed_ms = request.time_ms,
                .address = info_.endpoint,
                .player = info_.player,
                .address_count = options.address_count != 0 ? options.address_count : usual_address_count},
               Reliability::reliable_ordered);
  handshake_sent_ = now_;
  enter(State::awaiting_confirmation, options.timeout);
}

void Connection::handle_acceptance(const ControlMessage& acceptance) {
  info_.self = acceptance.player;
  send_control({.id = Id::new_incoming_connection,
                .time_ms = wire_ms(now_),
                .echoed_ms = acceptance.time_ms,
                .address = info_.endpoint,
                .address_count = std::min(acceptance.address_count, max_address_count)},
               Reliability::reliable_ordered);
  clock_.on_handshake(handshake_sent_, acceptance.time_ms, now_);
  clock_.start(now_);
  enter(State::confirming, host_.options.timeout);
}

void Connection::handle_pong(const ControlMessage& pong) {
  clock_.on_pong(pong.echoed_ms, pong.time_ms, now_);
  release_held();
  if (is_flockwire_guid(info_.guid)) return;
  if (const auto arrival = clock_.take_as_ping(pong.time_ms, now_)) owe_pong(pong.time_ms, *arrival);
}

void Connection::owe_pong(std::uint64_t echoed_ms, Time arrival) {
  if (pongs_owed_.size() < max_pongs_owed) pongs_owed_.emplace_back(echoed_ms, arrival);
}

void Connection::send_control(const ControlMessage& message, Reliability reliability) {
  DatagramBuffer buffer;
  const ByteView bytes = write_control(message, buffer);
  if (reliability == Reliability::unreliable) return sender_.send_urgent(bytes);
  if (!sender_.send({bytes}, {.reliability = reliability}, now_)) abort(DisconnectReason::overloaded);
}

void Connection::send_pings_and_pongs() {
  for (const auto& [echoed_ms, arrival] : pongs_owed_) {
    // The other end takes our reading to be from the middle of its round trip.
    send_control({.id = Id::connected_pong, .time_ms = wire_ms(arrival + (now_ - arrival) / 2), .echoed_ms = echoed_ms},
                 Reliability::unreliable);
  }
  pongs_owed_.clear();
  if (now_ < std::min(clock_.next_ping(), sender_.next_probe())) return;
  clock_.ping(now_);
  send_control({.id = Id::connected_ping, .time_ms = wire_ms(now_)}, Reliability::unreliable);
}

void Connection::advance(Time now, DatagramSink& out) {
  now_ = now;
  // Only once pings have begun does a long gap between calls show a pause.
  if (clock_.next_ping() != never) grace_.on_advance(now);
  acks_.flush(info_.endpoint, out);
  check_timers();
  if (has_ended()) {
    // An aborted connection says goodbye once, unreliably, so that the other end need not wait for its timeout.
    if (std::exchange(abort_reason_, std::nullopt) && announced_) {
      send_control({.id = Id::disconnect}, Reliability::unreliable);
      sender_.flush(now, info_.endpoint, out);
    }
    return;
  }
  release_held();
  make_progress();
  if (has_ended()) return;
  send_pings_and_pongs();
  sender_.flush(now, info_.endpoint, out);
  report_receipts();
}

Time Connection::next_deadline() const {
  if (has_ended()) return state_expires_;
  if (abort_reason_ || (state_ == State::draining && sender_.drained())) return Time::min();
  // Pings go at least once a second, which is often enough for the slow timers.
  return std::min({state_expires_, sender_.next_deadline(), sender_.next_probe(), clock_.next_ping(),
                   grace_.extend(last_heard_ + host_.options.timeout)});
}

void Connection::check_timers() {
  if (has_ended()) {
    if (now_ >= state_expires_) state_ = State::gone;
    return;
  }
  const Duration timeout = host_.options.timeout;
  if (now_ >= next_sweep_) {
    next_sweep_ = now_ + sweep_interval;
    if (!receiver_.expire(now_)) abort(DisconnectReason::overloaded);
  }
  if (held_since_ <= now_ - timeout / 2 && announced_) clock_.stop_waiting();
  if (abort_reason_) {
    end(*abort_reason_);
  } else if (now_ >= state_expires_ ||
             now_ >= grace_.extend(std::min(last_heard_, sender_.stalled_since()) + timeout)) {
    end(state_ == State::leaving ? leaving_reason_ : DisconnectReason::timed_out);
  }
}

/// The steps that wait for everything sent so far to have arrived.
void Connection::make_progress() {
  if (!sender_.drained()) return;
  if (state_ == State::confirming) {
    announce();
  } else if (state_ == State::draining) {
    send_control({.id = Id::disconnect}, Reliability::reliable_ordered);
    enter(State::leaving, goodbye_limit);
  } else if (state_ == State::leaving) {
    end(leaving_reason_);
  }
}

void Connection::enter(State state, Duration limit) {
  state_ = state;
  state_expires_ = limit == Duration::max() ? never : now_ + limit;
}

void Connection::announce() {
  enter(State::open, Duration::max());
  announced_ = true;
  sender_.allow_probes();
  host_.connected(info_);
  release_held();
}

void Connection::end(DisconnectReason reason) {
  if (has_ended()) return;
  // Both said goodbye at once.
  const bool left_first = state_ == State::leaving && reason == DisconnectReason::closed_by_peer;
  const DisconnectReason reported = left_first ? leaving_reason_ : reason;
  enter(State::lingering, reason == DisconnectReason::closed_by_peer ? goodbye_limit : Duration{});
  clock_.stop_waiting();
  release_held();
  sender_.receipts().lose_all();
  report_receipts();
  host_.ended(info_, reported, announced_);
}

void Connection::report_receipts() {
  sender_.receipts().report([this](Receipts::Outcome outcome) {
    host_.settled({info_.id, outcome.tag, outcome.acknowledged});
  });
}

Result<void, SendError> Connection::send(const RawMessage& message, const SendOptions& options) {
  if (state_ != State::open || abort_reason_) return SendError::not_connected;
  return sender_.send(message, options, now_);
}

void Connection::close() {
  if (state_ == State::open || state_ == State::confirming) {
    enter(State::draining, Duration::max());
  } else if (state_ < State::open) {
    abort(DisconnectReason::closed_locally);
  }
}

void Connection::abort(DisconnectReason reason) {
  if (!abort_reason_ && !has_ended()) abort_reason_ = reason;
}

ConnectionStats Connection::stats() const {
  ConnectionStats stats = sender_.stats();
  stats.clock = clock_.estimate();
  stats.held_bytes = held_bytes_ + receiver_.held_bytes();
  return stats;
}

}  // namespace flockwire::raknet
