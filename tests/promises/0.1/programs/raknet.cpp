#include "check.h"
#include "pair.hpp"

#include <flockwire/raknet/bitstream.hpp>
#include <flockwire/raknet/events.hpp>
#include <flockwire/raknet/ids.hpp>
#include <flockwire/raknet/message.hpp>
#include <flockwire/raknet/objects.hpp>
#include <flockwire/raknet/options.hpp>
#include <flockwire/raknet/packed.hpp>
#include <flockwire/raknet/peer.hpp>
#include <flockwire/raknet/templated.hpp>

using namespace flockwire;
using namespace std::chrono_literals;

struct Shot {
  static constexpr raknet::UserId id = raknet::user_id(0);
  std::string weapon;
  int damage = 0;

  static void describe(auto& stream, auto& shot) {
    stream(shot.weapon);
    stream.range(shot.damage, 0, 100);
  }
};

struct Score {
  static constexpr raknet::UserId id = raknet::user_id(1);
  std::uint32_t points = 0;
};

int main() {
  raknet::Peer server({.max_clients = 1, .password = "sesame"});
  raknet::Peer client;
  server.on<Shot>([&](const Shot& shot, const raknet::Envelope& envelope) {
    CHECK(shot.weapon == "bow" && envelope.channel == 3);
    CHECK(server.send(envelope.from, Score{2 * static_cast<std::uint32_t>(shot.damage)}).ok());
  });
  std::uint32_t points = 0;
  client.on<Score>([&](const Score& score, const raknet::Envelope&) { points = score.points; });
  client.on_connect([&](const raknet::ConnectionInfo& connection) {
    CHECK(client.send(connection.id, Shot{"bow", 21}, {raknet::Reliability::reliable_ordered, 3}).ok());
  });
  std::optional<raknet::DisconnectReason> ended;
  server.on_disconnect([&](const raknet::ConnectionInfo&, raknet::DisconnectReason reason) { ended = reason; });

  Pair pair(server, client);
  const raknet::ConnectionId connection = *client.connect(Pair::first_at, "sesame");
  pair.run_for(1s);
  CHECK(points == 42 && server.connections().size() == 1 && client.stats(connection)->datagrams_sent > 0);
  client.disconnect(connection);
  pair.run_for(1s);
  CHECK(ended == raknet::DisconnectReason::closed_by_peer);

  raknet::Objects<std::string> objects;
  const raknet::NetworkId mine = *objects.create(raknet::server_player, "mine");
  CHECK(*objects.find(mine) == "mine" && raknet::creator_of(mine) == raknet::server_player);
}
