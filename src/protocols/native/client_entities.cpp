#include "protocols/native/client_entities.hpp"

#include "base/core/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace flockwire::native {
namespace {

/// Beyond this many, entities vanish as soon as they are removed.
constexpr std::size_t max_departures = 4096;
/// An entity with a longer gap than both of these is one that is seldom updated, such as a rocket. It is extrapolated,
/// and must not hold back the view of all the others.
constexpr Duration longest_loss = std::chrono::milliseconds{250};
constexpr int rounds_in_longest_loss = 4;
constexpr std::size_t max_predictions = 256;
/// No client has this id, so it serves as the creator of predicted spawns.
constexpr ClientId predictions_creator{UINT32_MAX};

}  // namespace

Result<> ClientEntities::check_may_spawn() const {
  if (!terms) return Error{"not connected", ErrorCode::not_connected};
  if (!terms->may_spawn) return Error{"the server does not let this client spawn entities", ErrorCode::not_permitted};
  if (owned_ >= terms->max_entities) {
    return Error{fmt::format("the server lets this client own {} entities", terms->max_entities),
                 ErrorCode::limit_reached};
  }
  return {};
}

void ClientEntities::on_publish(Entry& entry) {
  ++owned_;
  waiting_.push_back(entry.source);
}

void ClientEntities::remove(Entry& entry) {
  // Snapshots carry the removal, after the last state, unless the entity has no slot in them yet.
  const bool has_slot = std::find(waiting_.begin(), waiting_.end(), entry.source) == waiting_.end();
  if (entry.epoch > 0 && !has_slot) removals.push_back({entry.entity.id, entry.epoch});
  entry.source->ended = true;
  erase(entry);
}

void ClientEntities::erase(Entry& entry) {
  stop_publishing(entry);
  predictions_.erase(entry.entity.id);
  record(entry, /*removed=*/true);
  table.erase(entry);
}

void ClientEntities::stop_publishing(Entry& entry) {
  if (!entry.source) return;
  --owned_;
  entry.source->removed = changed = true;
  std::erase(waiting_, entry.source);
  entry.source.reset();
}

void ClientEntities::begin_round(SnapshotSender& sender) {
  const Round round = coming_round++;
  std::erase_if(waiting_, [&](const std::shared_ptr<Source>& source) { return sender.add(source, round); });
  changed = !waiting_.empty();
  // Only the congestion window limits what a client sends.
  sender.begin_round(round, 1e12);
}

void ClientEntities::on_change(Replica& replica, ReplicaChange change) {
  if (view_delay && change.moved) time_update(replica.history);
  Entry* entry = replica.entry != nullptr ? replica.entry : table.find(replica.id);
  if (entry != nullptr && entry->kept) vanish(*std::exchange(entry, nullptr));
  if (entry != nullptr && entry->replica != nullptr && entry->replica != &replica) return;
  if ((change.parts >> description_part & 1) != 0) {
    if (const auto description = decode_fields<Description>(replica.parts[description_part])) {
      redefine(replica, *description, change);
    }
  } else if (entry != nullptr && !entry->source) {
    if (change.moved) set_motion(*entry, replica.history[0].motion);
    copy_parts(*entry, replica, change.parts);
    if (report_updates) report(Event::Kind::updated, *entry);
  }
  count_update(replica, change);
}

// The view needed this update as soon as it had passed the one before.
void ClientEntities::time_update(const History& history) {
  if (history.size() < 2 || history[1].motion.at_rest()) return;
  const Duration gap = history[0].motion.stamp() - history[1].motion.stamp();
  if (gap > std::max(longest_loss, rounds_in_longest_loss * round_interval)) return;
  view_delay->observe(to_stamp(now) - history[1].motion.stamp(), now);
}

void ClientEntities::redefine(Replica& replica, const Description& description, ReplicaChange change) {
  Entry* entry = table.find(replica.id);
  const bool ours = description.owner == self;
  if (entry != nullptr) entry->link(replica);
  // Epoch 0 is the echo of our own spawn, which we may since have removed. Any other epoch is taken over only once.
  if (ours && (std::exchange(replica.handled_epoch, description.epoch) == description.epoch || description.epoch == 0))
    return;
  const bool appeared = entry == nullptr;
  const bool transferred = ours || (!appeared && entry->entity.owner != description.owner);
  if (appeared) (entry = &table.insert(replica.id))->link(replica);
  const EntityId predicted = appeared ? replace_prediction(*entry, description, replica.history[0].motion) : EntityId{};
  stop_publishing(*entry);
  if (ours) {
    publish(*entry, description, replica.history[0].motion);
  } else {
    set_description(*entry, description);
    if (change.moved || appeared || transferred) set_motion(*entry, replica.history[0].motion);
  }
  copy_parts(*entry, replica, all_parts);
  if (appeared) report(Event::Kind::appeared, *entry).predicted = predicted;
  if (transferred) report(Event::Kind::transferred, *entry);
  if (!ours && !appeared && report_updates && (change.moved || !transferred)) report(Event::Kind::updated, *entry);
}

