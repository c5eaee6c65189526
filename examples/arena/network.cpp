#include "network.hpp"

#include <flockwire/io/network.hpp>
#include <flockwire/io/node_runner.hpp>
#include <flockwire/io/virtual_network.hpp>

#include <algorithm>
#include <deque>
#include <stdexcept>

namespace arena {
namespace {

using namespace flockwire;

/// Stands between a client and its socket, and delays and drops datagrams in both directions.
class BadLink final : public Node, private DatagramSink {
 public:
  BadLink(Node& client, const Endpoint& server, const io::LinkProfile& link)
      : client_(client), server_(server), up_(link, 1), down_(link, 2) {}

  void receive(const Endpoint& /*from*/, ByteView datagram, Time now, DatagramSink& /*out*/) override {
    down_.send(datagram, now);
  }
  void advance(Time now, DatagramSink& out) override {
    now_ = now;
    while (const auto datagram = down_.receive(now)) client_.receive(server_, *datagram, now, *this);
    client_.advance(now, *this);
    while (const auto datagram = up_.receive(now)) out.send(server_, *datagram);
  }
  Time next_deadline() const override {
    return std::min({client_.next_deadline(), up_.next_arrival(), down_.next_arrival()});
  }

 private:
  void send(const Endpoint& /*to*/, ByteView datagram) override { up_.send(datagram, now_); }

  Node& client_;
  Endpoint server_;
  io::SimulatedLink up_;
  io::SimulatedLink down_;
  Time now_{};
};

class SocketNetwork final : public Network {
 public:
  void add_server(Node& server, const Endpoint& at) override {
    auto socket = io::UdpSocket::open(loop_, {.bind = at});
    if (!socket) throw std::runtime_error(socket.error().message);
    runners_.emplace_back(loop_, *sockets_.emplace_back(std::move(*socket)), server);
  }

  void add_client(Node& client, const Endpoint& server, const io::LinkProfile& link) override {
    add_server(links_.emplace_back(client, server, link), io::any_port_toward(server));
  }

  Time run_for(Duration span) override {
    for (io::NodeRunner& runner : runners_) runner.advance_now();
    loop_.run(io::now() + span);
    return io::now();
  }

 private:
  io::EventLoop loop_;
  std::deque<BadLink> links_;
  std::deque<std::unique_ptr<io::UdpSocket>> sockets_;
  std::deque<io::NodeRunner> runners_;
};

class SimulatedNetwork final : public Network {
 public:
  void add_server(Node& server, const Endpoint& at) override { network_.attach(at, server); }

  void add_client(Node& client, const Endpoint& server, const io::LinkProfile& link) override {
    const Endpoint at{Address::v4({198, 51, 100, ++clients_}), server.port};
    network_.attach(at, client);
    network_.set_profile(at, server, link);
    network_.set_profile(server, at, link);
  }

  Time run_for(Duration span) override {
    network_.run_for(span);
    return network_.now();
  }

 private:
  io::VirtualNetwork network_;
  std::uint8_t clients_ = 0;
};

}  // namespace

std::unique_ptr<Network> make_socket_network() {
  return std::make_unique<SocketNetwork>();
}

std::unique_ptr<Network> make_virtual_network() {
  return std::make_unique<SimulatedNetwork>();
}

}  // namespace arena
