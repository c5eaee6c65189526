#include "protocols/flightgear/gateway/peer_finder.hpp"

namespace flockwire::server::fg {

PeerFinder::PeerFinder(io::EventLoop& loop, Log& log, Server& server, const Settings& settings)
    : loop_(loop), log_(log), server_(server) {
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
    entry.second.lookup = std::make_unique<io::Lookup>(
        loop_, entry.first, 0, [this, name = entry.first](const Result<Endpoint>& found) { finish(name, found); });
  }
}

void PeerFinder::finish(const std::string& name, const Result<Endpoint>& found) {
  Search& search = searches_.at(name);
  search.running = false;
  if (found) server_.set_peer_address(name, *found);
  if (!found && !search.warned) log_.warning("{}; trying again each minute", found.error().message);
  search.warned = !found;
}

}  // namespace flockwire::server::fg
