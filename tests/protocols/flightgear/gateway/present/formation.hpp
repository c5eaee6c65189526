// The pair test with our server in the middle, and nothing installed at the pilots' ends.
#pragma once

#include "protocols/flightgear/gateway/server.hpp"
#include "tools/proxy/sortie.hpp"

namespace flockwire::server::fg {

using namespace std::chrono_literals;
using proxy::Computer;
using proxy::Model;

class Formation : public proxy::Sortie {
 public:
  explicit Formation(Computer computer = {}, Duration our_delay = 60ms,
                     Settings settings = {.present = presenter::Present::everyone}, std::uint64_t seed = 1)
      : Sortie(without_proxy(computer), our_delay, seed),
        host({world, bans, access, refusals, log}, std::move(settings)) {
    host.set_utc_offset(utc_offset);
    network.detach(server_at);
    network.attach(server_at, host);
  }

  /// FlightGear repeats the line until the next.
  void type(Model& simulator, const std::string& line, Duration wait = 8s) {
    simulator.chat = line;
    network.run_for(wait);
  }

  /// What the server has said to the wingman since the last call.
  std::vector<std::string> take_said() {
    const auto lines = std::exchange(wing.remotes["*SERVER"].chat, {});
    if (wing.remotes["*SERVER"].messages.empty()) wing.remotes.erase("*SERVER");
    return {lines.begin(), lines.end()};
  }

  /// As the pilot does: in the browser at `browser`, and then in the chat.
  void check_link(Model& simulator, const Address& browser, Duration round_trip) {
    simulator.chat = "/join " + host.cockpit().codes.issue({simulator.callsign, LinkCheck{browser, round_trip}},
                                                           browser, network.now());
  }

  world::World world;
  Bans bans;
  Access access;
  Refusals refusals;
  Log log;
  Server host;

 private:
  static Computer without_proxy(Computer computer) {
    computer.has_proxy = false;
    return computer;
  }
};

}  // namespace flockwire::server::fg
