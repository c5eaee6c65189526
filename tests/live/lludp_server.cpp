// A region on loopback for lludp_node_metaverse.py. It prints its port, answers each chat with a chat and an object
// update, and prints its counts when the client has logged out.

#include <flockwire/io/node_runner.hpp>
#include <flockwire/lludp/host.hpp>
#include <flockwire/lludp/object_motion.hpp>
#include <lludp_builtin.hpp>

#include <iostream>

using namespace flockwire;
using namespace flockwire::lludp;

int main() {
  io::EventLoop loop;
  int chats = 0;
  int acknowledged = 0;
  bool joined = false;
  bool pinged = false;
  std::string_view ending = "never closed";
  HostEvents events;
  events.admit = [](const Endpoint&, const Credentials& offered) {
    return offered.circuit_code == 4242 ? Admission::untrusted : Admission::refused;
  };
  events.joined = [&](const Endpoint&, const Region&) { joined = true; };
  events.settled = [&](const Endpoint&, MessageId, bool arrived) { acknowledged += arrived ? 1 : 0; };
  events.closed = [&](const Endpoint&, CloseReason reason) {
    ending = to_string(reason);
    loop.stop();
  };
  const HostOptions options{.region = Region{.name = "Live test"}, .ping_interval = std::chrono::milliseconds{200}};
  const std::unique_ptr<Host> host = *Host::create(builtin_template(), options, events);

  host->on<builtin::ChatFromViewer>([&](const Endpoint& from, const builtin::ChatFromViewer& chat) {
    ++chats;
    pinged = host->status(from).value().ping.has_value();
    builtin::ImprovedTerseObjectUpdate update{{0, 65535}};
    write_terse_update({static_cast<std::uint32_t>(chat.chat_data.channel), 0, {.position_m = {1, 2, 3}}},
                       update.object_data.emplace_back().data);
    if (!host->send(from, builtin::ChatFromSimulator{{.message = chat.chat_data.message}}, Delivery::reliable) ||
        !host->send(from, update, Delivery::reliable))
      loop.stop();
  });

  const std::unique_ptr<io::UdpSocket> socket = *io::UdpSocket::open(loop, {.bind = {Address::loopback(), 0}});
  const io::NodeRunner runner(loop, *socket, *host);
  std::cout << socket->local().port << std::endl;
  loop.run(io::now() + std::chrono::seconds{120});

  const HostCounters& counters = host->counters();
  std::cout << std::boolalpha << R"({"ending":")" << ending << R"(","joined":)" << joined << R"(,"pinged":)" << pinged
            << R"(,"chats":)" << chats << R"(,"acknowledged":)" << acknowledged << R"(,"resent":)" << counters.resent
            << R"(,"duplicates":)" << counters.duplicates << R"(,"malformed":)" << counters.malformed << "}\n";
}
