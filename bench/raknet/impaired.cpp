// Latency and timestamp error through relays that delay and drop. All connections run at once, in real time.

#include <flockwire/io/simulated_link.hpp>
#include <flockwire/io/udp_socket.hpp>
#include <flockwire/wire/bytes.hpp>

#include "transport.hpp"

#include <fmt/core.h>

#include <list>

namespace flockwire::bench {
namespace {

/// A sender, a receiver and the relay between them.
class ImpairedRun {
 public:
  ImpairedRun(io::EventLoop& loop, const Library& library, const io::LinkProfile& profile, std::uint64_t seed)
      : name(library.name),
        sender(library.open()),
        receiver(library.open()),
        sockets_{open_relay(loop), open_relay(loop)},
        ends_{{{Address::loopback(), receiver->port()}, {Address::loopback(), sender->port()}}},
        links_{io::SimulatedLink(profile, 2 * seed), io::SimulatedLink(profile, 2 * seed + 1)},
        timer_(loop, [this] { forward(); }) {
    for (std::size_t way = 0; way < 2; ++way) {
      sockets_[1 - way]->on_receive([this, way](std::span<const io::Received> batch, Time now) {
        for (const io::Received& datagram : batch) links_[way].send(datagram.bytes, now);
        forward();
      });
    }
    sender->connect(sockets_[1]->local().port);
  }

  std::string_view name;
  std::unique_ptr<Transport> sender;
  std::unique_ptr<Transport> receiver;
  Time next_send = never;
  std::size_t sent = 0;
  std::vector<double> results_ms;

 private:
  static std::unique_ptr<io::UdpSocket> open_relay(io::EventLoop& loop) {
    return *io::UdpSocket::open(loop, {.bind = {Address::loopback(), 0}});
  }

  void forward() {
    for (std::size_t way = 0; way < 2; ++way) {
      while (const auto datagram = links_[way].receive(io::now())) sockets_[way]->send(ends_[way], *datagram);
      sockets_[way]->flush();
    }
    timer_.set(std::min(links_[0].next_arrival(), links_[1].next_arrival()));
  }

  /// One faces each end: RakNet keeps what it sends to the address that its peer knows it by.
  std::array<std::unique_ptr<io::UdpSocket>, 2> sockets_;
  std::array<Endpoint, 2> ends_;
  std::array<io::SimulatedLink, 2> links_;
  io::Timer timer_;
};

/// Each run sends every `interval` from when it is connected until `span` is over, and gets some seconds to deliver.
void drive(io::EventLoop& loop, std::list<ImpairedRun>& runs, Duration span, Duration interval, const auto& send) {
  const Time end = io::now() + span;
  while (io::now() < end + std::chrono::seconds{5}) {
    loop.run(io::now() + std::chrono::microseconds{500});
    for (ImpairedRun& run : runs) {
      run.sender->poll({});
      run.receiver->poll({});
      if (run.sender->connected && run.next_send == never) run.next_send = io::now();
      if (run.next_send > std::min(io::now(), end)) continue;
      send(*run.sender);
      run.sender->flush();
      ++run.sent;
      run.next_send += interval;
    }
  }
}

double percentile(std::vector<double> values, std::size_t percent) {
  std::sort(values.begin(), values.end());
  return values.empty() ? std::nan("") : values[std::min(values.size() - 1, values.size() * percent / 100)];
}

}  // namespace

void measure_latency(std::span<const Library> libraries, Duration span) {
  constexpr std::uint64_t seeds = 9;
  io::EventLoop loop;
  std::list<ImpairedRun> runs;
  for (std::uint64_t i = 0; i < seeds * libraries.size(); ++i) {
    const io::LinkProfile profile{.delay = std::chrono::milliseconds{50}, .loss = 0.05};
    ImpairedRun& run = runs.emplace_back(loop, libraries[i / seeds], profile, i % seeds + 1);
    run.receiver->on_message = [&run](ByteView message) {
      const Time sent{Duration{wire::load<std::int64_t, std::endian::little>(&message[1])}};
      run.results_ms.push_back(1e3 * to_seconds(io::now() - sent));
    };
  }
  drive(loop, runs, span, from_seconds(1.0 / 60), [](Transport& sender) {
    std::array<std::uint8_t, 100> message{134};
    wire::store<std::int64_t, std::endian::little>(&message[1], io::now().time_since_epoch().count());
    sender.send(message);
  });
  for (const Library& library : libraries) {
    std::vector<double> all;
    std::vector<double> tails;
    std::size_t sent = 0;
    for (const ImpairedRun& run : runs) {
      if (run.name != library.name || run.results_ms.empty()) continue;
      all.insert(all.end(), run.results_ms.begin(), run.results_ms.end());
      tails.push_back(percentile(run.results_ms, 99));
      sent += run.sent;
    }
    fmt::print(
        "{:10} p50 {:.1f}  p90 {:.0f}  p99 of the median run {:.0f} ({:.0f}-{:.0f})  max {:.0f} ms; {} of {} "
        "delivered\n",
        library.name, percentile(all, 50), percentile(all, 90), percentile(tails, 50), percentile(tails, 0),
        percentile(tails, 100), percentile(all, 100), all.size(), sent);
  }
}

void measure_timestamps(std::span<const Library> libraries, Duration span) {
  constexpr std::uint64_t seeds = 40;
  const io::LinkProfile profile{.delay = std::chrono::milliseconds{50},
                                .jitter = std::chrono::milliseconds{15},
                                .uniform_jitter = true,
                                .loss = 0.05};
  for (const Library& library : libraries) {
    if (!library.has_timestamps) continue;
    io::EventLoop loop;
    std::list<ImpairedRun> runs;
    std::vector<double> all;
    std::vector<double> late;
    const Time half_time = io::now() + span / 2;
    for (std::uint64_t seed = 1; seed <= seeds; ++seed) {
      runs.emplace_back(loop, library, profile, seed).receiver->on_timestamp = [&](Duration error) {
        all.push_back(1e3 * std::abs(to_seconds(error)));
        if (io::now() >= half_time) late.push_back(all.back());
      };
    }
    drive(loop, runs, span, std::chrono::milliseconds{200}, [](Transport& sender) { sender.send_timestamp(); });
    fmt::print("{:10} second half: p50 {:.1f}  p99 {:.1f}  max {:.1f} ms; from the start: max {:.1f} ms; {} messages\n",
               library.name, percentile(late, 50), percentile(late, 99), percentile(late, 100), percentile(all, 100),
               all.size());
  }
}

}  // namespace flockwire::bench
