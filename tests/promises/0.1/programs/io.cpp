#include "check.h"

#include <flockwire/io/event_loop.hpp>
#include <flockwire/io/multicast_socket.hpp>
#include <flockwire/io/network.hpp>
#include <flockwire/io/node_runner.hpp>
#include <flockwire/io/simulated_link.hpp>
#include <flockwire/io/udp_socket.hpp>
#include <flockwire/io/virtual_network.hpp>

using namespace flockwire;
using namespace std::chrono_literals;

/// Sends one datagram, and keeps what it receives.
struct Greeter final : Node {
  void receive(const Endpoint&, ByteView datagram, Time, DatagramSink&) override { heard = text_of(datagram); }
  void advance(Time, DatagramSink& out) override {
    if (to) out.send(*to, bytes_of("hello"));
    to.reset();
  }
  Time next_deadline() const override { return to ? Time{} : never; }
  std::optional<Endpoint> to;
  std::string heard;
};

int main() {
  io::SimulatedLink link({.delay = 50ms});
  link.send(bytes_of("late"), Time{});
  CHECK(!link.receive(Time{49ms}) && link.receive(Time{50ms}) && link.counters().delivered == 1);

  Greeter greeter;
  greeter.to = *io::resolve("127.0.0.1", 7);
  io::VirtualNetwork network({.delay = 10ms});
  network.attach(*greeter.to, greeter);
  CHECK(network.run_until([&] { return greeter.heard == "hello"; }, 1s));

  io::EventLoop loop;
  const auto socket = *io::UdpSocket::open(loop, {.bind = {Address::loopback(), 0}});
  greeter.to = socket->local();
  greeter.heard.clear();
  const io::NodeRunner runner(loop, *socket, greeter);
  const Time give_up = io::now() + 20s;
  while (greeter.heard.empty() && io::now() < give_up) loop.run(io::now() + 5ms);
  CHECK(greeter.heard == "hello" && socket->counters().received == 1);
  io::Timer timer(loop, [&] { loop.stop(); });
  timer.set(io::now());
  loop.run(give_up);
  CHECK(loop.stopped() && !io::list_interfaces()->empty());
}
