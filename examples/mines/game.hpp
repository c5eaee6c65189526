#pragma once

#include <flockwire/io/node_runner.hpp>
#include <flockwire/raknet/objects.hpp>
#include <flockwire/raknet/peer.hpp>

#include MINES_MESSAGES

#include <iostream>

namespace mines {

using namespace std::chrono_literals;
namespace io = flockwire::io;
using flockwire::Time;

inline constexpr auto fuse = 2s;

struct Mine {
  Position position;
  /// In this machine's clock.
  Time laid;
};

/// What every machine does alike: keep the mines, and set each off when its fuse has burnt.
class Minefield {
 public:
  explicit Minefield(io::EventLoop& loop) : timer_(loop, [this] { check_fuses(); }) {}

  /// Call after adding a mine.
  void check_fuses() {
    Time next = flockwire::never;
    mines.for_each([&](raknet::NetworkId id, raknet::PlayerId owner, const Mine& mine) {
      if (io::now() < mine.laid + fuse) {
        next = std::min(next, mine.laid + fuse);
        return;
      }
      std::cout << "mine at x=" << mine.position.x << " of player " << static_cast<int>(owner) << " goes off at "
                << (mine.laid + fuse).time_since_epoch() / 1ms << " ms" << std::endl;
      mines.remove(id);
    });
    timer_.set(next);
  }

  raknet::Objects<Mine> mines;

 private:
  io::Timer timer_;
};

int run_server(io::EventLoop& loop, io::UdpSocket& socket);
int run_client(io::EventLoop& loop, io::UdpSocket& socket, const flockwire::Endpoint& server);

}  // namespace mines
