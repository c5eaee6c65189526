#include "protocols/native/server_handshake.hpp"

namespace flockwire::native {
namespace {

/// A cookie is good in the period that it was made in, and in the next.
constexpr Duration cookie_period = std::chrono::seconds{10};
constexpr Duration pending_lifetime = std::chrono::seconds{5};
// A handshake takes two exchanges. These rates also bound the pending table, to 12,000 entries.
constexpr double exchanges_per_s = 2000;
constexpr double exchanges_per_s_by_address = 50;
constexpr double exchange_burst_by_address = 150;
/// One for each value of a byte of the hash.
constexpr std::size_t address_buckets = 256;

}  // namespace

ServerHandshake::ServerHandshake(Setup setup, Counters& counters)
    : setup_(std::move(setup)),
      counters_(counters),
      all_exchanges_(exchanges_per_s, exchanges_per_s),
      exchanges_by_address_(address_buckets, {exchanges_per_s_by_address, exchange_burst_by_address}) {}

void ServerHandshake::receive(const Endpoint& from, const Envelope& envelope, Time now, DatagramSink& out) {
  for (; !expiries_.empty() && expiries_.front().first <= now; expiries_.pop_front()) {
    pending_.erase(expiries_.front().second);
  }
  const Attempt attempt{from, envelope.token};
  if (envelope.kind == DatagramKind::confirm) return take_confirm(attempt, envelope.body, now, out);
  if (envelope.body.size() < request_bytes - envelope_bytes) return count_drop(counters_.malformed);
  if (envelope.version != wire_version) return refuse(attempt, Refusal::version, out);
  take_hello(attempt, envelope.body, now, out);
}

void ServerHandshake::take_hello(const Attempt& attempt, ByteView body, Time now, DatagramSink& out) {
  const ByteView offered = body.first(sizeof(Cookie));
  const std::int64_t period = now.time_since_epoch() / cookie_period;
  const Cookie cookie = make_cookie(attempt, period);
  if (!equal_in_constant_time(offered, cookie) && !equal_in_constant_time(offered, make_cookie(attempt, period - 1))) {
    std::array<std::uint8_t, envelope_bytes + sizeof(Cookie)> challenge{};
    wire::ByteWriter writer(challenge);
    put_envelope(writer, DatagramKind::challenge, attempt.second);
    writer.bytes(cookie);
    return out.send(attempt.first, challenge);
  }
  if (const auto known = pending_.find(attempt); known != pending_.end()) {
    return out.send(attempt.first, known->second.welcome);
  }
  if (!setup_.has_room(attempt.first.address)) return refuse(attempt, Refusal::full, out);
  if (!may_exchange_keys(attempt.first.address, now)) return;

  Noise noise = start_noise(Noise::Role::responder, setup_.key, KeyPair::generate(), setup_.secret);
  const auto connection = std::bit_cast<ConnectionId>(random_bytes<sizeof(ConnectionId)>());
  const auto answer = noise.read(body.subspan(sizeof(Cookie), first_message_bytes))
                          ? noise.write(encode_fields<Welcome>({connection, setup_.info}))
                          : std::nullopt;
  if (!answer) return count_drop(counters_.unauthentic);
  const Pending& added =
      pending_[attempt] = {noise, connection, make_datagram(DatagramKind::welcome, attempt.second, {*answer})};
  expiries_.emplace_back(now + pending_lifetime, attempt);
  out.send(attempt.first, added.welcome);
}

void ServerHandshake::take_confirm(const Attempt& attempt, ByteView message, Time now, DatagramSink& out) {
  const auto known = pending_.find(attempt);
  if (known == pending_.end()) return count_drop(counters_.unknown_connection);
  if (known->second.found_full) return refuse(attempt, Refusal::full, out);
  std::optional<Noise>& noise = known->second.noise;
  if (!noise || !may_exchange_keys(attempt.first.address, now)) return;
  if (!setup_.has_room(attempt.first.address)) return refuse(attempt, Refusal::full, out);
  const auto payload = noise->read(message);
  if (!payload) {
    if (setup_.info.needs_secret && !message.empty()) refuse(attempt, Refusal::secret, out);
    return count_drop(counters_.unauthentic);
  }
  const Noise finished = *std::exchange(noise, std::nullopt);
  const auto greeting = decode_fields<Greeting>(*payload);
  if (!greeting) return count_drop(counters_.malformed);
  if (setup_.admit(attempt.first, {known->second.connection, finished.split(), finished.remote_key(), *greeting}, out))
    return;
  known->second.found_full = true;
  refuse(attempt, Refusal::full, out);
}

bool ServerHandshake::awaits_confirm(const Endpoint& from, ConnectionId connection) const {
  for (auto entry = pending_.lower_bound({from, {}}); entry != pending_.end() && entry->first.first == from; ++entry) {
    if (entry->second.connection == connection && entry->second.noise) return true;
  }
  return false;
}

Cookie ServerHandshake::make_cookie(const Attempt& attempt, std::int64_t period) const {
  std::array<std::uint8_t, sizeof attempt.first.port + sizeof period> port_and_period{};
  wire::ByteWriter out(port_and_period);
  out.be(attempt.first.port);
  out.be(period);
  const Key digest = hmac_sha256(cookie_key_, {attempt.first.address.v6_bytes(), port_and_period, attempt.second});
  wire::ByteReader in(digest);
  return get_array<sizeof(Cookie)>(in);
}

bool ServerHandshake::may_exchange_keys(const Address& address, Time now) {
  const std::uint8_t bucket = hmac_sha256(cookie_key_, {host_of(address).v6_bytes()})[0];
  const bool allowed = exchanges_by_address_[bucket].take(now) && all_exchanges_.take(now);
  if (!allowed) ++counters_.rate_limited;
  return allowed;
}

void ServerHandshake::refuse(const Attempt& attempt, Refusal refusal, DatagramSink& out) {
  ++counters_.refused_clients;
  const std::array reason{static_cast<std::uint8_t>(refusal)};
  out.send(attempt.first, make_datagram(DatagramKind::refusal, attempt.second, {reason}));
}

}  // namespace flockwire::native
