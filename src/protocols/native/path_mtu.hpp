#pragma once

#include "protocols/native/datagrams.hpp"
#include "protocols/native/frames.hpp"

#include <flockwire/core/time.hpp>

namespace flockwire::native {

/// Finds how large a datagram the path carries, since a tunnel may drop large ones without a word (see RFC 8899).
///
/// When large packets keep getting lost, it falls back to the reduced size at once. Lost data proves nothing, because
/// the link may be down or the peer may be declining it. So probes of both sizes follow, which hold only pings and are
/// never declined. They are sent only while the peer acknowledges other packets.
class PathMtu {
 public:
  /// The size that packets may have now.
  std::size_t limit() const { return limit_; }
  /// Whether the path carries small datagrams, but not those of the reduced size.
  bool too_narrow() const { return !reduced_size_passes_ && probes_ >= probes_to_give_up; }

  /// `next` is one past the newest packet that the peer has taken.
  void on_acks(reliability::Serial next, Time now);
  void on_acked(std::size_t bytes);
  void on_lost(std::size_t bytes);

  Time next_probe() const { return probing_ && next_probe_ < peer_answers_until_ ? next_probe_ : never; }
  /// The size that the probe which is due must reach. It may pass that by less than one ping frame.
  std::size_t take_probe(Time now);

 private:
  /// Eight seconds' worth. Even a link that loses half of everything does not lose so many in a row.
  static constexpr unsigned probes_to_give_up = 32;

  void stop_probing();

  std::size_t limit_ = max_datagram_bytes;
  /// The large packets that were lost since one as large as any of them arrived.
  unsigned losses_ = 0;
  std::size_t largest_lost_ = 0;
  bool probing_ = false;
  bool reduced_size_passes_ = false;
  unsigned probes_ = 0;
  Time next_probe_ = Time::min();
  reliability::Serial acked_next_ = 0;
  Time peer_answers_until_ = Time::min();
};

}  // namespace flockwire::native
