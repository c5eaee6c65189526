#include "protocols/raknet/receiver.hpp"

#include <algorithm>

namespace flockwire::raknet {
namespace {

using reliability::Assembly;
using reliability::Seen;

/// RakNet refuses a datagram whose number is further ahead than this, and so do we.
constexpr Serial longest_datagram_jump = 50000;

reliability::ReassemblyLimits reassembly_limits(const ReceiverLimits& limits, Duration max_idle) {
  constexpr std::size_t smallest_sensible_fragment = 256;
  // One byte more, for the count of spare bits that reassemble() adds.
  const std::size_t max_bytes = limits.max_message_bytes + timestamp_prefix_bytes + 1;
  return {.max_message_bytes = max_bytes,
          .max_fragments = static_cast<std::uint32_t>(max_bytes / smallest_sensible_fragment + 2),
          .max_messages = 8192,
          .max_total_bytes = limits.max_held_bytes,
          .max_idle = max_idle};
}

}  // namespace

Receiver::Receiver(const ReceiverLimits& limits, Serial first)
    : max_held_bytes_(limits.max_held_bytes),
      datagrams_(first),
      reliables_(first),
      fragments_(reassembly_limits(limits, std::chrono::seconds{60})),
      unreliable_fragments_(
          reassembly_limits({limits.max_message_bytes, limits.max_held_bytes / 8}, std::chrono::seconds{5})),
      channels_(first) {}

Serial Receiver::number_of(ByteView datagram) const {
  return Sequence24::unwrap(datagram_number(datagram), datagrams_.next());
}

ReceiveStatus Receiver::receive(ByteView datagram, Time now, DeliverySink& sink) {
  const Serial number = number_of(datagram);
  const Seen seen = datagrams_.check(number);
  if (seen == Seen::duplicate) return ReceiveStatus::duplicate;
  if (seen == Seen::too_old || number - datagrams_.next() > longest_datagram_jump) {
    if (!tolerates_gaps_) return ReceiveStatus::out_of_window;
    datagrams_ = decltype(datagrams_)(number - decltype(datagrams_)::size);
  }

  ReceiveStatus status = ReceiveStatus::accepted;
  wire::ByteReader in(datagram.subspan(data_header_bytes));
  for (Frame frame; in.remaining() > 0 && status == ReceiveStatus::accepted;) {
    const ByteView rest = in.rest();
    if (read_frame(in, frame)) {
      status = accept(frame, now, sink);
      continue;
    }
    // A packet pair is padded with zeros.
    if (std::any_of(rest.begin(), rest.end(), [](std::uint8_t byte) { return byte != 0; }))
      status = ReceiveStatus::malformed;
    break;
  }
  if (status != ReceiveStatus::out_of_window) datagrams_.insert(number);
  return status;
}

ReceiveStatus Receiver::accept(Frame& frame, Time now, DeliverySink& sink) {
  const bool reliable = is_reliable(frame.reliability);
  if (reliable) {
    const Seen seen = note_reliable(frame.reliable_number);
    if (seen != Seen::fresh) return seen == Seen::duplicate ? ReceiveStatus::accepted : ReceiveStatus::out_of_window;
  }
  Bytes whole;
  const Assembly assembly = frame.fragment_count == 0 ? Assembly::complete : reassemble(frame, now, whole);
  if (assembly == Assembly::inconsistent) return ReceiveStatus::malformed;
  if (assembly == Assembly::too_large || assembly == Assembly::no_room) {
    return reliable ? ReceiveStatus::overloaded : ReceiveStatus::accepted;
  }
  if (assembly == Assembly::complete && has_channel(frame.reliability)) {
    channels_.accept(frame, sink);
  } else if (assembly == Assembly::complete) {
    sink.deliver({frame.payload, frame.reliability, 0});
  }
  return held_bytes() > max_held_bytes_ ? ReceiveStatus::overloaded : ReceiveStatus::accepted;
}

/// Gives too_old for a number that lies outside the window.
Seen Receiver::note_reliable(std::uint32_t number) {
  using Window = decltype(reliables_);
  const Serial serial = Sequence24::unwrap(number, reliables_.next());
  if (tolerates_gaps_) {
    if (reliables_.check(serial) == Seen::too_old) reliables_ = Window(serial - Window::size);
  } else if (serial >= reliables_.first_missing() + Window::size) {
    return Seen::too_old;
  }
  // The window never slides past a gap, so whatever is behind it has arrived.
  return reliables_.insert(serial) == Seen::fresh ? Seen::fresh : Seen::duplicate;
}

/// On completion, points the frame's payload at `whole`.
Assembly Receiver::reassemble(Frame& frame, Time now, Bytes& whole) {
  ByteView piece = frame.payload.bytes;
  Bytes last;
  if (frame.fragment_index + 1 == frame.fragment_count) {
    // Only the last fragment knows how many bits of the final byte are spare; that count travels as one more byte.
    last.assign(piece.begin(), piece.end());
    last.push_back(static_cast<std::uint8_t>(piece.size() * 8 - frame.payload.size_bits));
    piece = last;
  }
  reliability::Reassembler& pieces = is_reliable(frame.reliability) ? fragments_ : unreliable_fragments_;
  const Assembly assembly = pieces.add({frame.split_id, frame.fragment_index, frame.fragment_count, piece}, now, whole);
  if (assembly == Assembly::complete) frame.payload = {whole, (whole.size() - 1) * 8 - whole.back()};
  return assembly;
}

bool Receiver::expire(Time now) {
  unreliable_fragments_.expire(now);
  return fragments_.expire(now) == 0;
}

void Receiver::tolerate_gaps(DeliverySink& sink) {
  tolerates_gaps_ = true;
  channels_.stop_waiting(sink);
}

bool Receiver::has_received(Range range) const {
  if (range.last >= datagrams_.next()) return false;
  for (Serial number = std::max(range.first, datagrams_.first_missing()); number <= range.last; ++number) {
    if (datagrams_.check(number) == Seen::fresh) return false;
  }
  return true;
}

}  // namespace flockwire::raknet
