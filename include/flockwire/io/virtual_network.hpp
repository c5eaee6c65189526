#pragma once

#include <flockwire/core/node.hpp>
#include <flockwire/io/simulated_link.hpp>
#include <flockwire/io/udp_socket.hpp>

#include <functional>
#include <memory>

namespace flockwire::io {

/// Joins Nodes through SimulatedLinks and jumps from deadline to deadline, so minutes of traffic take milliseconds.
/// A datagram for a multicast address reaches every node on that port, its sender too.
class VirtualNetwork {
 public:
  explicit VirtualNetwork(const LinkProfile& profile = {}, std::uint64_t seed = 1, Time start = Time{});
  ~VirtualNetwork();
  VirtualNetwork(const VirtualNetwork&) = delete;
  VirtualNetwork& operator=(const VirtualNetwork&) = delete;

  /// The node's own clock reads `clock_offset` ahead of the network's. Attach and detach between runs only.
  void attach(const Endpoint& at, Node& node, Duration clock_offset = {});
  void detach(const Endpoint& at);

  /// For every direction, or for one.
  void set_profile(const LinkProfile& profile);
  void set_profile(const Endpoint& from, const Endpoint& to, const LinkProfile& profile);
  /// Sees each datagram as it is delivered.
  void set_tap(Tap tap);

  void send(const Endpoint& from, const Endpoint& to, ByteView datagram);

  /// Both throw std::logic_error if a node keeps asking to be advanced at one instant.
  void run_for(Duration span);
  /// Returns whether `done` came true within `limit`.
  bool run_until(const std::function<bool()>& done, Duration limit);
  Time now() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace flockwire::io
