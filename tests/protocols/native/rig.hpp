#pragma once

#include <flockwire/io/virtual_network.hpp>
#include <flockwire/native/client.hpp>
#include <flockwire/native/server.hpp>

#include <deque>
#include <stdexcept>

namespace flockwire::test {

using namespace std::chrono_literals;

inline constexpr Endpoint server_address{Address::v4({192, 0, 2, 1}), 5003};

template <class T>
T must(Result<T> result) {
  if (!result) throw std::runtime_error(result.error().message);
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

template <class T>
std::string failure(const Result<T>& result) {
  return result ? "(it succeeded)" : result.error().message;
}

/// The preset `wifi` of `flockwire netsim`: a round trip of at least 240 ms, with jitter and 5% loss in bursts.
inline constexpr io::LinkProfile wifi{.delay = 120ms, .jitter = 20ms, .loss = 0.05, .burst = 2, .duplication = 0.005};

inline Kinematics at(double x, double y = 0, double z = 0) {
  return {.position_m = {x, y, z}};
}

inline bool same_state(const Kinematics& a, const Kinematics& b) {
  return a.position_m == b.position_m && a.attitude == b.attitude && a.velocity_mps == b.velocity_mps &&
         a.body_rate_radps == b.body_rate_radps;
}

inline native::Payload plain(std::string_view text) {
  return {.bytes = {text.begin(), text.end()}};
}

inline std::vector<native::Event> take_events(native::Peer& peer, std::optional<native::Event::Kind> kind = {}) {
  std::vector<native::Event> events;
  while (const native::Event* event = peer.poll()) {
    if (!kind || event->kind == *kind) events.push_back(*event);
  }
  return events;
}

/// A client whose clock is hours away from the server's.
struct Player : native::Client {
  Player(const native::ClientOptions& options, std::uint8_t number)
      : Client(server_address, options), address{Address::v4({198, 51, 100, number}), 40000}, offset(-7h * number) {}

  Endpoint address;
  Duration offset;
};

/// A server and its clients on a virtual network. The server has the network's clock.
struct Rig {
  explicit Rig(const native::ServerOptions& options = {}, const io::LinkProfile& link = {.delay = 20ms},
               std::uint64_t seed = 1)
      : server(options), net(link, seed, Time{1000h}) {
    net.attach(server_address, server);
  }

  /// Whether or not it gets in.
  Player& try_join(const native::ClientOptions& options = {}) {
    Player& player = players.emplace_back(options, static_cast<std::uint8_t>(players.size() + 1));
    net.attach(player.address, player, player.offset);
    net.run_until([&] { return player.status() != native::Client::Status::connecting; }, 60s);
    return player;
  }

  Player& join(const native::ClientOptions& options = {}) {
    Player& player = try_join(options);
    if (!net.run_until([&] { return server.client(player.id()).has_value(); }, 20s)) {
      throw std::runtime_error("cannot join: " + player.reason());
    }
    return player;
  }

  Time now() const { return net.now(); }
  Time now(const Player& player) const { return net.now() + player.offset; }
  void run(Duration span) { net.run_for(span); }

  /// Whether the player has exactly the server's entities, to the last bit.
  bool agrees(const Player& player) const {
    return player.entities().size() == server.entities().size() &&
           std::ranges::all_of(server.entities(), [&](const native::Entity* truth) {
             const native::Entity* copy = player.find(truth->id);
             return copy != nullptr && same_state(copy->state, truth->state) && copy->owner == truth->owner &&
                    copy->identity == truth->identity && copy->controls == truth->controls &&
                    copy->custom.bytes == truth->custom.bytes;
           });
  }

  bool all_agree() const {
    return std::ranges::all_of(players, [this](const Player& player) { return agrees(player); });
  }

  native::Server server;
  std::deque<Player> players;
  io::VirtualNetwork net;
};

}  // namespace flockwire::test
