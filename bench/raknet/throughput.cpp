// Reliable ordered 32-byte messages between two processes, with at most 1024 undelivered.

#include <flockwire/io/event_loop.hpp>
#include <flockwire/wire/bytes.hpp>

#include "transport.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>

namespace flockwire::bench {
namespace {

using namespace std::chrono_literals;

constexpr std::uint64_t backlog = 1024;
constexpr std::size_t throughput_runs = 5;

struct SharedProgress {
  std::atomic<std::uint16_t> port{0};
  std::atomic<std::uint64_t> delivered{0};
  std::atomic<std::uint64_t> delivered_in_time{0};
  std::atomic<bool> finished{false};
};

int receive_all(const Library& library, SharedProgress& shared, Time give_up) {
  const auto receiver = library.open();
  std::uint64_t expected = 0;
  bool in_order = true;
  receiver->on_message = [&](ByteView message) {
    in_order &= message.size() == 32 && wire::load<std::uint64_t, std::endian::little>(&message[1]) == expected;
    shared.delivered.store(++expected, std::memory_order_relaxed);
  };
  shared.port = receiver->port();
  while (!shared.finished && io::now() < give_up) receiver->poll(1ms);
  return in_order ? 0 : 1;
}

int send_for(Duration span, const Library& library, SharedProgress& shared, Time give_up) {
  const auto sender = library.open();
  while (shared.port == 0 && io::now() < give_up) sender->poll(1ms);
  sender->connect(shared.port);
  while (!sender->connected && io::now() < give_up) sender->poll(1ms);
  std::array<std::uint8_t, 32> message{134};
  std::uint64_t sent = 0;
  for (const Time end = io::now() + span; sender->connected && io::now() < end; sender->poll(1ms)) {
    for (const std::uint64_t limit = shared.delivered + backlog; sent < limit; ++sent) {
      wire::store<std::uint64_t, std::endian::little>(&message[1], sent);
      sender->send(message);
    }
  }
  shared.delivered_in_time = shared.delivered.load();
  while (shared.delivered < sent && io::now() < give_up) sender->poll(1ms);
  shared.finished = true;
  return sent > 0 && shared.delivered == sent ? 0 : 1;
}

pid_t in_child(const std::function<int()>& work) {
  const pid_t child = fork();
  if (child == 0) _exit(work());
  return child;
}

/// Waits for a child, and returns the processor time of all its threads.
double cpu_seconds_of(pid_t child) {
  int status = 0;
  rusage usage{};
  if (wait4(child, &status, 0, &usage) != child || status != 0)
    throw std::runtime_error("messages were lost or reordered");
  const auto seconds = [](timeval time) {
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
  };
  return seconds(usage.ru_utime) + seconds(usage.ru_stime);
}

}  // namespace

void measure_throughput(std::span<const Library> libraries, Duration span) {
  void* page = mmap(nullptr, sizeof(SharedProgress), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  std::vector<std::vector<double>> rates(libraries.size());
  std::vector<std::vector<double>> cpu_us(libraries.size());
  // The libraries take turns, so that a change in the machine's load hits them alike.
  for (std::size_t run = 0; run < throughput_runs * libraries.size(); ++run) {
    const std::size_t index = run % libraries.size();
    SharedProgress& shared = *new (page) SharedProgress;
    const Time give_up = io::now() + span + 10s;
    const pid_t receiver = in_child([&] { return receive_all(libraries[index], shared, give_up); });
    const pid_t sender = in_child([&] { return send_for(span, libraries[index], shared, give_up); });
    const double cpu_s = cpu_seconds_of(sender) + cpu_seconds_of(receiver);
    rates[index].push_back(static_cast<double>(shared.delivered_in_time) / to_seconds(span));
    cpu_us[index].push_back(1e6 * cpu_s / static_cast<double>(shared.delivered));
  }
  fmt::print("Median (range) of {} runs\n", throughput_runs);
  for (std::size_t i = 0; i < libraries.size(); ++i) {
    std::sort(rates[i].begin(), rates[i].end());
    std::sort(cpu_us[i].begin(), cpu_us[i].end());
    fmt::print("{:18} {:9.0f} ({:.0f}-{:.0f}) messages/s  {:.2f} ({:.2f}-{:.2f}) us of CPU each\n", libraries[i].name,
               rates[i][throughput_runs / 2], rates[i].front(), rates[i].back(), cpu_us[i][throughput_runs / 2],
               cpu_us[i].front(), cpu_us[i].back());
  }
}

}  // namespace flockwire::bench
