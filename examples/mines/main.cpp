#include "game.hpp"

int main(int argc, char** argv) {
  using namespace flockwire;
  const std::string_view role = argc == 3 ? argv[1] : "";
  if (role != "server" && role != "client") {
    std::cerr << "usage: mines server|client HOST[:PORT]\n";
    return 2;
  }
  const auto server = io::resolve(argv[2], 60000);
  if (!server) {
    std::cerr << server.error().message << '\n';
    return 1;
  }
  io::EventLoop loop;
  const auto socket = io::UdpSocket::open(loop, {.bind = role == "server" ? *server : Endpoint{}});
  if (!socket) {
    std::cerr << socket.error().message << '\n';
    return 1;
  }
  return role == "server" ? mines::run_server(loop, **socket) : mines::run_client(loop, **socket, *server);
}
