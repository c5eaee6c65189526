#include "game.hpp"

namespace mines {

int run_server(io::EventLoop& loop, io::UdpSocket& socket) {
  raknet::Peer peer({.max_clients = 32});
  Minefield field(loop);

  // A newcomer hears of the mines that are already ticking.
  peer.on_connect([&](const raknet::ConnectionInfo& client) {
    field.mines.for_each([&](raknet::NetworkId id, raknet::PlayerId owner, const Mine& mine) {
      if (!peer.send(client.id, raknet::Timed{mine.laid, MineLaid{mine.position, id, owner}}))
        peer.disconnect(client.id);
    });
  });

  peer.on<raknet::Timed<MineLaid>>([&](const auto& laid, const raknet::Envelope& envelope) {
    // The time is in our clock by now. A client may not lay mines in the future, nor in another player's name.
    if (laid.time > io::now() + 1s || laid.message.owner != envelope.player) return;
    if (!field.mines.claim(laid.message.mine, envelope.player, {laid.message.position, laid.time})) return;
    field.check_fuses();
    if (!peer.broadcast(laid, {}, envelope.from)) std::cerr << "cannot pass a mine on\n";
  });

  peer.on_disconnect([&](const raknet::ConnectionInfo& client, raknet::DisconnectReason reason) {
    std::cerr << "player " << static_cast<int>(client.player) << " left: " << to_string(reason) << '\n';
    field.mines.remove_owned_by(client.player);
    if (!peer.broadcast(PlayerLeft{client.player})) std::cerr << "cannot tell the others\n";
  });

  const io::NodeRunner runner(loop, socket, peer);
  loop.stop_on_interrupt();
  std::cerr << "listening on " << to_string(socket.local()) << '\n';
  loop.run();
  return 0;
}

}  // namespace mines
