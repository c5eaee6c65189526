#pragma once

#include <flockwire/core/address.hpp>
#include <flockwire/core/bytes.hpp>
#include <flockwire/core/time.hpp>

namespace flockwire {

/// Where a protocol puts the datagrams it wants sent. The bytes need only live for the call.
class DatagramSink {
 public:
  virtual ~DatagramSink() = default;
  virtual void send(const Endpoint& to, ByteView datagram) = 0;
};

/// One end of a protocol, with no socket, thread or clock of its own.
///
/// Call receive() for each datagram that has arrived, then advance(); call advance() again at next_deadline().
/// `now` must not go backwards. io::NodeRunner does this with a socket, and io::VirtualNetwork in virtual time.
class Node {
 public:
  virtual ~Node() = default;
  virtual void receive(const Endpoint& from, ByteView datagram, Time now, DatagramSink& out) = 0;
  /// Runs timers and sends what is waiting.
  virtual void advance(Time now, DatagramSink& out) = 0;
  /// A time in the past means at once; `never` means only after more input.
  virtual Time next_deadline() const = 0;
};

}  // namespace flockwire
