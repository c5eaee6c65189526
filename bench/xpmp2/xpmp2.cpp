// The CPU that each end needs for a large fleet, over real multicast on the loopback interface.
//   bench_xpmp2 [AIRCRAFT [SPEED_MPS [SECONDS [full]]]]
// `full` sends fast aircraft as full records at the plain rate, as the stock sender does.
// Run it in a network namespace of its own, as docs/xpmp2.md shows. The two ends are separate processes.

#include "base/core/text.hpp"
#include "protocols/xpmp2/lan_limits.hpp"

#include <flockwire/io/multicast_socket.hpp>
#include <flockwire/xpmp2/receiver.hpp>
#include <flockwire/xpmp2/sender.hpp>

#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <ctime>

namespace {

using namespace flockwire;
using namespace std::chrono_literals;

struct Load {
  unsigned aircraft = 2000;
  double speed_mps = 80;
  double seconds = 10;
  bool full_records = false;
};

constexpr Duration warm_up = 2s;

std::unique_ptr<io::MulticastSocket> join_on_loopback(io::EventLoop& loop) {
  auto socket = io::MulticastSocket::open(loop, {.group = xpmp2::default_group,
                                                 .interface_name = "127.0.0.1",
                                                 .hops = 0,
                                                 .buffer_bytes = xpmp2::socket_buffer_bytes});
  if (!socket) throw std::runtime_error(socket.error().message);
  return std::move(*socket);
}

/// User and system time together.
double percent_of_a_core(io::EventLoop& loop, double seconds) {
  const std::clock_t before = std::clock();
  loop.run(io::now() + from_seconds(seconds));
  return 100 * static_cast<double>(std::clock() - before) / CLOCKS_PER_SEC / seconds;
}

/// A standard-rate turn, with the flaps moving on one aircraft in ten.
void fly(xpmp2::Aircraft& aircraft, double seconds, double speed_mps) {
  constexpr double rate_radps = geo::radians(3);
  const double angle = rate_radps * seconds + aircraft.id;
  const double radius_deg = speed_mps / rate_radps / 111e3;
  aircraft.pose = {
      {50 + aircraft.id * 1e-4 + radius_deg * std::sin(angle), 8 - radius_deg * 1.56 * std::cos(angle), 3000},
      {geo::degrees(angle), 2, 20}};
  if (aircraft.id % 10 == 0) aircraft.animation[xpmp2::Part::flaps] = static_cast<float>(std::fmod(seconds / 20, 1));
}

void run_sender(const Load& load) {
  io::EventLoop loop;
  xpmp2::Sender sender({.faster_when_fast = !load.full_records});
  for (xpmp2::AircraftId id = 1; id <= load.aircraft; ++id) {
    if (const auto put = sender.put({.id = id, .description = {.type = "A320"}}); !put) {
      throw std::runtime_error(put.error().message);
    }
  }
  const Time start = io::now();
  sender.on_tick([&](xpmp2::Aircraft& aircraft, Time now) { fly(aircraft, to_seconds(now - start), load.speed_mps); });
  const auto socket = join_on_loopback(loop);
  // As if another receiver were there already, so that ours joins a running sender.
  sender.receive({}, Bytes(xpmp2::header_size), start, *socket);
  socket->run(sender);
  loop.run(start + 1s + warm_up);
  const std::uint64_t bytes = sender.counters().bytes;
  const double percent = percent_of_a_core(loop, load.seconds);
  std::printf("sender:   %.2f%% of a core, %.0f bytes a second for each aircraft\n", percent,
              static_cast<double>(sender.counters().bytes - bytes) / load.seconds / load.aircraft);
  loop.run(io::now() + 500ms);
}

void run_receiver(const Load& load) {
  io::EventLoop loop;
  xpmp2::Receiver receiver;
  const Time start = io::now();
  std::optional<Time> complete_at;
  std::vector<bool> seen(load.aircraft + 1);
  unsigned seen_count = 0;
  std::uint64_t updates = 0;
  receiver.on_update([&](const xpmp2::RemoteAircraft& aircraft) {
    ++updates;
    if (seen.at(aircraft.local_id)) return;
    seen[aircraft.local_id] = true;
    if (++seen_count == load.aircraft) complete_at = aircraft.heard_at;
  });
  const auto socket = join_on_loopback(loop);
  socket->run(receiver);
  loop.run(start + warm_up);
  updates = 0;
  const double percent = percent_of_a_core(loop, load.seconds);
  std::printf("receiver: %.2f%% of a core, %.0f updates a second, %llu gaps\n", percent,
              static_cast<double>(updates) / load.seconds, static_cast<unsigned long long>(receiver.counters().gaps));
  if (complete_at) std::printf("joining:  %.2f s until every aircraft moved\n", to_seconds(*complete_at - start));

  constexpr int frames = 12;
  const std::clock_t before = std::clock();
  for (int frame = 0; frame < frames; ++frame) receiver.show(io::now() + frame * 16ms, [](const auto& /*shown*/) {});
  std::printf("show():   %.2f ms a frame\n",
              1e3 * static_cast<double>(std::clock() - before) / CLOCKS_PER_SEC / frames);
}

}  // namespace

int main(int argc, char** argv) {
  Load load;
  if (argc > 1) load.aircraft = parse_number<unsigned>(argv[1]).value_or(load.aircraft);
  if (argc > 2) load.speed_mps = parse_number<double>(argv[2]).value_or(load.speed_mps);
  if (argc > 3) load.seconds = parse_number<double>(argv[3]).value_or(load.seconds);
  load.full_records = argc > 4;
  if (fork() == 0) {
    run_sender(load);
    return 0;
  }
  // The receiver comes late on purpose.
  sleep(1);
  run_receiver(load);
  int status = 0;
  wait(&status);
  return status == 0 ? 0 : 1;
}
