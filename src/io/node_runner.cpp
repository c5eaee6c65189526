#include <flockwire/io/node_runner.hpp>

namespace flockwire::io {

NodeRunner::NodeRunner(EventLoop& loop, UdpSocket& socket, Node& node)
    : socket_(socket), node_(node), timer_(loop, [this] { advance_now(); }) {
  socket_.on_receive([this](std::span<const Received> batch, Time arrival) {
    for (const Received& datagram : batch) node_.receive(datagram.from, datagram.bytes, arrival, socket_);
    advance_now();
  });
  timer_.set(now());
}

NodeRunner::~NodeRunner() {
  socket_.on_receive({});
}

void NodeRunner::wake() {
  timer_.set(node_.next_deadline());
}

void NodeRunner::advance_now() {
  if (!socket_.catch_up()) return;
  node_.advance(now(), socket_);
  socket_.flush();
  wake();
}

}  // namespace flockwire::io
