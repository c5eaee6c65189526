#include "protocols/flightgear/gateway/demo.hpp"

#include <flockwire/geodesy/geodesy.hpp>

#include <fmt/core.h>

namespace flockwire::server::fg {

std::vector<std::string> describe_demo(const Endpoint& server) {
  return {
      fmt::format("demo: DEMO1 to DEMO4 fly a figure of eight over Keflavik (BIKF, {} N {} W) at 2000 ft and {:.0f} kt",
                  demo_centre.lat_deg, -demo_centre.lon_deg, demo_speed_mps * 3600 / geo::metres_per_nautical_mile),
      fmt::format("demo: join them with: fgfs --callsign=ME --multiplay=out,10,{},{} --multiplay=in,10,,5010 "
                  "--aircraft=c172p --lat={} --lon={} --altitude=2000 --vc=100 --in-air",
                  to_string(server.address), server.port, demo_centre.lat_deg, demo_centre.lon_deg)};
}

Demo::Demo(const Endpoint& server) {
  for (int index = 0; index < demo_aircraft; ++index) {
    const flightgear::ClientOptions options{
        .server = server, .callsign = fmt::format("DEMO{}", index + 1), .range_nm = 1};
    auto& client = clients_.emplace_back(options, [index](Time now) { return demo_flight(index, now); });
    std::ignore = client.set_property("engines/engine[0]/rpm", 2300.0);
    std::ignore = client.set_property("controls/lighting/nav-lights", 1.0);
    std::ignore = client.set_property("gear/gear[0]/position-norm", 1.0);
  }
  std::ignore =
      clients_.front().set_property(flightgear::chat_property, "Welcome! Join us on the left wing, 93 knots.");
}

void Demo::advance(Time now, DatagramSink& out) {
  for (flightgear::Client& client : clients_) client.advance(now, out);
}

}  // namespace flockwire::server::fg
