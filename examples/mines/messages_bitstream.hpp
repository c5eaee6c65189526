#pragma once

// The messages as bitstreams: describe() both writes and reads each.

#include <flockwire/raknet/message.hpp>

namespace mines {

namespace raknet = flockwire::raknet;

struct Position {
  float x, y, z;

  static void describe(auto& stream, auto& at) { stream(at.x, at.y, at.z); }
};

struct MineLaid {
  static constexpr raknet::UserId id = raknet::user_id(0);
  Position position;
  raknet::NetworkId mine;
  raknet::PlayerId owner;

  static void describe(auto& stream, auto& laid) { stream(laid.position, laid.mine, laid.owner); }
};

struct PlayerLeft {
  static constexpr raknet::UserId id = raknet::user_id(1);
  raknet::PlayerId player;

  static void describe(auto& stream, auto& left) { stream(left.player); }
};

}  // namespace mines
