// Hovers over Keflavik for ten seconds, says hello, and prints who is around.
//   flightgear_pilot HOST[:PORT]

#include <flockwire/core/printable.hpp>
#include <flockwire/flightgear/client.hpp>
#include <flockwire/geodesy/geodesy.hpp>
#include <flockwire/io/node_runner.hpp>

#include <iostream>

int main(int argc, char** argv) {
  using namespace flockwire;
  const auto server = argc == 2 ? io::resolve(argv[1], flightgear::default_port) : Error{"name a server"};
  io::EventLoop loop;
  const auto socket = server ? io::UdpSocket::open(loop, {}) : server.error();
  if (!socket) {
    std::cerr << socket.error().message << '\n';
    return 1;
  }

  const geo::Geodetic place{.lat_deg = 63.985, .lon_deg = -22.6056, .alt_m = 500};
  const Kinematics hover{geo::to_ecef(place), geo::to_attitude(place, {.heading_deg = 90})};
  flightgear::Client client({.server = *server, .callsign = "HOVER"}, [&](Time /*now*/) { return hover; });
  if (!client.say("Hello from flockwire", io::now())) return 1;
  io::NodeRunner runner(loop, **socket, client);

  for (int second = 0; second < 10; ++second) {
    loop.run(io::now() + std::chrono::seconds{1});
    for (const flightgear::OtherAircraft& other : client.others(io::now())) {
      std::cout << printable(other.callsign) << " is " << glm::distance(other.shown.state.position_m, hover.position_m)
                << " m away\n";
    }
  }
}
