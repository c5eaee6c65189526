#pragma once

#include <flockwire/io/udp_socket.hpp>

namespace flockwire::io {

/// The ready-made loop: feeds a Node from a socket and wakes it at its deadlines. All three must outlive it.
class NodeRunner {
 public:
  NodeRunner(EventLoop& loop, UdpSocket& socket, Node& node);
  ~NodeRunner();
  NodeRunner(const NodeRunner&) = delete;
  NodeRunner& operator=(const NodeRunner&) = delete;

  /// Call after changing the node from outside, for example by queueing a message, so that its deadline is read again.
  void wake();
  /// Advances the node and sends what it has, without waiting for the loop. After a long frame it first reads the
  /// socket.
  void advance_now();

 private:
  UdpSocket& socket_;
  Node& node_;
  Timer timer_;
};

}  // namespace flockwire::io
