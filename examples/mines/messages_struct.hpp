#pragma once

// The messages as packed structs, which travel as their own bytes.

#include <flockwire/raknet/message.hpp>

namespace mines {

namespace raknet = flockwire::raknet;

#pragma pack(push, 1)

struct Position {
  float x, y, z;
};

struct MineLaid {
  static constexpr raknet::UserId id = raknet::user_id(0);
  Position position;
  raknet::NetworkId mine;
  raknet::PlayerId owner;
};

struct PlayerLeft {
  static constexpr raknet::UserId id = raknet::user_id(1);
  raknet::PlayerId player;
};

#pragma pack(pop)

}  // namespace mines
