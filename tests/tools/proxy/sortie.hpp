// A wingman behind a proxy, some leaders and a server, in virtual time: the pair test with models for simulators.
#pragma once

#include "support/model_flightgear.hpp"
#include "tools/proxy/proxy.hpp"

#include <flockwire/io/virtual_network.hpp>

#include <gtest/gtest.h>

#include <list>

namespace flockwire::proxy {

using namespace std::chrono_literals;
using Model = test::ModelFlightGear;

/// Answers pings, and sends each position to all the others who have sent one.
struct PlainServer final : Node {
  void receive(const Endpoint& from, ByteView datagram, Time /*now*/, DatagramSink& out) override {
    const auto message = flightgear::MessageView::parse(datagram);
    if (!message->is_position()) {
      flightgear::Packet pong(*message);
      pong.set_header({.id = flightgear::MessageId::pong});
      if (answers_pings) out.send(from, pong.bytes());
      return;
    }
    if (!relays.contains(from) && !send_only.contains(from)) clients.insert(from);
    for (const auto* receivers : {&clients, &relays}) {
      for (const Endpoint& to : *receivers) {
        if (to != from) out.send(to, datagram);
      }
    }
  }
  void advance(Time /*now*/, DatagramSink& /*out*/) override {}
  Time next_deadline() const override { return never; }

  bool answers_pings = true;
  std::set<Endpoint> clients;
  std::set<Endpoint> relays;
  std::set<Endpoint> send_only;
};

/// The wingman's computer.
struct Computer {
  bool is_2024 = false;
  Model::Mode mode = Model::Mode::standard;
  double frame_rate_hz = 60;
  Model::Pace pace = Model::Pace::throttled;
  /// Whether the system shows the simulator's socket to the proxy, as Linux does.
  bool shows_queue = true;
  bool has_proxy = true;
};

inline void PrintTo(const Computer& computer, std::ostream* out) {
  *out << (computer.is_2024 ? "2024.1" : "2020.3") << " mode " << static_cast<int>(computer.mode) << " at "
       << computer.frame_rate_hz << " pace " << static_cast<int>(computer.pace)
       << (computer.shows_queue ? "" : " unseen");
}

class Sortie {
 public:
  struct Leader {
    Leader(Model model, const Endpoint& address) : simulator(std::move(model)), at(address) {}

    Model simulator;
    /// Its address towards the server.
    Endpoint at;
    std::optional<Proxy> proxy;
    /// In each frame of the last watch.
    std::vector<double> ahead_m;
    double gap_rms_m = 0;
  };

  /// Unix time, less the network's time.
  static constexpr Duration utc_offset = 1'800'000'000s;
  static constexpr Endpoint server_at{Address::v4({192, 0, 2, 1}), 5000};
  static constexpr Endpoint proxy_at{Address::loopback(), 5001};
  static constexpr Endpoint wing_at{Address::loopback(), 5010};

  Sortie(const Computer& computer, Duration our_delay, std::uint64_t seed = 1)
      : network({.delay = 100us}, seed, Time{100s}),
        wing("WING" + std::to_string(seed), computer.has_proxy ? proxy_at : server_at, computer.frame_rate_hz),
        computer_(computer) {
    wing.is_2024 = computer.is_2024;
    wing.mode = computer.mode;
    wing.pace = computer.pace;
    wing.clock_s = to_seconds(computer.mode == Model::Mode::simple_time ? utc_offset : utc_offset % 24h);
    wing.flight = [](double t) { return test::turning_flight(t, 20); };
    wing.on_frame = std::bind_front(&Sortie::measure, this);
    connect(computer.has_proxy ? proxy_at : wing_at, our_delay);
    network.attach(server_at, server);
    network.attach(wing_at, wing);
    if (computer.has_proxy) start_proxy();
  }

  void start_proxy() {
    const auto probe = [this](const Endpoint& /*socket*/) {
      return computer_.shows_queue ? std::optional(wing.has_waiting()) : std::nullopt;
    };
    network.detach(proxy_at);
    proxy.emplace(server_at, View{}, probe).set_utc({utc_offset});
    network.attach(proxy_at, *proxy);
  }

  void connect(const Endpoint& client, Duration delay, double loss = 0.005, const Endpoint& to = server_at) {
    network.set_profile(client, to, {.delay = delay, .jitter = 3ms, .loss = loss});
    network.set_profile(to, client, {.delay = delay, .jitter = 3ms, .loss = loss});
  }

  /// `clock_error` is how far that pilot's computer is ahead of UTC.
  Leader& add_leader(Duration delay, Duration clock_error, bool has_proxy = false, const Endpoint& to = server_at) {
    const auto host = Address::v4({198, 51, 100, static_cast<std::uint8_t>(leaders.size() + 1)});
    const Endpoint at{host, 5001};
    Leader& leader = leaders.emplace_back(Model{"LEAD" + std::to_string(leaders.size()), has_proxy ? at : to, 60}, at);
    leader.simulator.clock_s = to_seconds(utc_offset % 24h + clock_error);
    leader.simulator.pace = Model::Pace::throttled;
    connect(at, delay, 0.005, to);
    network.attach(has_proxy ? Endpoint{host, 5010} : at, leader.simulator);
    if (!has_proxy) return leader;
    leader.proxy.emplace(to, View{.present = Present::nobody}).set_utc({utc_offset + clock_error});
    network.attach(at, *leader.proxy);
    return leader;
  }

  /// Flies on, and then measures. Gives the worst leader's RMS gap.
  double watch(Duration settle, Duration span = 10s) {
    network.run_for(settle);
    frames_ = 0;
    for (Leader& leader : leaders) {
      leader.ahead_m.clear();
      leader.gap_rms_m = 0;
    }
    network.run_for(span);
    double worst_m = 0;
    for (Leader& leader : leaders) {
      leader.gap_rms_m =
          leader.ahead_m.size() == frames_ ? std::sqrt(leader.gap_rms_m / static_cast<double>(frames_)) : HUGE_VAL;
      worst_m = std::max(worst_m, leader.gap_rms_m);
    }
    return worst_m;
  }

  motion::DelayEstimate delay_of(const Leader& leader) const {
    return proxy->delay_of(leader.simulator.callsign, proxy->feed().pilots().at(leader.simulator.callsign));
  }

  io::VirtualNetwork network;
  PlainServer server;
  Model wing;
  std::optional<Proxy> proxy;
  std::list<Leader> leaders;

 private:
  void measure(double t) {
    ++frames_;
    for (Leader& leader : leaders) {
      const Model::Remote* remote = wing.drawn(leader.simulator.callsign);
      if (remote == nullptr) continue;
      const Kinematics truth = leader.simulator.flight(t);
      const Vec3 gap_m = remote->drawn_m - truth.position_m;
      leader.ahead_m.push_back(glm::dot(gap_m, glm::normalize(truth.velocity_mps)));
      leader.gap_rms_m += glm::dot(gap_m, gap_m);
    }
  }

  Computer computer_;
  std::size_t frames_ = 0;
};

}  // namespace flockwire::proxy
