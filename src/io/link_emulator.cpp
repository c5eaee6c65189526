#include "io/link_emulator.hpp"

#include <array>

namespace flockwire::io {
namespace {

constexpr std::size_t largest_datagram = 65535;

constexpr std::chrono::minutes client_timeout{2};

void add_counters(LinkCounters& total, const SimulatedLink& upstream, const SimulatedLink& downstream) {
  for (const auto field : {&LinkCounters::offered, &LinkCounters::lost, &LinkCounters::overflowed,
                           &LinkCounters::duplicated, &LinkCounters::delivered}) {
    total.*field += upstream.counters().*field + downstream.counters().*field;
  }
}

}  // namespace

std::span<const LinkPreset> link_presets() {
  using namespace std::chrono_literals;
  static const std::array<LinkPreset, 6> presets{{
      {"lan", {.delay = 1ms, .jitter = 300us}},
      {"internet", {.delay = 60ms, .jitter = 6ms, .loss = 0.01}},
      {"wifi", {.delay = 120ms, .jitter = 20ms, .loss = 0.05, .burst = 2, .duplication = 0.005}},
      {"mobile",
       {.delay = 80ms, .jitter = 30ms, .loss = 0.02, .burst = 4, .reordering = 0.01, .rate_bytes_per_s = 125e3}},
      {"satellite", {.delay = 300ms, .jitter = 10ms, .loss = 0.005, .rate_bytes_per_s = 250e3}},
      {"awful", {.delay = 200ms, .jitter = 50ms, .loss = 0.3, .burst = 3, .duplication = 0.05, .reordering = 0.1}},
  }};
  return presets;
}

Result<std::unique_ptr<LinkEmulator>> LinkEmulator::open(EventLoop& loop, const Options& options) {
  if (reaches(options.server, options.listen))
    return Error{"--listen and --to are the same place, so datagrams would go round for ever"};
  auto listener =
      UdpSocket::open(loop, {.bind = options.listen, .max_datagram = largest_datagram, .buffer_bytes = 4 << 20});
  if (!listener) return listener.error();
  return std::make_unique<LinkEmulator>(loop, options, std::move(*listener));
}

LinkEmulator::LinkEmulator(EventLoop& loop, const Options& options, std::unique_ptr<UdpSocket> listener)
    : loop_(loop), options_(options), seeds_(options.seed), listener_(std::move(listener)), timer_(loop, [this] {
        deliver();
      }) {
  listener_->on_receive([this](std::span<const Received> batch, Time now) {
    for (const Received& datagram : batch) {
      Client* client = find_or_admit(datagram.from, now);
      refused_ += client == nullptr ? 1 : 0;
      if (client == nullptr) continue;
      client->active_at = now;
      client->upstream.send(datagram.bytes, now);
    }
    deliver();
  });
}

LinkEmulator::Client* LinkEmulator::find_or_admit(const Endpoint& from, Time now) {
  if (const auto known = clients_.find(from); known != clients_.end()) return &known->second;
  std::erase_if(clients_, [&](const auto& entry) {
    const bool idle = now - entry.second.active_at > client_timeout;
    if (idle) add_counters(departed_, entry.second.upstream, entry.second.downstream);
    return idle;
  });
  if (clients_.size() == max_clients) return nullptr;
  auto socket = UdpSocket::open(
      loop_, {.bind = any_port_toward(options_.server), .max_datagram = largest_datagram, .buffer_bytes = 1 << 20});
  if (!socket) return nullptr;
  Client admitted{std::move(*socket), SimulatedLink(options_.upstream, seeds_.next()),
                  SimulatedLink(options_.downstream, seeds_.next()), now};
  Client& client = clients_.emplace(from, std::move(admitted)).first->second;
  client.socket->on_receive([this, &client](std::span<const Received> batch, Time arrival) {
    for (const Received& datagram : batch) {
      if (datagram.from == options_.server) client.downstream.send(datagram.bytes, arrival);
    }
    client.active_at = arrival;
    deliver();
  });
  return &client;
}

void LinkEmulator::deliver() {
  const Time time = now();
  Time next = never;
  for (auto& [address, client] : clients_) {
    while (const auto datagram = client.upstream.receive(time)) client.socket->send(options_.server, *datagram);
    while (const auto datagram = client.downstream.receive(time)) listener_->send(address, *datagram);
    next = std::min({next, client.upstream.next_arrival(), client.downstream.next_arrival()});
  }
  timer_.set(next);
}

LinkCounters LinkEmulator::counters() const {
  LinkCounters total = departed_;
  for (const auto& [address, client] : clients_) add_counters(total, client.upstream, client.downstream);
  return total;
}

}  // namespace flockwire::io
