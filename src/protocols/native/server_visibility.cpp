// The server's calls that keep things from clients: hidden entities and private state.

#include "protocols/native/server_entities.hpp"

#include <algorithm>

namespace flockwire::native {

Result<> Server::set_visible(EntityId id, bool visible) {
  auto& s = static_cast<ServerEntities&>(common());
  const Entry* entry = s.table.find(id);
  if (entry == nullptr) return s.find_owned(id).error();
  Source& source = *entry->source;
  if (source.hidden != visible && source.exceptions.empty()) return {};
  source.restricted = source.hidden = !visible;
  source.exceptions.clear();
  for (const auto& [client, remote] : s.roster.clients()) remote->view.invalidate();
  return {};
}

Result<> Server::set_visible(EntityId id, ClientId client, bool visible) {
  auto& s = static_cast<ServerEntities&>(common());
  const Entry* entry = s.table.find(id);
  if (entry == nullptr) return s.find_owned(id).error();
  RemoteClient* remote = s.roster.find(client);
  if (remote == nullptr) return no_such_client(client);
  Source& source = *entry->source;
  std::vector<ClientId>& exceptions = source.exceptions;
  const auto place = std::lower_bound(exceptions.begin(), exceptions.end(), client);
  const bool listed = place != exceptions.end() && *place == client;
  if (listed == (visible == source.hidden)) return {};
  if (listed) {
    exceptions.erase(place);
  } else {
    exceptions.insert(place, client);
  }
  if (exceptions.size() > s.roster.clients().size()) {
    std::erase_if(exceptions, [&](ClientId other) { return s.roster.find(other) == nullptr; });
  }
  source.restricted = source.hidden || !exceptions.empty();
  remote->view.invalidate();
  return {};
}

Result<> Server::set_private(EntityId id, const Payload& state) {
  auto& s = static_cast<ServerEntities&>(common());
  const Entry* entry = s.table.find(id);
  if (entry == nullptr) return s.find_owned(id).error();
  if (auto fits = check_size(state, "private state", max_state_bytes); !fits) return fits;
  if (auto encoded = encode_payload(state, s.messages, s.scratch); !encoded) return encoded;
  Payload& kept = s.private_states[id];
  const bool same = kept.type == state.type && kept.bytes == state.bytes;
  if (!same) kept = state;
  if (is_blank(kept)) s.private_states.erase(id);
  if (!same) s.touch_private(*entry);
  return {};
}

}  // namespace flockwire::native
