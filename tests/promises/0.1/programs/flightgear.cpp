#include "check.h"

#include <flockwire/flightgear/client.hpp>
#include <flockwire/flightgear/message.hpp>
#include <flockwire/flightgear/properties.hpp>

using namespace flockwire;
using namespace std::chrono_literals;

/// Hands each datagram straight to another client, as a server would.
struct Forward final : DatagramSink {
  explicit Forward(flightgear::Client& to) : client(to) {}
  void send(const Endpoint& server, ByteView datagram) override { client.receive(server, datagram, now, *this); }
  flightgear::Client& client;
  Time now{};
};

int main() {
  flightgear::Packet packet({.callsign = "LEAD"}, "ufo.xml", {.time_s = 5, .velocity_body_mps = {200, 0, 0}});
  CHECK(packet.append({flightgear::chat_property, flightgear::Form::long_form, "hello"}));
  const auto view = flightgear::MessageView::parse(packet.bytes());
  CHECK(view && view->callsign() == "LEAD" && view->model() == "ufo.xml" && view->header().range_nm() == 100U);
  CHECK(view->values().at(flightgear::chat_property) == flightgear::Value{"hello"});
  CHECK(flightgear::to_sample(view->motion()).state.velocity_mps.x == 200);
  CHECK(*flightgear::encode(*flightgear::decode(packet.bytes())) ==
        Bytes(packet.bytes().begin(), packet.bytes().end()));
  CHECK(flightgear::decode(bytes_of("FGFS")).error() == flightgear::Fault::too_short);
  CHECK(flightgear::find_property("sim/multiplay/chat")->id == flightgear::chat_property);

  const Endpoint server{Address::loopback(), flightgear::default_port};
  const auto parked = [](Time) { return Kinematics{.position_m = {6378137, 0, 0}}; };
  flightgear::Client lead({.server = server, .callsign = "LEAD"}, parked);
  flightgear::Client wing({.server = server, .callsign = "WING"}, parked);
  std::string heard;
  wing.on_chat([&](std::string_view, std::string_view text) { heard = text; });
  Forward forward(wing);
  for (; forward.now < Time{2s}; forward.now += 100ms) {
    if (forward.now == Time{1s}) CHECK(lead.say("turning", forward.now).ok());
    lead.advance(forward.now, forward);
  }
  const std::vector<flightgear::OtherAircraft> others = wing.others(forward.now);
  CHECK(heard == "turning" && others.size() == 1 && others[0].callsign == "LEAD");
  CHECK(others[0].shown.state.position_m.x == 6378137);
}
