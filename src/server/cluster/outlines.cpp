#include "server/cluster/outlines.hpp"

#include <algorithm>
#include <utility>

namespace flockwire::server::cluster {

Outlines::Name Outlines::name_of(const world::Track& entity) {
  return {entity.owner.protocol, entity.identity.name.substr(0, Outline::max_name_bytes)};
}

std::vector<Summary> Outlines::summarise(const std::string& server_name) {
  ++round_;
  std::vector<Summary> parts;
  std::map<std::string_view, std::size_t> open_parts;
  for (const auto& [id, entity] : world().entities()) {
    follow_renaming(entity);
    if (entity.traits.sharing != world::Sharing::by_world && entity.traits.sharing != world::Sharing::by_gateway)
      continue;
    const auto [open, is_new] = open_parts.try_emplace(entity.owner.protocol, parts.size());
    if (is_new || parts[open->second].outlines.size() == Summary::max_outlines) {
      open->second = parts.size();
      parts.push_back({server_name, round_, false, entity.owner.protocol});
    }
    parts[open->second].outlines.push_back(Outline::of(entity));
  }
  if (parts.empty()) parts.push_back({server_name, round_});
  parts.back().is_last = true;
  return parts;
}

void Outlines::take(ServerId server, const std::string& source, const Summary& summary, Time now) {
  for (const Outline& outline : summary.outlines) {
    const Name name{summary.protocol, outline.name};
    const auto [first, last] = by_name_.equal_range(name);
    auto entry = std::find_if(first, last, [&](const auto& known) {
      return known.second.server == server && known.second.outline.id == outline.id;
    });
    if (entry == last && by_name_.size() >= max_outlines) {
      ++left_out_;
      continue;
    }
    if (entry == last) entry = by_server_[server].emplace_back(by_name_.insert(last, {name, {.key = ++last_key_}}));
    entry->second = {server, summary.round, outline, source, now, entry->second.key};
    show_or_hide(*entry, now);
  }
  if (summary.is_last) erase_all_but(server, summary.round);
}

void Outlines::forget(ServerId server) {
  erase_all_but(server, std::nullopt);
}

void Outlines::erase_all_but(ServerId server, std::optional<std::uint32_t> round) {
  std::vector<ByName::iterator>& entries = by_server_[server];
  std::erase_if(entries, [&](ByName::iterator entry) {
    if (entry->second.round == round) return false;
    withdraw(entry->second.key);
    by_name_.erase(entry);
    return true;
  });
  if (entries.empty()) by_server_.erase(server);
}

std::size_t Outlines::count(ServerId server) const {
  const auto entries = by_server_.find(server);
  return entries == by_server_.end() ? 0 : entries->second.size();
}

void Outlines::show_or_hide(const ByName::value_type& entry, Time now) {
  const auto& [name, known] = entry;
  const bool is_copy = name.first == unique_protocol_ && &*by_name_.lower_bound(name) != &entry;
  if (is_copy || full_rate_counts_.contains(name)) return withdraw(known.key);
  const world::Description description{.name = name.second,
                                       .model = known.outline.model,
                                       .source = known.source,
                                       .traits = {.sharing = world::Sharing::outline},
                                       .protocol = name.first};
  publish(known.key, description, {{known.heard_at.time_since_epoch(), known.outline.state}, known.heard_at}, now);
}

void Outlines::on_update(const world::Track& entity) {
  if (entity.updates == 1) note_change(full_rate_names_[entity.id] = name_of(entity), 1);
}

void Outlines::on_remove(const world::Track& entity) {
  if (const auto counted = full_rate_names_.extract(entity.id)) note_change(counted.mapped(), -1);
}

void Outlines::follow_renaming(const world::Track& entity) {
  const auto counted = full_rate_names_.find(entity.id);
  if (counted == full_rate_names_.end() || counted->second == name_of(entity)) return;
  note_change(std::exchange(counted->second, name_of(entity)), -1);
  note_change(counted->second, 1);
}

void Outlines::note_change(const Name& name, int by) {
  if ((full_rate_counts_[name] += by) == 0) full_rate_counts_.erase(name);
  if (!by_name_.contains(name)) return;
  unsettled_.push_back(name);
  if (unsettled_.size() == 1) changed_();
}

void Outlines::settle(Time now) {
  for (const Name& name : std::exchange(unsettled_, {})) {
    const auto [first, last] = by_name_.equal_range(name);
    std::for_each(first, last, [&](const auto& entry) { show_or_hide(entry, now); });
  }
}

}  // namespace flockwire::server::cluster
