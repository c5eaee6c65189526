// A small arena shooter. docs/native-tutorial.md builds it step by step.

#include "network.hpp"
#include "referee.hpp"
#include "window.hpp"

#include <flockwire/io/network.hpp>
#include <flockwire/session/session.hpp>

#include <array>
#include <charconv>
#include <deque>
#include <iostream>
#include <span>
#include <stdexcept>

namespace arena {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view usage = R"(usage: example_arena [OPTION...]      W, A, S and D run; the mouse aims and fires
  --serve HOST[:PORT]    be a dedicated server, with no window
  --join HOST[:PORT]     play on that server, and not on one of our own
  --bots N               add that many bots, up to 60; the default is 3, or none with --join
  --bad-link             play over a round trip of 240 ms, with jitter and 5% loss
  --record FILE          write the player's traffic for `flockwire decode`
  --simulate SECONDS     let a bot play, in virtual time, and check that its hits count)";

constexpr io::LinkProfile bad_link{.delay = 120ms, .jitter = 20ms, .loss = 0.05, .burst = 2};
constexpr Duration frame_time = 7ms;

struct Options {
  Endpoint server{Address::loopback(), 5010};
  bool dedicated = false;
  bool joins = false;
  std::optional<unsigned> bots;
  io::LinkProfile link;
  std::optional<Duration> simulate;
  std::string record;
};

unsigned number_up_to(unsigned most, std::string_view text) {
  unsigned number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error == std::errc{} && end == text.data() + text.size() && number <= most) return number;
  throw std::runtime_error("'" + std::string(text) + "' is not a number from 0 to " + std::to_string(most));
}

Options parse_options(std::span<char*> words) {
  Options options;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string_view flag = words[i];
    const bool has_value = i + 1 < words.size();
    if (flag == "--bad-link") {
      options.link = bad_link;
    } else if (flag == "--bots" && has_value) {
      options.bots = number_up_to(60, words[++i]);
    } else if (flag == "--record" && has_value) {
      options.record = words[++i];
    } else if (flag == "--simulate" && has_value) {
      options.simulate = std::chrono::seconds{number_up_to(3600, words[++i])};
    } else if ((flag == "--serve" || flag == "--join") && has_value) {
      const auto address = io::resolve(words[++i], options.server.port);
      if (!address) throw std::runtime_error(address.error().message);
      options.server = *address;
      (flag == "--serve" ? options.dedicated : options.joins) = true;
    } else {
      throw std::runtime_error(std::string(usage));
    }
  }
  const std::array modes{options.dedicated, options.joins, options.simulate.has_value()};
  if (std::count(modes.begin(), modes.end(), true) > 1)
    throw std::runtime_error("choose one of --serve, --join and --simulate");
  return options;
}

/// The server, unless it is elsewhere, with the bots and the player.
class Game {
 public:
  explicit Game(const Options& options) : network_(options.simulate ? make_virtual_network() : make_socket_network()) {
    Endpoint server = options.server;
    if (!options.joins) network_->add_server(referee_.emplace().server, server);
    if (server.address.is_any()) server.address = Address::loopback();
    for (unsigned bot = 1; bot <= options.bots.value_or(options.joins ? 0 : 3); ++bot) {
      network_->add_client(bots_.emplace_back(server, "bot", bot + 1).client, server, {});
    }
    if (!options.dedicated) network_->add_client(player_.emplace(server, "player", 1).client, server, options.link);
    const Result<> recording =
        player_ && !options.record.empty() ? session::record(player_->client, options.record) : Result<>{};
    if (!recording) throw std::runtime_error(recording.error().message);
  }

  /// Runs everyone but the player for a frame, and returns the time.
  Time frame() {
    const Time now = network_->run_for(frame_time);
    if (referee_) referee_->frame(now);
    for (Player& bot : bots_) {
      Move controls = bot.autopilot(now);
      controls.stick.fire = controls.stick.fire && bots_fire;
      bot.frame(controls, now);
    }
    if (player_ && player_->client.status() == native::Client::Status::closed)
      throw std::runtime_error(player_->client.reason());
    return now;
  }

  Player& player() { return player_.value(); }
  bool bots_fire = true;

  /// Says goodbye, so that the server need not wait for a timeout.
  void leave() {
    for (Player& bot : bots_) bot.client.disconnect();
    player().client.disconnect();
    while (player().client.status() != native::Client::Status::closed) network_->run_for(frame_time);
  }

 private:
  std::optional<Referee> referee_;
  std::deque<Player> bots_;
  std::optional<Player> player_;
  std::unique_ptr<Network> network_;
};

void play(Game& game) {
  Window window;
  Player& player = game.player();
  for (Time now = game.frame(); const auto controls = Window::read_controls(player.place_m().value_or(Vec3{0}));
       now = game.frame()) {
    player.frame(*controls, now);
    window.draw(player);
  }
  game.leave();
}

/// The others hold their fire, since a player who has died shoots from the wrong place until it hears of that.
bool simulate(Game& game, Duration span) {
  constexpr Duration last_shots = 1500ms;
  constexpr int frames_per_picture = 30;
  Window window;
  Player& player = game.player();
  game.bots_fire = false;
  const Time end = game.frame() + span;
  int frames = 0;
  for (Time now = game.frame(); now < end + last_shots; now = game.frame()) {
    player.frame(now < end ? player.autopilot(now) : Move{}, now);
    if (++frames % frames_per_picture == 0) window.draw(player);
  }
  std::cout << "The player saw " << player.seen_hits << " hits, and the server counted " << player.confirmed_hits()
            << ".\n";
  return player.seen_hits > 0 && player.confirmed_hits() == player.seen_hits;
}

}  // namespace
}  // namespace arena

int main(int argc, char** argv) try {
  const arena::Options options = arena::parse_options(std::span(argv, static_cast<std::size_t>(argc)).subspan(1));
  arena::Game game(options);
  if (options.simulate) return arena::simulate(game, *options.simulate) ? 0 : 1;
  if (!options.dedicated) {
    arena::play(game);
    return 0;
  }
  std::cout << "Serving on " << to_string(options.server) << ". Ctrl-C stops it." << std::endl;
  while (true) game.frame();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
