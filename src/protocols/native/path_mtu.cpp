#include "protocols/native/path_mtu.hpp"

#include <algorithm>
#include <utility>

namespace flockwire::native {
namespace {

/// What fits the 576 bytes that every IPv4 host must take.
constexpr std::size_t small_datagram_bytes = 548;
constexpr unsigned losses_to_reduce = 3;
/// Probes grow a ping frame at a time, so a full one may fall this short.
constexpr std::size_t full_probe_bytes = max_datagram_bytes - (ping_frame_bytes - 1);
constexpr Duration probe_interval = std::chrono::milliseconds{250};
/// After this many, the full size is given up for a reduced one that passes.
constexpr unsigned probes_to_settle = 8;
/// An idle client acknowledges with its ping, once a second.
constexpr Duration longest_ack_gap = std::chrono::milliseconds{1500};

}  // namespace

void PathMtu::on_acks(reliability::Serial next, Time now) {
  if (next <= acked_next_) return;
  acked_next_ = next;
  // The probes before an outage may have been lost to that.
  if (now >= std::exchange(peer_answers_until_, now + longest_ack_gap)) probes_ = 0;
}

void PathMtu::on_acked(std::size_t bytes) {
  if (!probing_) {
    if (bytes >= largest_lost_) stop_probing();
  } else if (bytes >= full_probe_bytes) {
    limit_ = bytes;
    stop_probing();
  } else if (bytes >= std::min(largest_lost_, reduced_datagram_bytes)) {
    reduced_size_passes_ = true;
  }
}

void PathMtu::on_lost(std::size_t bytes) {
  if (probing_ || bytes <= small_datagram_bytes || bytes > limit_) return;
  largest_lost_ = std::max(largest_lost_, bytes);
  if (++losses_ < losses_to_reduce) return;
  limit_ = reduced_datagram_bytes;
  probing_ = true;
}

std::size_t PathMtu::take_probe(Time now) {
  next_probe_ = now + probe_interval;
  const bool full = probes_++ % 2 == 0;
  if (reduced_size_passes_ && probes_ >= probes_to_settle) stop_probing();
  return full ? full_probe_bytes : reduced_datagram_bytes;
}

void PathMtu::stop_probing() {
  probing_ = reduced_size_passes_ = false;
  losses_ = probes_ = 0;
  largest_lost_ = 0;
}

}  // namespace flockwire::native
