#include "protocols/flightgear/gateway/peer_finder.hpp"

#include "io/host_and_port.hpp"

#include <algorithm>
#include <functional>
#include <utility>

namespace flockwire::server::fg {

PeerFinder::PeerFinder(io::EventLoop& loop, Log& log, Server& server, const Settings& settings, const Address& bound)
    : loop_(loop), log_(log), server_(server), bound_(bound) {
  for (const auto* names : {&settings.relays, &settings.crossfeeds}) {
    for (const std::string& name : *names) {
      if (!Endpoint::parse(name)) searches_.try_emplace(name);
    }
  }
  if (!searches_.empty()) look_up_all();
}

void PeerFinder::look_up_all() {
  timer_.set(io::now() + std::chrono::minutes{1});
  for (auto& entry : searches_) {
    if (std::exchange(entry.second.running, true)) continue;
    const std::string& name = entry.first;
    entry.second.lookup = std::make_unique<io::Lookup>(
        loop_, [name] { return io::resolve_all(name, 0); },
        [this, name](const io::Lookup::Found& found) { take_addresses(name, found); });
  }
}

/// Those that our socket can send to. The one in use comes first, so that it stays while it works.
std::vector<Endpoint> PeerFinder::candidates_among(std::vector<Endpoint> all,
                                                   const std::optional<Endpoint>& chosen) const {
  const auto in_reach = [this](const Endpoint& to) {
    return bound_ == Address{} || bound_.is_v4() == to.address.is_v4();
  };
  if (std::any_of(all.begin(), all.end(), in_reach)) std::erase_if(all, std::not_fn(in_reach));
  std::stable_partition(all.begin(), all.end(), [&chosen](const Endpoint& to) { return to == chosen; });
  return all;
}

void PeerFinder::take_addresses(const std::string& name, const io::Lookup::Found& found) {
  Search& search = searches_.at(name);
  if (!found && !search.warned) log_.warning("{}; trying again each minute", found.error().message);
  search.warned = !found;
  search.running = found.ok();
  if (!found) return;

  const std::vector<Endpoint> candidates = candidates_among(*found, search.chosen);
  server_.set_peer_address(name, candidates.front(), *found);
  const auto choose = [candidates] {
    return std::vector{io::choose_receiver(candidates, flightgear::make_ping({}, {}).bytes())};
  };
  search.lookup =
      std::make_unique<io::Lookup>(loop_, choose, [this, &search, name, all = *found](const io::Lookup::Found& one) {
        search.running = false;
        search.chosen = one->front();
        server_.set_peer_address(name, one->front(), all);
      });
}

}  // namespace flockwire::server::fg
