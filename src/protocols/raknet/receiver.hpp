#pragma once

// The receiving half of a connection, which `flockwire decode` also uses to read captures.

#include "base/reliability/reassembler.hpp"
#include "base/reliability/replay_window.hpp"
#include "protocols/raknet/channels.hpp"

namespace flockwire::raknet {

enum class ReceiveStatus : std::uint8_t {
  accepted,
  duplicate,
  /// The frames before the bad one stand.
  malformed,
  /// Too old or too far ahead to keep track of. It must not be acknowledged.
  out_of_window,
  /// A reliable message cannot be kept within the limits, so the promise to deliver it is broken.
  overloaded,
};

struct ReceiverLimits {
  std::size_t max_message_bytes = 0;
  std::size_t max_held_bytes = 0;
};

/// One direction of a connection: turns data datagrams into messages, each once, whole and in its turn.
class Receiver {
 public:
  /// Every counter starts at `first`, which is zero on the wire.
  explicit Receiver(const ReceiverLimits& limits, Serial first = 0);

  /// The datagram's number, unwrapped.
  Serial number_of(ByteView datagram) const;
  ReceiveStatus receive(ByteView datagram, Time now, DeliverySink& sink);

  /// Forgets messages whose fragments have stopped coming. False if one of them was reliable.
  bool expire(Time now);

  /// Delivers messages as they come from now on. This is for reading a capture, where a gap will never be filled.
  void tolerate_gaps(DeliverySink& sink);
  /// False if a recent datagram in `range` has not been received.
  bool has_received(Range range) const;
  Serial next_number() const { return datagrams_.next(); }

  std::size_t held_bytes() const {
    return channels_.held_bytes() + fragments_.held_bytes() + unreliable_fragments_.held_bytes();
  }

 private:
  ReceiveStatus accept(Frame& frame, Time now, DeliverySink& sink);
  reliability::Seen note_reliable(std::uint32_t number);
  reliability::Assembly reassemble(Frame& frame, Time now, Bytes& whole);

  std::size_t max_held_bytes_;
  bool tolerates_gaps_ = false;
  reliability::ReplayWindow<4096> datagrams_;
  reliability::ReplayWindow<32768> reliables_;
  reliability::Reassembler fragments_;
  /// Unreliable fragments, which RakNet never sends but other implementations do.
  reliability::Reassembler unreliable_fragments_;
  Channels channels_;
};

}  // namespace flockwire::raknet
