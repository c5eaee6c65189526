#pragma once

#include <flockwire/core/bytes.hpp>
#include <flockwire/core/time.hpp>

#include <cstdint>
#include <memory>
#include <optional>

namespace flockwire::io {

/// One direction of a path. Shares are from 0 to 1.
struct LinkProfile {
  /// The least delay.
  Duration delay{};
  /// The mean of the extra delay that each datagram draws. Later datagrams may overtake.
  Duration jitter{};
  /// Draws evenly from zero to twice `jitter`, in place of the long tail of real queues.
  bool uniform_jitter = false;
  double loss = 0;
  /// The mean number of datagrams lost in a row; 1 makes losses independent.
  double burst = 1;
  double duplication = 0;
  /// The share that is held back for `reorder_delay`.
  double reordering = 0;
  Duration reorder_delay = std::chrono::milliseconds{50};
  /// Payload bytes a second; 0 is no cap. A datagram that would wait longer than `max_queue` is dropped.
  double rate_bytes_per_s = 0;
  Duration max_queue = std::chrono::milliseconds{200};
};

struct LinkCounters {
  std::uint64_t offered = 0;
  std::uint64_t lost = 0;
  /// Dropped by the rate cap, or because 16 MiB were in flight.
  std::uint64_t overflowed = 0;
  std::uint64_t duplicated = 0;
  std::uint64_t delivered = 0;
};

/// Delays, drops and repeats datagrams. The same seed and input always give the same output.
class SimulatedLink {
 public:
  explicit SimulatedLink(const LinkProfile& profile = {}, std::uint64_t seed = 1);
  SimulatedLink(SimulatedLink&&) noexcept;
  SimulatedLink& operator=(SimulatedLink&&) noexcept;
  ~SimulatedLink();

  /// Applies to datagrams sent from now on.
  void set_profile(const LinkProfile& profile);
  void send(ByteView datagram, Time now);
  /// The next datagram that has arrived by `now`.
  std::optional<Bytes> receive(Time now);
  Time next_arrival() const;
  const LinkCounters& counters() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace flockwire::io
