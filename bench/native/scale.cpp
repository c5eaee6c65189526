// 10,000 entities circle over a square at 10 Hz. Each client owns one of them, and sees the hundred or so around it.

#include "scale.hpp"

#include "protocols/native/scenarios.hpp"
#include "protocols/native/session/plumbing.hpp"

#include <flockwire/io/node_runner.hpp>

#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <deque>

namespace flockwire::bench {
namespace {

using namespace test;

constexpr std::size_t side = 100;
constexpr double spacing_m = 100;
constexpr double range_m = 560;
constexpr Duration tick = 100ms;

struct Schedule {
  Time start;
  Time measure_from;
  Time measure_to;

  Kinematics state(std::size_t entity, Time now) const {
    const std::size_t row = entity / side;
    const Vec3 home{spacing_m * static_cast<double>(entity % side), spacing_m * static_cast<double>(row), 0};
    return wander(home, entity, to_seconds(now - start));
  }
};

/// Spread over the square, away from its edges. Good for 6400 clients.
std::size_t entity_of(std::size_t client) {
  const std::size_t cell = client * 2477 % 6400;
  return (10 + cell / 80) * side + 10 + cell % 80;
}

struct ServerFigures {
  double cpu_share = 0;
  double peak_mb = 0;
};

rusage own_usage() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage;
}

double cpu_seconds() {
  const rusage usage = own_usage();
  return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

template <class T>
void send_value(int pipe, const T& value) {
  if (write(pipe, &value, sizeof value) != sizeof value) throw std::runtime_error("the other process has gone");
}

template <class T>
T receive_value(int pipe) {
  T value{};
  if (read(pipe, &value, sizeof value) != sizeof value) throw std::runtime_error("the other process has gone");
  return value;
}

void run_server(const Schedule& schedule, std::size_t clients, int pipe) {
  const auto host =
      must(session::Host::open({Address::loopback(), 0}, {.rate_hz = 10, .cell_m = 2 * range_m, .max_clients = 6400}));
  send_value(pipe, host->local());
  std::vector<native::EntityId> ids(side * side, native::EntityId{1});
  for (std::size_t client = 0; client < clients; ++client) ids[entity_of(client)] = {};
  for (std::size_t i = 0; i < ids.size(); ++i) {
    if (ids[i] != native::EntityId{}) ids[i] = must(host->spawn({"drone"}, schedule.state(i, io::now()), io::now()));
  }
  std::optional<std::pair<Time, double>> began;
  for (Time next = io::now(); io::now() < schedule.measure_to; next += tick) {
    const Time now = io::now();
    if (!began && now >= schedule.measure_from) began = {now, cpu_seconds()};
    for (std::size_t i = 0; i < ids.size(); ++i) {
      if (ids[i] != native::EntityId{}) must(host->update(ids[i], schedule.state(i, now), now));
    }
    while (host->poll() != nullptr) {
    }
    host->run_for(next + tick - io::now());
  }
  const double cpu_share = (cpu_seconds() - began.value().second) / to_seconds(io::now() - began->first);
  send_value(pipe, ServerFigures{cpu_share, static_cast<double>(own_usage().ru_maxrss) / 1024});
  // The clients are still counting.
  host->run_for(1s);
}

struct Bot {
  // The server limits clients and handshakes by address, so each has its own loopback address.
  Bot(io::EventLoop& loop, const Endpoint& server, std::size_t number)
      : socket(must(io::UdpSocket::open(loop, {.bind = {Address::v4({127, 1, static_cast<std::uint8_t>(number >> 8),
                                                                     static_cast<std::uint8_t>(number)})},
                                               .max_datagram = 1200}))),
        client(server, {.interest = {.range_m = 0}}),
        runner(loop, *socket, client),
        entity(entity_of(number - 1)) {}

  void step(const Schedule& schedule, Time now) {
    if (client.status() != native::Client::Status::connected) return;
    if (avatar == native::EntityId{}) {
      avatar = must(client.spawn({"player"}, schedule.state(entity, now), now));
      must(client.set_interest({.range_m = range_m, .around = avatar}));
    }
    must(client.update(avatar, schedule.state(entity, now), now));
    while (client.poll() != nullptr) {
    }
    runner.wake();
  }

  std::unique_ptr<io::UdpSocket> socket;
  native::Client client;
  io::NodeRunner runner;
  std::size_t entity;
  native::EntityId avatar{};
};

struct Totals {
  Time at{};
  double cpu_s = cpu_seconds();
  double updates = 0;
  double bytes = 0;
  double in_view = 0;
  std::size_t connected = 0;

  explicit Totals(const std::deque<Bot>& bots) : at(io::now()) {
    for (const Bot& bot : bots) {
      updates += static_cast<double>(bot.client.counters().updates_received);
      bytes += static_cast<double>(bot.client.link().bytes_received);
      if (bot.client.status() != native::Client::Status::connected) continue;
      in_view += static_cast<double>(bot.client.entities().size() - 1);
      ++connected;
    }
  }
};

}  // namespace

void print_scale_heading() {
  fmt::print("clients  in view  updates/s  Hz each  bytes each  server core  ns each  server MB  clients' core\n");
}

void measure_scale(std::size_t clients, double seconds) {
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
  const Time start = io::now();
  const Time measure_from = start + 4s + 3ms * clients;
  const Schedule schedule{start, measure_from, measure_from + from_seconds(seconds)};
  std::array<int, 2> pipe_ends{};
  if (pipe(pipe_ends.data()) != 0) throw std::runtime_error("cannot make a pipe");
  std::fflush(stdout);
  if (fork() == 0) {
    run_server(schedule, clients, pipe_ends[1]);
    _exit(0);
  }
  close(pipe_ends[1]);
  const auto server = receive_value<Endpoint>(pipe_ends[0]);

  io::EventLoop loop;
  std::deque<Bot> bots;
  std::optional<Totals> before;
  // The clients take turns in ten groups, as independent ones would spread over the tick.
  std::size_t group = 0;
  for (Time next = io::now(); io::now() < schedule.measure_to; group = (group + 1) % 10) {
    for (int i = 0; i < 4 && bots.size() < clients; ++i) bots.emplace_back(loop, server, bots.size() + 1);
    if (!before && io::now() >= measure_from) before.emplace(bots);
    for (std::size_t i = group; i < bots.size(); i += 10) bots[i].step(schedule, io::now());
    loop.run(next += tick / 10);
  }
  const Totals after(bots);
  const auto figures = receive_value<ServerFigures>(pipe_ends[0]);
  wait(nullptr);
  close(pipe_ends[0]);
  const double rate = (after.updates - before.value().updates) / to_seconds(after.at - before->at);
  const double in_view = (before->in_view + after.in_view) / 2;
  fmt::print("{:7} {:8.1f} {:10.0f} {:8.2f} {:11.2f} {:11.1f}% {:8.0f} {:10.0f} {:13.1f}%\n", after.connected,
             in_view / static_cast<double>(after.connected), rate, rate / in_view,
             (after.bytes - before->bytes) / (after.updates - before->updates), 100 * figures.cpu_share,
             1e9 * figures.cpu_share / rate, figures.peak_mb,
             100 * (after.cpu_s - before->cpu_s) / to_seconds(after.at - before->at));
}

}  // namespace flockwire::bench
