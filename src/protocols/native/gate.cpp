#include "protocols/native/gate.hpp"

namespace flockwire::native {
namespace {

/// A cookie is good in the period that it was made in, and in the next.
constexpr Duration cookie_period = std::chrono::seconds{10};
constexpr Duration pending_lifetime = std::chrono::seconds{5};
// A handshake takes two exchanges. These rates also bound the pending table, to 12,000 entries.
constexpr double exchanges_per_s = 2000;
constexpr double exchanges_per_s_by_address = 50;
constexpr double exchange_burst_by_address = 150;
constexpr std::size_t address_buckets = 256;

}  // namespace

Gate::Gate(Setup setup, Counters& counters)
    : setup_(std::move(setup)),
      counters_(counters),
      all_exchanges_(exchanges_per_s, exchanges_per_s),
      exchanges_by_address_(address_buckets, {exchanges_per_s_by_address, exchange_burst_by_address}) {}

std::optional<Gate::Admission> Gate::receive(const Endpoint& from, const Envelope& envelope, Time now,
                                             DatagramSink& out) {
  for (; !expiries_.empty() && expiries_.front().first <= now; expiries_.pop_front()) {
    pending_.erase(expiries_.front().second);
  }
  const Caller caller{from, envelope.token};
  if (envelope.kind == DatagramKind::confirm) return take_confirm(caller, envelope.body, now, out);
  if (envelope.body.size() < question_bytes - envelope_bytes) {
    ++counters_.malformed;
  } else if (envelope.version != wire_version) {
    refuse(caller, Refusal::version, out);
  } else {
    take_hello(caller, envelope.body, now, out);
  }
  return std::nullopt;
}

void Gate::take_hello(const Caller& caller, ByteView body, Time now, DatagramSink& out) {
  const ByteView offered = body.first(sizeof(Cookie));
  const std::int64_t period = now.time_since_epoch() / cookie_period;
  const Cookie cookie = make_cookie(caller, period);
  if (!equal_in_constant_time(offered, cookie) && !equal_in_constant_time(offered, make_cookie(caller, period - 1))) {
    std::array<std::uint8_t, envelope_bytes + sizeof(Cookie)> challenge{};
    wire::ByteWriter writer(challenge);
    put_envelope(writer, DatagramKind::challenge, caller.second);
    writer.bytes(cookie);
    return out.send(caller.first, challenge);
  }
  if (const auto known = pending_.find(caller); known != pending_.end()) {
    return out.send(caller.first, known->second.welcome);
  }
  if (!setup_.has_room(caller.first.address)) return refuse(caller, Refusal::full, out);
  if (!may_exchange_keys(caller.first.address, now)) return;

  Noise noise = start_noise(Noise::Role::responder, setup_.key, KeyPair::generate(), setup_.secret);
  const auto connection = std::bit_cast<ConnectionId>(random_bytes<sizeof(ConnectionId)>());
  const auto answer = noise.read(body.subspan(sizeof(Cookie), first_message_bytes))
                          ? noise.write(encode_welcome({connection, setup_.info}))
                          : std::nullopt;
  if (!answer) {
    ++counters_.unauthentic;
    return;
  }
  const Pending& added =
      pending_[caller] = {noise, connection, make_datagram(DatagramKind::welcome, caller.second, {*answer})};
  expiries_.emplace_back(now + pending_lifetime, caller);
  out.send(caller.first, added.welcome);
}

std::optional<Gate::Admission> Gate::take_confirm(const Caller& caller, ByteView message, Time now, DatagramSink& out) {
  const auto known = pending_.find(caller);
  if (known == pending_.end()) {
    ++counters_.unknown_connection;
    return std::nullopt;
  }
  std::optional<Noise>& noise = known->second.noise;
  if (!noise || !may_exchange_keys(caller.first.address, now)) return std::nullopt;
  if (!setup_.has_room(caller.first.address)) {
    refuse(caller, Refusal::full, out);
    return std::nullopt;
  }
  const auto payload = noise->read(message);
  if (!payload) {
    ++counters_.unauthentic;
    if (setup_.info.needs_secret && !message.empty()) refuse(caller, Refusal::secret, out);
    return std::nullopt;
  }
  Admission admission{known->second.connection, noise->split(), noise->remote_key()};
  noise.reset();
  auto greeting = decode_greeting(*payload);
  if (!greeting) {
    ++counters_.malformed;
    return std::nullopt;
  }
  admission.greeting = std::move(*greeting);
  return admission;
}

Cookie Gate::make_cookie(const Caller& caller, std::int64_t period) const {
  std::array<std::uint8_t, 10> port_and_period{};
  wire::ByteWriter out(port_and_period);
  out.be(caller.first.port);
  out.be(period);
  const Key digest = hmac_sha256(cookie_key_, {caller.first.address.v6_bytes(), port_and_period, caller.second});
  Cookie cookie{};
  std::copy_n(digest.begin(), cookie.size(), cookie.begin());
  return cookie;
}

bool Gate::may_exchange_keys(const Address& address, Time now) {
  const std::uint8_t bucket = hmac_sha256(cookie_key_, {host_of(address).v6_bytes()})[0];
  const bool allowed = exchanges_by_address_[bucket].take(now) && all_exchanges_.take(now);
  if (!allowed) ++counters_.rate_limited;
  return allowed;
}

void Gate::refuse(const Caller& caller, Refusal refusal, DatagramSink& out) {
  ++counters_.refused_clients;
  const std::array reason{static_cast<std::uint8_t>(refusal)};
  out.send(caller.first, make_datagram(DatagramKind::refusal, caller.second, {reason}));
}

}  // namespace flockwire::native
