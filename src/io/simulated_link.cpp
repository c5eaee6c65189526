#include <flockwire/io/simulated_link.hpp>

#include "base/core/random.hpp"

#include <map>

namespace flockwire::io {

struct SimulatedLink::State {
  static constexpr std::size_t max_bytes_in_flight = 16 << 20;
  /// Charged for each datagram, so that empty ones are bounded too.
  static constexpr std::size_t bookkeeping_bytes = 64;

  /// Gilbert's two-state model, with its transitions chosen to give the mean loss and burst length asked for.
  bool loses_next() {
    if (profile.burst <= 1 || profile.loss >= 1) return random.chance(profile.loss);
    const double leave = std::min(1 / profile.burst, (1 - profile.loss) / std::max(profile.loss, 1e-12));
    in_burst = random.chance(in_burst ? 1 - leave : leave * profile.loss / (1 - profile.loss));
    return in_burst;
  }

  Duration draw_delay() {
    const double mean_s = to_seconds(profile.jitter);
    const Duration extra =
        from_seconds(profile.uniform_jitter ? random.uniform(0, 2 * mean_s) : random.exponential(mean_s));
    return profile.delay + extra + (random.chance(profile.reordering) ? profile.reorder_delay : Duration{});
  }

  void carry(ByteView datagram, Time departure) {
    bytes_in_flight += datagram.size() + bookkeeping_bytes;
    in_flight.emplace(departure + draw_delay(), Bytes(datagram.begin(), datagram.end()));
  }

  LinkProfile profile;
  Random random;
  LinkCounters counters;
  bool in_burst = false;
  Time line_free_at = Time::min();
  std::multimap<Time, Bytes> in_flight;
  std::size_t bytes_in_flight = 0;
};

SimulatedLink::SimulatedLink(const LinkProfile& profile, std::uint64_t seed)
    : state_(std::make_unique<State>(State{profile, Random(seed)})) {}
SimulatedLink::SimulatedLink(SimulatedLink&&) noexcept = default;
SimulatedLink& SimulatedLink::operator=(SimulatedLink&&) noexcept = default;
SimulatedLink::~SimulatedLink() = default;

void SimulatedLink::set_profile(const LinkProfile& profile) {
  state_->profile = profile;
}

void SimulatedLink::send(ByteView datagram, Time now) {
  State& link = *state_;
  ++link.counters.offered;
  Time departure = std::max(now, link.line_free_at);
  if (departure - now > link.profile.max_queue || link.bytes_in_flight > State::max_bytes_in_flight) {
    ++link.counters.overflowed;
    return;
  }
  if (link.profile.rate_bytes_per_s > 0) {
    departure += from_seconds(static_cast<double>(datagram.size()) / link.profile.rate_bytes_per_s);
    link.line_free_at = departure;
  }
  if (link.loses_next()) {
    ++link.counters.lost;
    return;
  }
  link.carry(datagram, departure);
  if (link.random.chance(link.profile.duplication)) {
    ++link.counters.duplicated;
    link.carry(datagram, departure);
  }
}

std::optional<Bytes> SimulatedLink::receive(Time now) {
  if (state_->in_flight.empty() || next_arrival() > now) return std::nullopt;
  Bytes datagram = std::move(state_->in_flight.extract(state_->in_flight.begin()).mapped());
  state_->bytes_in_flight -= datagram.size() + State::bookkeeping_bytes;
  ++state_->counters.delivered;
  return datagram;
}

Time SimulatedLink::next_arrival() const {
  return state_->in_flight.empty() ? never : state_->in_flight.begin()->first;
}

const LinkCounters& SimulatedLink::counters() const {
  return state_->counters;
}

}  // namespace flockwire::io
