// The server's own cost, without the kernel's: forwarding.py measures the two together.

#include "../support/allocations.hpp"
#include "protocols/flightgear/gateway/server.hpp"

#include <flockwire/geodesy/geodesy.hpp>

#include <benchmark/benchmark.h>

namespace {

using namespace flockwire;

struct CountingSink final : DatagramSink {
  void send(const Endpoint& /*to*/, ByteView /*datagram*/) override { ++datagrams; }
  std::int64_t datagrams = 0;
};

/// About 750 bytes, like a light aircraft's.
flightgear::Packet typical_message(const std::string& callsign, const flightgear::Motion& motion) {
  flightgear::PropertyValues values;
  for (const flightgear::PropertyInfo& info : flightgear::property_table()) {
    const bool usual = info.id < 340 || (info.id >= 10200 && info.id < 10230) || (info.id >= 10500 && info.id < 10530);
    if (usual && info.type != flightgear::PropertyType::text) values[info.id] = 1;
  }
  flightgear::Packet packet({.callsign = callsign}, "Aircraft/c172p/Models/c172p.xml", motion);
  for (const flightgear::Record& record : *to_records(values, flightgear::PropertyVersion::v2)) packet.append(record);
  return packet;
}

void check_message(benchmark::State& state) {
  const flightgear::Packet packet = typical_message("ALPHA", {});
  while (state.KeepRunning()) benchmark::DoNotOptimize(flightgear::MessageView::parse(packet.bytes()));
  state.counters["bytes"] = static_cast<double>(packet.bytes().size());
}

/// The arguments are the number of pilots, and how many of them share each place.
void forward_message(benchmark::State& state) {
  const auto pilots = static_cast<std::size_t>(state.range(0));
  const std::size_t places = pilots / static_cast<std::size_t>(state.range(1));
  world::World world;
  server::Bans bans;
  server::Access access;
  server::Refusals refusals;
  server::Log log;
  server::fg::Server server({world, bans, access, refusals, log}, {});
  std::vector<flightgear::Motion> motions;
  std::vector<flightgear::Packet> packets;
  for (std::size_t i = 0; i < pilots; ++i) {
    const std::size_t row = i % places / 40;
    const geo::Geodetic place{-50 + 5 * static_cast<double>(row), 9 * static_cast<double>(i % places % 40), 1000};
    packets.push_back(
        typical_message("P" + std::to_string(i), motions.emplace_back(flightgear::Motion{.ecef_m = to_ecef(place)})));
  }

  CountingSink sink;
  Time now{};
  std::size_t sent = 0;
  const auto step = [&] {
    const std::size_t i = sent++ % pilots;
    now += Duration{std::chrono::milliseconds{100}} / state.range(0);
    motions[i].time_s = to_seconds(now.time_since_epoch());
    packets[i].set_motion(motions[i]);
    server.receive({Address::loopback(), static_cast<std::uint16_t>(i + 1)}, packets[i].bytes(), now, sink);
    while (server.next_deadline() <= now) server.advance(now, sink);
  };
  while (sent < 20 * pilots) step();
  sink.datagrams = 0;
  const std::uint64_t allocated_before = flockwire::bench::allocations();
  while (state.KeepRunning()) step();
  const auto allocated = static_cast<double>(flockwire::bench::allocations() - allocated_before);
  state.counters["allocations"] = allocated;
  state.SetItemsProcessed(sink.datagrams);
}

BENCHMARK(check_message);
BENCHMARK(forward_message)->Args({300, 300})->Args({4000, 5});

}  // namespace

BENCHMARK_MAIN();
