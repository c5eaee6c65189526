#include "rivals.hpp"

#include <flockwire/xpmp2/sender.hpp>

#include <fmt/core.h>

namespace flockwire::bench {
namespace {

using namespace test;

/// IPv4 and UDP.
constexpr double datagram_header_bytes = 28;
/// An XPMP2 position record. The whole fleet's fit one message.
constexpr double xpmp2_position_bytes = 20;
/// A position message with no properties. FlightGear sends each in a datagram of its own.
constexpr double flightgear_position_bytes = 232;

void print_cost(std::string_view label, double payload_bytes, double datagrams) {
  fmt::print("{:52} {:7.2f} {:13.2f}\n", label, payload_bytes, payload_bytes + datagram_header_bytes * datagrams);
}

struct NullSink final : DatagramSink {
  void send(const Endpoint& /*to*/, ByteView /*datagram*/) override {}
};

/// Sends the fleet at 10 Hz, with no animation, and prints the cost of the steps from `first_counted` on.
void measure_xpmp2(std::string_view label, std::span<const Flight> flights, std::size_t seconds,
                   xpmp2::SenderOptions options, std::size_t first_counted) {
  options.id = xpmp2::SenderId{7};
  options.rate_hz = 10;
  options.max_datagram = 8192;
  xpmp2::Sender sender(options);
  NullSink out;
  const Time start{1h};
  Bytes beacon;
  xpmp2::encode({}, beacon);
  sender.receive({}, beacon, start, out);
  xpmp2::SenderCounters before;
  for (std::size_t step = 0; step < 10 * seconds; ++step) {
    if (step == first_counted) before = sender.counters();
    for (std::size_t i = 0; i < fleet_size; ++i) {
      const Kinematics& state = fleet_state(flights, seconds, i, step);
      const geo::Geodetic place = geo::to_geodetic(state.position_m);
      must(sender.put({static_cast<xpmp2::AircraftId>(i + 1), {place, geo::to_euler(place, state.attitude)}}));
    }
    const Time end = start + 100ms * static_cast<int>(step + 1);
    while (sender.next_deadline() < end) sender.advance(sender.next_deadline(), out);
  }
  const auto updates = static_cast<double>(fleet_size * (10 * seconds - first_counted));
  print_cost(label, static_cast<double>(sender.counters().bytes - before.bytes) / updates,
             static_cast<double>(sender.counters().datagrams - before.datagrams) / updates);
}

}  // namespace

void compare_with_rivals(std::span<const Flight> flights, std::size_t seconds) {
  fmt::print("\n{:52} {:>7} {:>13}\n", "bytes for each update", "payload", "with IP, UDP");
  const Traffic ours = measure_traffic(flights, clean_link, seconds);
  print_cost("native, with handshake and acknowledgements", ours.bytes_down + ours.bytes_up, ours.datagrams);
  constexpr double per_aircraft = 1.0 / fleet_size;
  print_cost("XPMP2's least: position records only (fixed size)",
             xpmp2_position_bytes + xpmp2::header_size * per_aircraft, per_aircraft);
  measure_xpmp2("XPMP2 with stock rules", flights, seconds, {.faster_when_fast = false}, 0);
  print_cost("FlightGear with no properties (its fixed size)", flightgear_position_bytes, 1);
}

}  // namespace flockwire::bench
