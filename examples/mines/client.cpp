#include "game.hpp"

namespace mines {

int run_client(io::EventLoop& loop, io::UdpSocket& socket, const flockwire::Endpoint& server) {
  raknet::Peer peer;
  io::NodeRunner runner(loop, socket, peer);
  Minefield field(loop);
  raknet::ConnectionInfo connection;
  float x = 0;

  // Lays a mine every second for three seconds, and leaves when the last has gone off.
  io::Timer turn(loop, [&] {
    const Mine mine{{++x, 0, 0}, io::now()};
    if (x > 3) {
      peer.disconnect(connection.id);
    } else if (const auto id = field.mines.create(connection.self, mine)) {
      const auto sent =
          peer.send(connection.id, raknet::Timed{mine.laid, MineLaid{mine.position, *id, connection.self}});
      if (!sent) std::cerr << "cannot send: " << to_string(sent.error()) << '\n';
      field.check_fuses();
      turn.set(mine.laid + (x < 3 ? 1s : fuse + 1s));
    }
    runner.wake();
  });

  peer.on_connect([&](const raknet::ConnectionInfo& info) {
    connection = info;
    std::cerr << "playing as player " << static_cast<int>(info.self) << '\n';
    turn.set(io::now());
  });
  peer.on<raknet::Timed<MineLaid>>([&](const auto& laid, const raknet::Envelope& /*envelope*/) {
    if (field.mines.add(laid.message.mine, laid.message.owner, {laid.message.position, laid.time})) field.check_fuses();
  });
  peer.on<PlayerLeft>(
      [&](const PlayerLeft& left, const raknet::Envelope& /*envelope*/) { field.mines.remove_owned_by(left.player); });

  int status = 1;
  const auto finish = [&](const raknet::ConnectionInfo& /*info*/, raknet::DisconnectReason reason) {
    std::cerr << to_string(reason) << '\n';
    status = reason == raknet::DisconnectReason::closed_locally ? 0 : 1;
    loop.stop();
  };
  peer.on_disconnect(finish);
  peer.on_connect_failed(finish);

  if (const auto attempt = peer.connect(server); attempt) {
    loop.run();
  } else {
    std::cerr << attempt.error().message << '\n';
  }
  return status;
}

}  // namespace mines
