// The figures of docs/native.md.

#include "base/core/text.hpp"
#include "characters.hpp"
#include "protocols/native/scenarios.hpp"
#include "rivals.hpp"
#include "scale.hpp"

#include <flockwire/session/session.hpp>

#include <fmt/core.h>

#include <filesystem>
#include <future>

namespace {

using namespace flockwire;
using namespace flockwire::test;

constexpr std::string_view usage =
    "usage: bench_native bytes FLIGHT.csv[.gz]...   bytes for each update, beside XPMP2 and FlightGear\n"
    "       bench_native latency                    small reliable messages under loss, in virtual time\n"
    "       bench_native relayed PORT RELAY_PORT    the same for 60 s over loopback, through a relay to PORT\n"
    "       bench_native converge                   recovery from an outage, in virtual time\n"
    "       bench_native shots [SEEDS]              hits and corrections in duels of 60 s, in virtual time\n"
    "       bench_native crowd                      bytes and a server's core for 64 players, in virtual time\n"
    "       bench_native props                      a player's age while 20,000 props arrive, in virtual time\n"
    "       bench_native scale [CLIENTS...]         a server's core and memory, over loopback sockets\n";

void print_traffic(std::string_view label, const Traffic& t) {
  fmt::print("{:28} {:5.2f} {:5.2f} {:5.2f} {:8.2f}% {:6.2f} {:7.4f} {:6.2f} {:7.3f}\n", label,
             t.bytes_down + t.bytes_up, t.bytes_down, t.bytes_up, 100 * t.share_delivered, 100 * t.worst_position_m,
             t.worst_attitude_deg, 100 * t.worst_velocity_mps, t.worst_rate_degps);
}

void bytes(const std::vector<std::string>& files) {
  constexpr std::size_t seconds = 60;
  std::vector<Flight> flights;
  flights.reserve(files.size());
  for (const std::string& file : files) flights.push_back(load_flight(file));
  fmt::print("{:28} {:>5} {:>5} {:>5} {:>9} {:>6} {:>7} {:>6} {:>7}\n", "", "bytes", "down", "up", "delivered", "cm",
             "deg", "cm/s", "deg/s");
  print_traffic("all, 120 ms round trip", measure_traffic(flights, clean_link, seconds));
  for (std::size_t i = 0; i < flights.size(); ++i) {
    print_traffic(std::filesystem::path(files[i]).filename().string(),
                  measure_traffic({&flights[i], 1}, clean_link, seconds));
  }
  print_traffic("all, each on its own clock", measure_traffic(flights, clean_link, seconds, true));
  print_traffic("all, 5% loss", measure_traffic(flights, {.delay = 60ms, .loss = 0.05}, seconds));
  print_traffic("all, 20 ms round trip", measure_traffic(flights, {.delay = 10ms}, seconds));
  print_traffic("all, 250 ms round trip", measure_traffic(flights, {.delay = 125ms}, seconds));
  bench::compare_with_rivals(flights, seconds);
}

void latency() {
  fmt::print("seed    p50    p90    p99  p99.9    max (ms)  bytes sent for each\n");
  for (std::uint64_t seed = 1; seed <= 9; ++seed) {
    const Latencies l = measure_latency(seed, 3600);
    if (!l.in_order || l.all.size() != 3600) throw std::runtime_error("messages were lost or out of order");
    fmt::print("{:4} {:6.1f} {:6.1f} {:6.1f} {:6.1f} {:6.1f} {:16.0f}\n", seed, l.percentile_ms(0.5),
               l.percentile_ms(0.9), l.percentile_ms(0.99), l.percentile_ms(0.999), l.percentile_ms(1),
               l.bytes_per_message);
  }
}

void relayed(const std::string& port, const std::string& relay_port) {
  constexpr std::size_t messages = 3600;
  const auto host = must(session::Host::open(must(Endpoint::parse("127.0.0.1:" + port))));
  const auto sender = std::async(std::launch::async, [&] {
    const auto guest = must(session::Guest::join("127.0.0.1:" + relay_port));
    native::Payload message{.bytes = Bytes(100)};
    guest->run_for(1s);
    const Time start = io::now();
    for (std::size_t i = 1; i <= messages; ++i) {
      wire::ByteWriter(message.bytes).be(io::now().time_since_epoch().count());
      must(guest->send(message));
      guest->run_for(start + from_seconds(static_cast<double>(i) / 60) - io::now());
    }
  });
  Latencies l;
  for (const Time end = io::now() + 75s; l.all.size() < messages; host->run_for(500us)) {
    if (io::now() > end) throw std::runtime_error("not all messages came");
    for (const native::Event& event : take_events(*host, native::Event::Kind::message)) {
      l.all.push_back(io::now() - Time{Duration{wire::ByteReader(event.payload.bytes).be<std::int64_t>()}});
    }
  }
  std::ranges::sort(l.all);
  fmt::print("p50 {:.1f}  p90 {:.1f}  p99 {:.1f}  max {:.1f} (ms)\n", l.percentile_ms(0.5), l.percentile_ms(0.9),
             l.percentile_ms(0.99), l.percentile_ms(1));
}

void converge() {
  fmt::print("entities  median   worst of 50 seeds (ms)\n");
  for (const std::size_t entities : {20U, 200U, 1000U}) {
    std::vector<double> ms;
    for (std::uint64_t seed = 1; seed <= 50; ++seed) {
      const auto took = measure_convergence(seed, entities);
      if (!took) throw std::runtime_error(fmt::format("seed {} does not converge", seed));
      ms.push_back(1000 * to_seconds(*took));
    }
    std::ranges::sort(ms);
    fmt::print("{:8} {:7.0f} {:7.0f}\n", entities, ms[ms.size() / 2], ms.back());
  }
}

void scale(std::vector<std::string> counts) {
  if (counts.empty()) counts = {"100", "250", "500", "1000"};
  bench::print_scale_heading();
  for (const std::string& count : counts) {
    const std::size_t clients = parse_number<std::size_t>(count).value_or(0);
    if (clients < 1 || clients > 6400) throw std::runtime_error("the number of clients is from 1 to 6400");
    bench::measure_scale(clients, 10);
  }
}

}  // namespace

int main(int argc, char** argv) try {
  const std::string mode = argc > 1 ? argv[1] : "";
  const std::vector<std::string> rest(argv + std::min(argc, 2), argv + argc);
  if (mode == "bytes" && !rest.empty()) {
    bytes(rest);
  } else if (mode == "latency") {
    latency();
  } else if (mode == "relayed" && rest.size() == 2) {
    relayed(rest[0], rest[1]);
  } else if (mode == "converge") {
    converge();
  } else if (mode == "shots") {
    const std::uint64_t seeds = rest.empty() ? 20 : parse_number<std::uint64_t>(rest[0]).value_or(0);
    if (seeds == 0) throw std::runtime_error("the number of seeds is 1 or more");
    bench::measure_shots(seeds);
  } else if (mode == "crowd") {
    bench::measure_crowd();
  } else if (mode == "props") {
    bench::measure_props();
  } else if (mode == "scale") {
    scale(rest);
  } else {
    fmt::print(stderr, "{}", usage);
    return 2;
  }
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
