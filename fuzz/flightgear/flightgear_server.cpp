// The codec, and a server and a client behind it. The input is a series of: source, pause, length, datagram.

#include "protocols/flightgear/gateway/fgms_text.hpp"
#include "protocols/flightgear/gateway/server.hpp"

#include <flockwire/flightgear/client.hpp>
#include <flockwire/wire/bytes.hpp>

#include <cstdlib>

namespace {

using namespace flockwire;

void require(bool condition) {
  if (!condition) std::abort();
}

void check_codec(ByteView datagram) {
  const auto view = flightgear::MessageView::parse(datagram);
  if (!view && view.error() == flightgear::Fault::record_overrun)
    require(flightgear::MessageReader().read(datagram).ok());
  if (!view) return;
  const auto encoded = encode(to_message(*view));
  require(encoded && text_of(*encoded) == text_of(datagram));
  std::ignore = to_records(view->values(), flightgear::PropertyVersion::v2);
}

/// Sources 0 and 1 are relays.
Endpoint source(std::uint8_t number) {
  return {Address::v4({192, 0, 2, static_cast<std::uint8_t>(number % 4)}),
          static_cast<std::uint16_t>(5000 + number / 128)};
}

struct Checker final : DatagramSink {
  void send(const Endpoint& to, ByteView datagram) override {
    const auto view = flightgear::MessageView::parse(datagram);
    require(view && !view->ends_in_cut_text());
    require(!view->header().relayed || view->id() == flightgear::MessageId::pong || to == source(0) || to == source(1));
  }
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  world::World world;
  server::Bans bans;
  server::Access access;
  server::Refusals refusals;
  server::Log log;
  // An input of even length is compensated, and has its chat read.
  server::fg::Server server({world, bans, access, refusals, log},
                            {.hub = true,
                             .relays = {"192.0.2.0:5000", "192.0.2.1:5000"},
                             .max_pilots = 6,
                             .distant_nm = 5,
                             .present = size % 2 == 0 ? presenter::Present::everyone : presenter::Present::nobody});
  flightgear::Client client({.server = source(0)}, [](Time /*now*/) { return Kinematics{}; });
  client.on_chat([](std::string_view /*callsign*/, std::string_view text) { require(!text.empty()); });
  Checker checker;
  Time now{};
  for (wire::ByteReader in({data, size}); in.remaining() > 4;) {
    const Endpoint from = source(in.u8());
    now += std::chrono::milliseconds{50} * in.u8();
    const std::size_t length = in.be<std::uint16_t>();
    // A copy of its own, so that reading past the end is noticed.
    const ByteView bytes = in.bytes(std::min(length, in.remaining()));
    const Bytes datagram(bytes.begin(), bytes.end());
    check_codec(datagram);
    server.receive(from, datagram, now, checker);
    server.advance(now, checker);
    client.receive(source(0), datagram, now, checker);
  }
  client.others(now);
  const std::string list = player_list(server, "name", "");
  require(static_cast<std::size_t>(std::count(list.begin(), list.end(), '\n')) <= 4 + server.roster().size());
  server.roster().for_each([](const server::fg::Pilot& pilot) { tracker_position(pilot, {}); });
  return 0;
}
