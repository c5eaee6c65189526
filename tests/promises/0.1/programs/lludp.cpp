#include "check.h"
#include "pair.hpp"

#include <flockwire/lludp/host.hpp>
#include <flockwire/lludp/object_motion.hpp>
#include <flockwire/lludp/packet.hpp>
#include <flockwire/lludp/scene.hpp>

using namespace flockwire;
using namespace std::chrono_literals;

int main() {
  const lludp::Credentials login{.circuit_code = 42, .session_id = {{1}}, .agent_id = {{2}}};
  lludp::HostEvents server_events;
  server_events.admit = [&](const Endpoint&, const lludp::Credentials& offered) {
    return offered == login ? lludp::Admission::untrusted : lludp::Admission::refused;
  };
  std::string region;
  std::optional<lludp::CloseReason> closed;
  lludp::HostEvents client_events;
  client_events.joined = [&](const Endpoint&, const lludp::Region& joined) { region = joined.name; };
  client_events.closed = [&](const Endpoint&, lludp::CloseReason reason) { closed = reason; };
  const auto server = *lludp::Host::create(lludp::builtin_template(), {.region = {{.name = "Sandbox"}}}, server_events);
  const auto client = *lludp::Host::create(lludp::builtin_template(), {}, client_events);
  Pair pair(*server, *client);
  CHECK(client->connect(Pair::first_at, login, pair.now).ok());
  pair.run_for(1s);
  CHECK(region == "Sandbox" && server->status(Pair::second_at)->joined && server->counters().malformed == 0);
  client->log_out(Pair::first_at);
  pair.run_for(1s);
  CHECK(closed == lludp::CloseReason::logged_out);

  Bytes datagram(lludp::max_send_bytes);
  datagram.resize(*lludp::write_packet({.sequence = 7, .reliable = true, .wire_id = 2}, datagram));
  CHECK(datagram == Bytes{0x40, 0, 0, 0, 7, 0, 2} && lludp::PacketReader().read(datagram)->sequence == 7);

  std::string terse;
  lludp::write_terse_update({.local_id = 9, .motion = {.position_m = {1, 2, 3}}}, terse);
  CHECK(lludp::read_terse_update(terse)->motion.position_m == Vec3{1, 2, 3});
  CHECK(!lludp::Scene().predict(9, pair.now));
}
