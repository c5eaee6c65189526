#pragma once

#include "protocols/native/frames.hpp"
#include "protocols/native/source.hpp"

namespace flockwire::native {

/// The answer to a ping.
struct ClockReading {
  Time asked{};
  /// The peer's clock as it answered, and how long it says that it had held the ping.
  Duration stamp{};
  Duration held{};
};

struct ReplicaChange {
  bool moved = false;
  /// A bit for each Part.
  unsigned parts = 0;
  /// The size of its record.
  std::size_t bits = 0;
};

/// Is told what a Connection receives.
class Listener {
 public:
  virtual ~Listener() = default;

  /// While one of these is false, such frames go unacknowledged and so come again. Control messages are always taken.
  virtual bool takes_snapshots() const = 0;
  virtual bool takes_messages() const = 0;

  virtual void on_message(std::uint8_t channel, ByteView message) = 0;
  virtual void on_clock(const ClockReading& /*reading*/) {}
  /// False if the frame's body is malformed.
  virtual bool on_ticks(ByteView body) = 0;
  /// A Replica keeps its address from its first change until its removal.
  virtual void on_change(Replica& replica, ReplicaChange change) = 0;
  virtual void on_remove(const Replica& replica) = 0;
  /// Says that the replica is likely to change next, so that its memory can be prefetched.
  virtual void expect_change(const Replica& /*replica*/) const {}
};

}  // namespace flockwire::native
