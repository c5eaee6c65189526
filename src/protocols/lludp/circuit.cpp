#include "protocols/lludp/circuit.hpp"

#include "protocols/lludp/framing.hpp"

#include <flockwire/wire/bytes.hpp>
#include <lludp_builtin.hpp>

namespace flockwire::lludp {
namespace {

/// In a burst, acks leave in batches of this many without waiting, which keeps the sender's window moving.
constexpr std::size_t ack_batch = 32;

}  // namespace

Circuit::Circuit(const Endpoint& peer, const HostOptions& options, HostCounters& counters, Time now)
    : peer_(peer), options_(options), counters_(counters), sender_(options), heard_at_(now) {}

void Circuit::on_packet(const Packet& packet, Time now) {
  heard_at_ = now;
  latest_ = WireSequence::unwrap(packet.sequence, latest_);
  for (const std::uint32_t ack : packet.acks) sender_.acknowledge(ack, now);
}

bool Circuit::accept(const Packet& packet, Time now, DatagramSink& out) {
  if (!packet.reliable) return true;
  const reliability::Seen seen = seen_.insert(latest_);
  if (seen == reliability::Seen::too_old) {
    // We cannot tell whether it was delivered before, so it gets no ack, and its sender reports a failure.
    ++counters_.too_old;
    return false;
  }
  owed_acks_.push_back(packet.sequence);
  acks_due_ = std::min(acks_due_, now + options_.ack_delay);
  if (owed_acks_.size() >= ack_batch) flush_acks(out);
  if (seen == reliability::Seen::duplicate) ++counters_.duplicates;
  return seen == reliability::Seen::fresh;
}

bool Circuit::handle_own(const Packet& packet, const schema::Reader& values, Time now, DatagramSink& out) {
  switch (packet.wire_id) {
    case builtin::PacketAck::description.wire_id:
      for (std::size_t entry = 0; entry < values.count(std::size_t{0}); ++entry)
        sender_.acknowledge(static_cast<std::uint32_t>(std::get<std::uint64_t>(values.value(0, 0, entry))), now);
      return true;
    case builtin::StartPingCheck::description.wire_id:
      if (const auto id = values.get<std::uint8_t>("PingID", "PingID"))
        send_now(builtin::CompletePingCheck{{*id}}, out);
      return true;
    case builtin::CompletePingCheck::description.wire_id:
      if (const auto id = values.get<std::uint8_t>("PingID", "PingID")) {
        SentPing& ping = pings_.at(*id % pings_.size());
        if (ping.id == *id && ping.at != never) sender_.observe_ping(now - std::exchange(ping.at, never));
      }
      return true;
    default:
      return false;
  }
}

void Circuit::deny_trust(Time now, DatagramSink& out) {
  if (now < next_denial_) return;
  next_denial_ = now + std::chrono::seconds{1};
  send_now(builtin::DenyTrustedCircuit{}, out);
}

void Circuit::log_out_now(const Credentials& who, DatagramSink& out) {
  send_now(builtin::LogoutRequest{{who.agent_id, who.session_id}}, out);
}

void Circuit::open(Time now) {
  next_ping_ = now;
  sender_.release();
}

void Circuit::advance(Time now, DatagramSink& out) {
  while (const std::optional<Packet> packet = sender_.pop(now)) transmit(*packet, out);
  if (now >= next_ping_) {
    next_ping_ = now + options_.ping_interval;
    ++ping_id_;
    pings_.at(ping_id_ % pings_.size()) = {ping_id_, now};
    send_now(builtin::StartPingCheck{{ping_id_, sender_.oldest_unacknowledged()}}, out);
  }
  if (now >= acks_due_) flush_acks(out);
}

void Circuit::flush_acks(DatagramSink& out) {
  if (owed_acks_.empty()) return;
  std::array<std::uint8_t, 1 + ack_batch * ack_bytes> room{};
  wire::ByteWriter body(room);
  body.u8(static_cast<std::uint8_t>(owed_acks_.size()));
  for (const std::uint32_t ack : owed_acks_) body.le(ack);
  owed_acks_.clear();
  transmit(
      {.sequence = sender_.take_sequence(), .wire_id = builtin::PacketAck::description.wire_id, .body = body.written()},
      out);
}

Time Circuit::next_deadline() const {
  return std::min({sender_.next_deadline(), acks_due_, next_ping_});
}

template <class Message>
void Circuit::send_now(const Message& message, DatagramSink& out) {
  std::array<std::uint8_t, sizeof message> room{};
  const std::size_t size = *schema::encode(message, room);
  transmit({.sequence = sender_.take_sequence(),
            .wire_id = Message::description.wire_id,
            .body = ByteView(room).first(size)},
           out);
}

void Circuit::transmit(Packet packet, DatagramSink& out) {
  if (!owed_acks_.empty()) {
    const std::size_t used = std::min(max_send_bytes, packet_size(packet.wire_id, packet.body, packet.zerocoded) + 1);
    packet.acks = std::span(owed_acks_).first(std::min(owed_acks_.size(), (max_send_bytes - used) / ack_bytes));
  }
  std::array<std::uint8_t, max_send_bytes> datagram;
  out.send(peer_, ByteView(datagram).first(*write_packet(packet, datagram)));
  ++counters_.sent;
  if (packet.resent) ++counters_.resent;
  owed_acks_.erase(owed_acks_.begin(), owed_acks_.begin() + std::ssize(packet.acks));
  if (owed_acks_.empty()) acks_due_ = never;
}

}  // namespace flockwire::lludp
