#include "protocols/flightgear/gateway/cluster_message.hpp"

#include "base/core/random.hpp"

#include <flockwire/wire/bytes.hpp>

#include <algorithm>

namespace flockwire::server::fg {
namespace {

/// No estimator gives more.
constexpr Duration longest_told_delay = std::chrono::seconds{10};
constexpr std::size_t server_id_offset = 8;

std::uint32_t to_told(Duration delay) {
  return static_cast<std::uint32_t>(std::clamp(delay, Duration{}, longest_told_delay) / std::chrono::microseconds{1});
}

Duration from_told(std::uint32_t delay_us) {
  return std::min<Duration>(std::chrono::microseconds{delay_us}, longest_told_delay);
}

/// It is the same on every machine, which std::hash is not.
std::uint32_t relay_hash(const Endpoint& relay) {
  std::uint64_t hash = relay.port;
  for (const std::uint8_t byte : relay.address.v6_bytes()) hash = mix_bits(hash + byte);
  return static_cast<std::uint32_t>(hash);
}

}  // namespace

void RelaySet::add(const Endpoint& relay) {
  if (count < most) hashes.at(count++) = relay_hash(relay);
}

bool RelaySet::contains(const Endpoint& relay) const {
  return count == most || std::ranges::count(std::span(hashes).first(count), relay_hash(relay)) > 0;
}

std::optional<ClusterMessage> ClusterMessage::parse(ByteView bytes) {
  using Basis = motion::DelayEstimate::Basis;
  wire::ByteReader in(bytes);
  const motion::DelayEstimate delay{from_told(in.le<std::uint32_t>()), from_told(in.le<std::uint32_t>()),
                                    std::min(in.le<Basis>(), Basis::typed)};
  ClusterMessage parsed{delay, in.u8() != 0, {in.u8()}};
  if (parsed.relays.count > RelaySet::most) return std::nullopt;
  for (std::uint32_t& hash : std::span(parsed.relays.hashes).first(parsed.relays.count)) hash = in.le<std::uint32_t>();
  parsed.message = in.rest();
  return in.ok() ? std::optional(parsed) : std::nullopt;
}

ByteView ClusterMessage::write(Buffer& buffer) const {
  wire::ByteWriter out(buffer);
  out.le(to_told(delay.delay));
  out.le(to_told(delay.uncertainty));
  out.le(delay.basis);
  out.u8(was_relayed ? 1 : 0);
  out.u8(relays.count);
  for (const std::uint32_t hash : std::span(relays.hashes).first(relays.count)) out.le(hash);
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
