#include <flockwire/io/virtual_network.hpp>

#include "base/core/random.hpp"

#include <map>
#include <stdexcept>

namespace flockwire::io {

struct VirtualNetwork::State {
  struct Host final : DatagramSink {
    Host(State& owner, const Endpoint& at, Node& attached, Duration offset)
        : network(owner), address(at), node(attached), clock_offset(offset) {}

    void send(const Endpoint& to, ByteView datagram) override { network.send(address, to, datagram); }
    Time deadline() const {
      const Time own = node.next_deadline();
      return own == never ? never : std::max(own, network.time + clock_offset) - clock_offset;
    }

    State& network;
    Endpoint address;
    Node& node;
    Duration clock_offset;
    bool has_input = true;
  };

  /// The sender, the address that it sent to, and the receiver. The last two differ for multicast.
  using Route = std::array<Endpoint, 3>;

  void send(const Endpoint& from, const Endpoint& to, ByteView datagram) {
    if (!to.address.is_multicast()) {
      link({from, to, to}).send(datagram, time);
      return;
    }
    for (const auto& host : hosts) {
      if (host.first.port == to.port) link({from, to, host.first}).send(datagram, time);
    }
  }

  SimulatedLink& link(const Route& route) {
    if (const auto known = links.find(route); known != links.end()) return known->second;
    const auto own = profiles.find({route[0], route[2]});
    return links.try_emplace(route, own == profiles.end() ? profile : own->second, seeds.next()).first->second;
  }

  Time next_event() const {
    Time next = never;
    for (const auto& entry : links) next = std::min(next, entry.second.next_arrival());
    for (const auto& entry : hosts) next = std::min(next, entry.second.has_input ? time : entry.second.deadline());
    return next;
  }

  void step() {
    for (auto& [route, path] : links) {
      while (const auto datagram = path.receive(time)) {
        if (tap) tap(time, route[0], route[1], *datagram);
        const auto found = hosts.find(route[2]);
        if (found == hosts.end()) continue;
        Host& host = found->second;
        host.node.receive(route[0], *datagram, time + host.clock_offset, host);
        host.has_input = true;
      }
    }
    for (auto& [address, host] : hosts) {
      if (std::exchange(host.has_input, false) || host.deadline() <= time)
        host.node.advance(time + host.clock_offset, host);
    }
  }

  LinkProfile profile;
  Random seeds;
  Time time;
  Tap tap;
  std::map<Endpoint, Host> hosts;
  std::map<Route, SimulatedLink> links;
  std::map<std::pair<Endpoint, Endpoint>, LinkProfile> profiles;
};

VirtualNetwork::VirtualNetwork(const LinkProfile& profile, std::uint64_t seed, Time start)
    : state_(std::make_unique<State>(State{profile, Random(seed), start})) {}
VirtualNetwork::~VirtualNetwork() = default;

void VirtualNetwork::attach(const Endpoint& at, Node& node, Duration clock_offset) {
  detach(at);
  state_->hosts.try_emplace(at, *state_, at, node, clock_offset);
}

void VirtualNetwork::detach(const Endpoint& at) {
  state_->hosts.erase(at);
}

void VirtualNetwork::set_profile(const LinkProfile& profile) {
  state_->profile = profile;
  state_->profiles.clear();
  for (auto& entry : state_->links) entry.second.set_profile(profile);
}

void VirtualNetwork::set_profile(const Endpoint& from, const Endpoint& to, const LinkProfile& profile) {
  state_->profiles[{from, to}] = profile;
  for (auto& [route, path] : state_->links) {
    if (route[0] == from && route[2] == to) path.set_profile(profile);
  }
}

void VirtualNetwork::set_tap(Tap tap) {
  state_->tap = std::move(tap);
}

void VirtualNetwork::send(const Endpoint& from, const Endpoint& to, ByteView datagram) {
  state_->send(from, to, datagram);
}

void VirtualNetwork::run_for(Duration span) {
  run_until([] { return false; }, span);
}

bool VirtualNetwork::run_until(const std::function<bool()>& done, Duration limit) {
  constexpr int max_steps_at_one_instant = 1'000'000;
  const Time end = state_->time + limit;
  for (int steps = 0; !done(); ++steps) {
    const Time next = state_->next_event();
    if (next > end) {
      state_->time = end;
      return done();
    }
    if (next > state_->time) steps = 0;
    if (steps > max_steps_at_one_instant) throw std::logic_error("a node's deadline stays in the past after advance()");
    state_->time = next;
    state_->step();
  }
  return true;
}

Time VirtualNetwork::now() const {
  return state_->time;
}

}  // namespace flockwire::io
