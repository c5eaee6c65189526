#include "protocols/native/member.hpp"

#include <fmt/core.h>

namespace flockwire::native {
namespace {

using namespace std::chrono_literals;

/// A little under 100 ms, so that it is every round at 10 Hz.
constexpr Duration view_refresh_interval = 90ms;
/// Long enough to send a large template over a poor link.
constexpr Duration refusal_patience = 8s;
// How far from the server's time a client may date its motion.
constexpr Duration oldest_stamp = 10s;
constexpr Duration newest_stamp = 250ms;

}  // namespace

Authority::Authority(const ServerOptions& given)
    : State(given.messages, given.report_updates), options(given), index(given.cell_m) {
  position_step_m = given.position_step_m;
}

Result<> Authority::check_may_spawn() const {
  if (items.size() < options.max_entities) return {};
  return Error{fmt::format("the world is full, at {} entities", options.max_entities)};
}

void Authority::on_publish(Item& item) {
  index.add(item.source);
  if (Member* owner = find_member(item.entity.owner)) owner->own(item);
}

void Authority::on_user_remove(Item& item) {
  warn_creator(item);
  unlist(item);
}

// Snapshots tell an owner of its loss only if one has introduced the entity to it, which for its own spawn may never
// be.
void Authority::warn_creator(const Item& item) const {
  if (Member* owner = item.tenure == 0 ? find_member(item.entity.owner) : nullptr) {
    owner->connection().send_control(
        control::encode(control::Revoke{item.entity.id, std::string(control::taken_away)}));
  }
}

Member* Authority::find_member(ClientId id) const {
  const auto found = ready_members.find(id);
  return found == ready_members.end() ? nullptr : found->second;
}

void Authority::hand_over(Item& item, ClientId to) {
  warn_creator(item);
  if (Member* owner = find_member(item.entity.owner)) owner->disown(item);
  item.source->hand_over(to, next_tick);
  set_description(item, {to, item.tenure + 1, item.entity.identity});
  if (Member* owner = find_member(to)) owner->own(item);
}

void Authority::unlist(Item& item) {
  if (Member* owner = find_member(item.entity.owner)) owner->disown(item);
  index.remove(*item.source);
}

void Authority::vanish(Item& item) {
  report(Event::Kind::vanished, item);
  unlist(item);
  erase(item);
}

Member::Member(Authority& authority, ClientInfo client, const Connection::Setup& setup)
    : authority_(authority), info_(std::move(client)), connection_(setup, *this, authority.counters, authority.now) {}

ClientInfo Member::info() const {
  return {info_.id, info_.name, info_.key, connection_.peer(), allowance_};
}

void Member::accept(const Allowance& allowance) {
  allowance_ = allowance;
  allowance_.max_entities = std::min(allowance.max_entities, control::max_owned_entities);
  accepted_ = true;
  connection_.snapshots().configure(id(), max_slots);
  connection_.replicas().limit_slots(allowance_.max_entities);
  connection_.send_control(control::encode(control::Accept{id(), allowance_.may_spawn, allowance_.max_entities}));
}

void Member::refuse(const control::Message& why) {
  ++authority_.counters.refused_clients;
  connection_.send_control(control::encode(why));
  connection_.close("the server refused this client", refusal_patience);
}

void Member::set_interest(const Interest& interest, bool imposed) {
  if (interest_imposed_ && !imposed) return;
  interest_imposed_ = imposed;
  view_is_stale_ = view_is_stale_ || interest.range_m != interest_.range_m;
  interest_ = interest;
}

void Member::begin_round(Tick tick, Duration since_last) {
  if (!ready_ && authority_.now - admitted_at_ > authority_.options.timeout) {
    connection_.close("the client never said that it was ready", {});
  }
  if (!takes_snapshots()) return;
  refresh_view(tick);
  connection_.snapshots().begin_round(tick, allowance_.bytes_per_s * to_seconds(since_last));
}

void Member::refresh_view(Tick tick) {
  InterestIndex::View view{id(), interest_.centre_m, interest_.range_m, owned_keys_};
  if (const auto limit = allowance_.max_range_m) view.range_m = std::min(view.range_m.value_or(*limit), *limit);
  const bool due = view.range_m ? authority_.now - view_refreshed_ >= view_refresh_interval
                                : additions_seen_ != authority_.index.additions();
  if (!due && !view_is_stale_) return;
  if (const Item* followed = authority_.find(interest_.around)) {
    view.centre_m = interest_.centre_m = followed->entity.state.position_m;
  }
  const bool complete = authority_.index.refresh(view, connection_.snapshots(), tick);
  view_is_stale_ = !complete && !view.range_m;
  view_refreshed_ = authority_.now;
  additions_seen_ = authority_.index.additions();
}

void Member::own(const Item& item) {
  owned_.push_back(item.entity.id);
  owned_keys_.push_back(*item.source->key);
  view_is_stale_ = true;
}

void Member::disown(const Item& item) {
  // From the back, where release_entities() takes them.
  const auto index =
      static_cast<std::size_t>(owned_.rend() - std::find(owned_.rbegin(), owned_.rend(), item.entity.id)) - 1;
  owned_[index] = owned_.back();
  owned_keys_[index] = owned_keys_.back();
  owned_.pop_back();
  owned_keys_.pop_back();
}

void Member::release_entities() {
  while (!owned_.empty()) {
    Item& item = *authority_.find(owned_.back());
    if (creator_of(item.entity.id) == id()) {
      authority_.vanish(item);
    } else {
      authority_.hand_over(item, ClientId::server);
      authority_.report(Event::Kind::transferred, item);
    }
  }
}

void Member::on_message(std::uint8_t channel, ByteView message) {
  if (channel != control_channel) {
    if (!is_trusted_payload(message, authority_.messages)) return authority_.report_message(id(), channel, message);
    ++authority_.counters.refused_changes;
    return;
  }
  const auto decoded = message.size() <= max_chunk_bytes ? control::decode(message) : std::nullopt;
  if (const auto* removal = decoded ? std::get_if<control::Remove>(&*decoded) : nullptr) {
    if (Item* item = owned_item(removal->entity, removal->tenure)) authority_.vanish(*item);
    return;
  }
  const Interest* interest = decoded ? std::get_if<Interest>(&*decoded) : nullptr;
  if (interest == nullptr) return connection_.close("a control message broke the protocol's rules", {});
  set_interest(*interest, false);
  if (accepted_ && connection_.open() && !std::exchange(ready_, true)) authority_.on_ready(*this);
}

void Member::on_change(Replica& replica, SnapshotReceiver::Change change) {
  const bool first = !replica.handled_tenure;
  std::optional<Description> description;
  if (first || (change.parts >> description_part & 1) != 0) {
    description = decode_description(replica.parts[description_part]);
    if (!description) return connection_.close("an entity's description broke the protocol's rules", {});
    description->owner = id();
    if (first) replica.handled_tenure = description->tenure;
    description->tenure = *replica.handled_tenure;
    if (first && description->tenure == 0 && authority_.find(replica.id) == nullptr)
      return spawn(replica, *description);
  }
  Item* item = owned_item(replica.id, replica.handled_tenure);
  if (item == nullptr) {
    ++authority_.counters.refused_changes;
    return;
  }
  if (description) authority_.set_description(*item, *description);
  if (change.moved) authority_.set_motion(*item, latest_motion(replica));
  authority_.copy_parts(*item, replica, first ? all_parts : change.parts);
  ++authority_.counters.updates_received;
  if (authority_.report_updates) authority_.report(Event::Kind::updated, *item);
}

void Member::spawn(const Replica& replica, const Description& description) {
  Result<> allowed = authority_.check_may_spawn();
  if (!can_own_more()) allowed = Error{fmt::format("a client may own {} entities", allowance_.max_entities)};
  if (!allowance_.may_spawn) allowed = Error{"this client may not spawn entities"};
  if (creator_of(replica.id) != id()) allowed = Error{"the id is another side's"};
  if (!allowed) {
    ++authority_.counters.refused_changes;
    return connection_.send_control(control::encode(control::Revoke{replica.id, allowed.error().message}));
  }
  Item& item = authority_.insert(replica.id);
  authority_.publish(item, description, latest_motion(replica));
  authority_.copy_parts(item, replica, all_parts);
  ++authority_.counters.updates_received;
  authority_.report(Event::Kind::appeared, item);
}

void Member::on_remove(const Replica& replica) {
  if (Item* item = owned_item(replica.id, replica.handled_tenure)) authority_.vanish(*item);
}

Item* Member::owned_item(EntityId entity, std::optional<std::uint32_t> tenure) const {
  Item* item = authority_.find(entity);
  return item != nullptr && item->entity.owner == id() && item->tenure == tenure ? item : nullptr;
}

Motion Member::latest_motion(const Replica& replica) const {
  Motion motion = replica.history[0].motion;
  const Duration now = authority_.now.time_since_epoch();
  motion.stamp_us = std::clamp(motion.stamp_us, to_stamp_us(now - oldest_stamp), to_stamp_us(now + newest_stamp));
  return motion;
}

}  // namespace flockwire::native
