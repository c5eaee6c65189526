#include "protocols/native/mirror.hpp"

#include "base/core/text.hpp"

#include <fmt/core.h>

namespace flockwire::native {

Result<> Mirror::check_may_spawn() const {
  if (!terms) return Error{"not connected"};
  if (!terms->may_spawn) return Error{"the server does not let this client spawn entities"};
  if (owned_ >= terms->max_entities) {
    return Error{fmt::format("the server lets this client own {} entities", terms->max_entities)};
  }
  return {};
}

void Mirror::on_publish(Item& item) {
  ++owned_;
  waiting_.push_back(item.source);
}

void Mirror::on_user_remove(Item& item) {
  if (item.tenure > 0) removals.push_back({item.entity.id, item.tenure});
  stop_publishing(item);
}

void Mirror::stop_publishing(Item& item) {
  if (!item.source) return;
  --owned_;
  item.source->removed = changed = true;
  std::erase(waiting_, item.source);
  item.source.reset();
}

void Mirror::begin_round(SnapshotSender& sender) {
  const Tick tick = next_tick++;
  std::erase_if(waiting_, [&](const std::shared_ptr<Source>& source) { return sender.add(source, tick); });
  changed = !waiting_.empty();
  // Only the congestion window limits what a client sends.
  sender.begin_round(tick, 1e12);
}

void Mirror::on_change(Replica& replica, SnapshotReceiver::Change change) {
  ++counters.updates_received;
  Item* item = replica.item != nullptr ? replica.item : find(replica.id);
  if (item != nullptr && item->replica != nullptr && item->replica != &replica) return;
  if ((change.parts >> description_part & 1) != 0) {
    if (const auto description = decode_description(replica.parts[description_part])) {
      redefine(replica, *description, change);
    }
  } else if (item != nullptr && !item->source) {
    if (change.moved) set_motion(*item, replica.history[0].motion);
    copy_parts(*item, replica, change.parts);
    if (report_updates) report(Event::Kind::updated, *item);
  }
}

void Mirror::redefine(Replica& replica, const Description& description, SnapshotReceiver::Change change) {
  Item* item = find(replica.id);
  if (description.owner == self) {
    // Tenure 0 is the echo of our own spawn, which we may since have removed.
    const bool handed_to_us = std::exchange(replica.handled_tenure, description.tenure) != description.tenure;
    if (handed_to_us && description.tenure > 0) return adopt(replica, description);
    if (item != nullptr) item->link(replica);
    return;
  }
  const bool appeared = item == nullptr;
  if (appeared) item = &insert(replica.id);
  const bool transferred = !appeared && item->entity.owner != description.owner;
  item->link(replica);
  stop_publishing(*item);
  set_description(*item, description);
  set_motion(*item, replica.history[0].motion);
  copy_parts(*item, replica, all_parts);
  if (appeared || transferred) report(appeared ? Event::Kind::appeared : Event::Kind::transferred, *item);
  if (!appeared && report_updates && (change.moved || !transferred)) report(Event::Kind::updated, *item);
}

void Mirror::adopt(Replica& replica, const Description& description) {
  const bool appeared = find(replica.id) == nullptr;
  Item& item = appeared ? insert(replica.id) : *find(replica.id);
  item.link(replica);
  stop_publishing(item);
  publish(item, description, replica.history[0].motion);
  copy_parts(item, replica, all_parts);
  if (appeared) report(Event::Kind::appeared, item);
  report(Event::Kind::transferred, item);
}

void Mirror::on_remove(const Replica& replica) {
  Item* item = replica.item;
  if (item == nullptr) return;
  if (item->source) return give_up(*item, control::taken_away);
  report(Event::Kind::vanished, *item);
  erase(*item);
}

void Mirror::revoke(EntityId id, std::string_view reason) {
  if (Item* item = find(id); item != nullptr && item->replica == nullptr) give_up(*item, reason);
}

void Mirror::give_up(Item& item, std::string_view reason) {
  report(Event::Kind::revoked, item).reason = printable(reason);
  stop_publishing(item);
  erase(item);
}

void Mirror::clear() {
  terms.reset();
  while (!list.empty()) {
    Item& item = *find(list.back()->id);
    if (!item.source) report(Event::Kind::vanished, item);
    stop_publishing(item);
    erase(item);
  }
}

}  // namespace flockwire::native
