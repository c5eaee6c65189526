#include "protocols/flightgear/gateway/cluster_message.hpp"

#include <flockwire/wire/bytes.hpp>

#include <algorithm>

namespace flockwire::server::fg {
namespace {

enum ClusterFlag : std::uint8_t { on_relays = 1, relayed = 2 };
/// No estimator gives more.
constexpr Duration longest_told_delay = std::chrono::seconds{10};
constexpr std::size_t server_id_offset = 8;

std::uint32_t to_told(Duration delay) {
  return static_cast<std::uint32_t>(std::clamp(delay, Duration{}, longest_told_delay) / std::chrono::microseconds{1});
}

Duration from_told(std::uint32_t delay_us) {
  return std::min<Duration>(std::chrono::microseconds{delay_us}, longest_told_delay);
}

}  // namespace

std::optional<ClusterMessage> ClusterMessage::parse(ByteView bytes) {
  using Basis = motion::DelayEstimate::Basis;
  wire::ByteReader in(bytes);
  const motion::DelayEstimate delay{from_told(in.le<std::uint32_t>()), from_told(in.le<std::uint32_t>()),
                                    std::min(in.le<Basis>(), Basis::typed)};
  const std::uint8_t flags = in.u8();
  if (!in.ok()) return std::nullopt;
  return ClusterMessage{delay, (flags & on_relays) != 0, (flags & relayed) != 0, in.rest()};
}

ByteView ClusterMessage::write(Buffer& buffer) const {
  wire::ByteWriter out(buffer);
  out.le(to_told(delay.delay));
  out.le(to_told(delay.uncertainty));
  out.le(delay.basis);
  out.u8(static_cast<std::uint8_t>((is_on_relays ? on_relays : 0) | (was_relayed ? relayed : 0)));
  out.bytes(message);
  return out.written();
}

Endpoint endpoint_of(cluster::ServerId server) {
  Address::V6 bytes{0x01};
  wire::store<cluster::ServerId, std::endian::big>(&bytes[server_id_offset], server);
  return {Address::v6(bytes), 0};
}

cluster::ServerId server_at(const Endpoint& endpoint) {
  return wire::load<cluster::ServerId, std::endian::big>(&endpoint.address.v6_bytes()[server_id_offset]);
}

}  // namespace flockwire::server::fg
