#include "characters.hpp"

#include "protocols/native/skirmish.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <vector>

namespace flockwire::bench {
namespace {

using namespace std::chrono_literals;

struct NamedLink {
  std::string_view name;
  io::LinkProfile profile;
};

constexpr std::array<NamedLink, 2> game_links{{{"60 ms, clean", {.delay = 30ms, .jitter = 2ms}}, {"wifi", test::wifi}}};

double percent(std::uint64_t part, std::uint64_t whole) {
  return 100 * static_cast<double>(part) / static_cast<double>(whole);
}

/// Stands in for a server on the network, and adds up the processor time that the server takes.
class TimedServer final : public Node, private DatagramSink {
 public:
  explicit TimedServer(Node& server) : server_(server) {}

  template <class Work>
  void time(const Work& work) {
    const std::clock_t start = std::clock();
    work();
    spent_ += std::clock() - start;
  }
  double take_seconds() { return static_cast<double>(std::exchange(spent_, 0)) / CLOCKS_PER_SEC; }

  void receive(const Endpoint& from, ByteView datagram, Time now, DatagramSink& out) override {
    time([&] { server_.receive(from, datagram, now, *this); });
    pass_on(out);
  }
  void advance(Time now, DatagramSink& out) override {
    time([&] { server_.advance(now, *this); });
    pass_on(out);
  }
  Time next_deadline() const override { return server_.next_deadline(); }

 private:
  // The simulated link's own work is kept out of the measurement.
  void send(const Endpoint& to, ByteView datagram) override {
    sent_.emplace_back(to, Bytes(datagram.begin(), datagram.end()));
  }
  void pass_on(DatagramSink& out) {
    for (const auto& [to, datagram] : sent_) out.send(to, datagram);
    sent_.clear();
  }

  Node& server_;
  std::vector<std::pair<Endpoint, Bytes>> sent_;
  std::clock_t spent_ = 0;
};

/// Every player strafes and turns all the time, and every 12th tick the server rewinds all others for its shot.
class Crowd {
 public:
  static constexpr std::size_t players = 64;

  explicit Crowd(const io::LinkProfile& link) : rig_(test::skirmish_options()) {
    for (std::size_t i = 0; i < players; ++i) {
      referee_.enter(rig_.server, rig_.join({.step = test::step_runner}).id(), rig_.now());
      strafers_.emplace_back(mix_bits(i + 1));
    }
    rig_.net.set_profile(link);
    rig_.net.attach(test::server_address, timed_);
  }

  void report(std::string_view label) {
    constexpr double seconds = 10;
    play(3s);
    timed_.take_seconds();
    const std::uint64_t updates_before = rig_.server.counters().updates_sent;
    std::vector<native::LinkStats> before;
    for (const test::Player& player : rig_.players) before.push_back(rig_.server.link(player.id()).value());
    play(from_seconds(seconds));
    std::uint64_t down = 0;
    std::uint64_t up = 0;
    for (std::size_t i = 0; i < players; ++i) {
      const native::LinkStats after = rig_.server.link(rig_.players[i].id()).value();
      down = std::max(down, after.bytes_sent - before[i].bytes_sent);
      up = std::max(up, after.bytes_received - before[i].bytes_received);
    }
    const auto updates = static_cast<double>(rig_.server.counters().updates_sent - updates_before);
    fmt::print("{:14} {:10.2f} {:9.1f} {:7.1f} {:6.1f}%\n", label, updates / seconds / (players * players),
               static_cast<double>(down) / seconds / 1000, static_cast<double>(up) / seconds / 1000,
               100 * timed_.take_seconds() / seconds);
  }

 private:
  void play(Duration span) {
    constexpr double frame_s = 1.0 / 120;
    for (const Time end = rig_.now() + span; rig_.now() < end;) {
      rig_.run(from_seconds(frame_s));
      timed_.time([this] { serve(); });
      for (std::size_t i = 0; i < players; ++i) {
        test::Player& player = rig_.players[i];
        test::take_events(player);
        player.view(rig_.now(player));
        test::must(player.set_input(strafers_[i].next(frame_s).pack()));
        while (player.next_tick(rig_.now(player))) {
        }
      }
    }
  }

  void serve() {
    constexpr std::int64_t ticks_between_shots = 12;
    test::take_events(rig_.server);
    while (const auto tick = rig_.server.next_tick(rig_.now())) {
      referee_.step(rig_.server, *tick);
      for (const auto& [client, shooter] : referee_.runners) {
        const native::Input* input = rig_.server.input(client);
        if (input == nullptr || !input->view || tick->number % ticks_between_shots != 0) continue;
        for (const auto& [other, target] : referee_.runners) rig_.server.pose_in(*input->view, target.entity);
      }
    }
  }

  test::Rig rig_;
  TimedServer timed_{rig_.server};
  test::Referee referee_;
  std::vector<test::Strafer> strafers_;
};

}  // namespace

void measure_shots(std::uint64_t seeds) {
  fmt::print("{:14} {:>4} {:>7} {:>9} {:>9} {:>9} {:>11} {:>10} {:>7} {:>7}\n", "link", "fps", "shots", "in, hit",
             "out, miss", "by time", "uncorrected", "same frame", "lag ms", "lead ms");
  for (const auto& [name, link] : game_links) {
    for (const double frame_hz : {60.0, 144.0}) {
      test::SkirmishScore s;
      for (std::uint64_t seed = 1; seed <= seeds; ++seed) test::Duel(link, seed, s).play(60s, frame_hz);
      fmt::print("{:14} {:4} {:7} {:8.3f}% {:8.3f}% {:8.3f}% {:10.3f}% {:9.2f}% {:7.0f} {:7.0f}\n", name, frame_hz,
                 s.fired, percent(s.inside_hits, s.fired), percent(s.outside_misses, s.fired),
                 percent(s.inside_hits_by_time, s.fired), 100 - percent(s.corrections, s.ticks),
                 percent(s.presses_shown, s.presses), 1000 * s.view_lag_s / static_cast<double>(s.frames),
                 1000 * s.input_lead_s / static_cast<double>(s.ticks));
    }
  }
}

void measure_crowd() {
  fmt::print("{:14} {:>10} {:>9} {:>7} {:>7}\n", "link", "updates Hz", "down kB/s", "up kB/s", "core");
  for (const auto& [name, link] : game_links) Crowd(link).report(name);
}

void measure_props() {
  constexpr std::size_t props = 20'000;
  test::Rig rig({}, {.delay = 45ms});
  test::Player& viewer = rig.join();
  const Time start = rig.now();
  const native::EntityId runner = test::must(rig.server.spawn({"runner"}, test::at(0), start));
  const auto run = [&] {
    rig.run(16ms);
    test::must(rig.server.move_to(runner, {7 * to_seconds(rig.now() - start), 0, 0}, rig.now()));
  };
  while (rig.now() < start + 1s) run();
  for (std::size_t i = 0; i < props; ++i)
    test::must(rig.server.spawn({"prop"}, test::at(static_cast<double>(i), 3), rig.now()));
  Duration oldest{};
  while (viewer.entities().size() <= props) {
    if (rig.now() > start + 60s) throw std::runtime_error("the props did not all arrive");
    run();
    oldest = std::max(oldest, rig.now(viewer) - viewer.find(runner)->sampled_at);
  }
  fmt::print("{} props arrive in {:.1f} s, and a runner's state is at most {:.0f} ms old\n", props,
             to_seconds(rig.now() - start - 1s), 1000 * to_seconds(oldest));
}

}  // namespace flockwire::bench