void ClientEntities::on_remove(const Replica& replica) {
  Entry* entry = replica.entry;
  if (entry == nullptr) return;
  if (entry->source) return give_up(*entry, control::taken_away());
  // It stays for a round, as it would have if the last state and the removal had come one after the other, and until
  // the view has reached that state.
  Time leaves = replica.changed_last ? now + round_interval : now;
  if (view_delay && !entry->ahead)
    leaves = std::max(leaves, std::min(entry->entity.sampled_at, now) + view_delay->value() + round_interval);
  if (leaves <= now || departures_.size() >= max_departures) return vanish(*entry);
  entry->kept = std::make_unique<Replica>(replica);
  entry->link(*entry->kept);
  departures_.emplace(leaves, replica.id);
}

void ClientEntities::finish_departures() {
  while (next_departure() <= now) {
    Entry* entry = table.find(departures_.extract(departures_.begin()).mapped());
    if (entry == nullptr || !entry->kept) continue;
    if (predictions_.contains(entry->entity.id)) {
      give_up(*entry, {"the server did not spawn it", ErrorCode::not_found});
    } else {
      vanish(*entry);
    }
  }
}

Result<EntityId> ClientEntities::add_prediction(const world::Identity& identity, const Motion& motion,
                                                std::int64_t tick, Time expires) {
  if (predictions_.size() >= max_predictions) {
    return Error{fmt::format("{} predicted spawns are waiting for the server", max_predictions),
                 ErrorCode::limit_reached};
  }
  Entry& entry = table.insert(table.new_id(predictions_creator));
  entry.kept = std::make_unique<Replica>(Replica{.id = entry.entity.id});
  entry.kept->history.put({1, motion});
  entry.link(*entry.kept);
  entry.ahead = true;
  set_description(entry, {.identity = identity});
  set_motion(entry, motion);
  predictions_[entry.entity.id] = tick;
  departures_.emplace(expires, entry.entity.id);
  return entry.entity.id;
}

EntityId ClientEntities::replace_prediction(Entry& entry, const Description& description, const Motion& motion) {
  const auto& key = description.marks.spawn_key;
  if (!key || key->client != self) return {};
  // One tick may spawn several, as a shotgun does. Each takes the prediction that is nearest to it.
  const Kinematics real = dequantise(motion, position_step_m);
  Entry* nearest = nullptr;
  double nearest_m = HUGE_VAL;
  for (const auto& [id, tick] : predictions_) {
    Entry* candidate = table.find(id);
    if (tick != key->tick || candidate->entity.identity.model != description.identity.model) continue;
    const Kinematics guess = extrapolate(to_sample(candidate->history()[0].motion, position_step_m), motion.stamp());
    // At the muzzle they are all in one place, so their velocities count too, as a second's travel.
    const double apart_m =
        glm::distance(guess.position_m, real.position_m) + glm::distance(guess.velocity_mps, real.velocity_mps);
    if (apart_m >= nearest_m) continue;
    nearest = candidate;
    nearest_m = apart_m;
  }
  if (nearest == nullptr) return {};
  const EntityId id = nearest->entity.id;
  entry.drawn = std::move(nearest->drawn);
  entry.ahead = true;
  erase(*nearest);
  return id;
}

void ClientEntities::take_private(const control::Private& state) {
  private_states.erase(state.entity);
  if (state.payload.empty() || private_states.size() >= max_slots) return;
  decode_payload(bytes_of(state.payload), messages, clock_offset, private_states[state.entity]);
}

void ClientEntities::vanish(Entry& entry) {
  report(Event::Kind::vanished, entry);
  erase(entry);
}

void ClientEntities::revoke(EntityId id, const Error& reason) {
  if (Entry* entry = table.find(id); entry != nullptr && entry->replica == nullptr) give_up(*entry, reason);
}

void ClientEntities::give_up(Entry& entry, const Error& reason) {
  Event& event = report(Event::Kind::revoked, entry);
  event.reason = printable(reason.message);
  event.code = reason.code;
  erase(entry);
}

void ClientEntities::clear() {
  terms.reset();
  release_messages(ClientId::server);
  private_states.clear();
  while (!table.list().empty()) {
    Entry& entry = *table.find(table.list().back()->id);
    if (!entry.source) report(Event::Kind::vanished, entry);
    erase(entry);
  }
}

}  // namespace flockwire::native
