// What comes from other servers through NATS: envelopes, records, pilots' messages and summaries.

#include "protocols/flightgear/gateway/cluster_message.hpp"
#include "protocols/flightgear/gateway/fgms_text.hpp"
#include "server/cluster/mirror.hpp"
#include "server/cluster/outlines.hpp"
#include "server/cluster/peers.hpp"

namespace {

using namespace flockwire;
using namespace flockwire::server;

struct Alone final : cluster::Cluster, DatagramSink {
  void join(std::string_view /*protocol*/, cluster::Member* /*member*/) override {}
  void send(const Vec3& position_m, ByteView /*message*/) override { cluster::Region::cube_at(position_m).subject(); }
  void send(const Endpoint& /*to*/, ByteView /*datagram*/) override {}
  cluster::Grant ask_for(std::string_view /*callsign*/, Time /*now*/) override { return cluster::Grant::granted; }
  void hold(std::string_view /*callsign*/, Time /*now*/) override {}
  void release(std::string_view /*callsign*/) override {}
  void dispute(std::string_view /*callsign*/, Time /*now*/) override {}
  std::string name_of(cluster::ServerId /*server*/) const override { return "other"; }
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const Time now{std::chrono::hours{500'000}};
  ByteView body{data, size};
  const auto envelope = cluster::take_envelope(body);
  if (!envelope) return 0;
  const cluster::Arrival arrival = cluster::Peers().note(*envelope, {}, now).arrival;

  world::World world;
  const Bans bans;
  Access access;
  Refusals refusals;
  Log log;
  Alone alone;
  fg::Server server({world, bans, access, refusals, log, &alone}, {});
  cluster::Outlines outlines(world, [] {});
  cluster::Mirror mirror(
      world, [](const auto& /*cube*/, const auto& /*record*/) {}, std::bind_front(&Alone::name_of, &alone));

  if (const auto summary = cluster::decode_summary(body)) outlines.take(arrival.server, "cluster other", *summary, now);
  while (const auto record = cluster::take_record(body)) {
    if (record->kind == cluster::RecordKind::member) server.receive_from_cluster(arrival, record->bytes, now, alone);
    if (record->kind == cluster::RecordKind::entity) mirror.take_entity(arrival, record->bytes, now);
    if (record->kind == cluster::RecordKind::removal) mirror.take_removal(arrival, record->bytes);
  }
  outlines.settle(now);
  server.advance(now + std::chrono::seconds{2}, alone);
  fg::player_list(server, "", "");
  return 0;
}
