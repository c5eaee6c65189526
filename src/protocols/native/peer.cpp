// The calls that Server and Client share, and the state behind them.

#include "protocols/native/peer_state.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

namespace flockwire::native {
namespace {

/// A view that reaches back past more teleports than this interpolates across the earlier ones.
constexpr std::size_t teleports_remembered = 8;
/// Dividing by a shorter time would turn the jitter of a clock into speed.
constexpr Duration least_derivable_span = std::chrono::microseconds{500};

}  // namespace

Duration Peer::State::to_stamp(Time time) const {
  constexpr Duration limit = std::chrono::microseconds{Motion::max_stamp_us};
  return std::clamp(time.time_since_epoch(), -limit, limit) + clock_offset;
}

const motion::Sample& Peer::State::keep_exact(Entry& entry) const {
  if (!entry.exact)
    entry.exact = std::make_unique<motion::Sample>(to_sample(entry.history()[0].motion, position_step_m));
  return *entry.exact;
}

Result<> Peer::State::move(Entry& entry, const Kinematics& state, Duration stamp, bool teleports) {
  const auto motion = quantise(state, stamp, position_step_m);
  if (!motion) return unusable_state();
  if (teleports || entry.attachment() != nullptr) {
    Description description = description_of(entry);
    description.marks.attachment.reset();
    if (teleports) description.marks.teleported_us = motion->stamp_us;
    set_description(entry, description);
  }
  set_motion(entry, *motion);
  if (entry.exact) *entry.exact = {stamp, state};
  return {};
}

Result<EntityId> Peer::State::spawn(const Description& description, const Kinematics& state, Time sampled_at) {
  if (auto allowed = check_may_spawn(); !allowed) return allowed.error();
  if (auto fits = check_identity(description.identity); !fits) return fits.error();
  const auto motion = quantise(state, to_stamp(sampled_at), position_step_m);
  if (!motion) return unusable_state();
  Entry& entry = table.insert(table.new_id(self));
  publish(entry, description, *motion);
  return entry.entity.id;
}

Result<> Peer::State::encode_untrusted(const Payload& payload) {
  if (auto encoded = encode_payload(payload, messages, scratch); !encoded) return encoded;
  if (!is_trusted_payload(scratch, messages)) return {};
  return Error{fmt::format("{} is marked Trusted, so only the server may send it", payload.type->name),
               ErrorCode::not_permitted};
}

const Payload* Peer::State::private_state(EntityId id) const {
  const auto found = private_states.find(id);
  return found == private_states.end() ? nullptr : &found->second;
}

Result<Entry*> Peer::State::find_owned(EntityId id) {
  Entry* entry = table.find(id);
  const auto number = static_cast<std::uint64_t>(id);
  if (entry == nullptr) return Error{fmt::format("there is no entity {}", number), ErrorCode::not_found};
  if (entry->entity.owner == self && entry->source) return entry;
  if (entry->entity.owner == ClientId::server)
    return Error{fmt::format("entity {} belongs to the server", number), ErrorCode::not_permitted};
  return Error{fmt::format("entity {} belongs to client {}", number, static_cast<std::uint32_t>(entry->entity.owner)),
               ErrorCode::not_permitted};
}

void Peer::State::publish(Entry& entry, const Description& description, const Motion& motion) {
  entry.source = std::make_shared<Source>(Source{.id = entry.entity.id});
  entry.source->hand_over(description.owner, coming_round);
  set_description(entry, description);
  set_motion(entry, motion);
  on_publish(entry);
}

void Peer::State::set_description(Entry& entry, const Description& description) {
  entry.entity.owner = description.owner;
  entry.entity.identity = description.identity;
  entry.epoch = description.epoch;
  const Marks& marks = description.marks;
  if (marks.any() && !entry.marks) entry.marks = std::make_unique<MarkHistory>();
  if (entry.marks) {
    std::vector<std::int64_t>& teleports_us = entry.marks->teleports_us;
    if (marks.teleported_us && marks.teleported_us != entry.marks->latest.teleported_us)
      teleports_us.push_back(*marks.teleported_us);
    if (teleports_us.size() > teleports_remembered) teleports_us.erase(teleports_us.begin());
    entry.marks->latest = marks;
    table.set_parent(entry, marks.attachment ? marks.attachment->parent : EntityId{});
  }
  if (entry.source && meter) entry.source->usage = &meter->row(Usage::Kind::entity, description.identity.model);
  if (entry.source) set_part(entry, description_part, encode_fields<Description>(description));
}

void Peer::State::set_part(Entry& entry, Part part, ByteView bytes) {
  if (part == controls_part) entry.entity.controls = decode_controls(bytes);
  if (part == custom_part) {
    const Payload before = recorder ? entry.entity.custom : Payload{};
    decode_payload(bytes, messages, clock_offset, entry.entity.custom);
    if (before.type != entry.entity.custom.type || before.bytes != entry.entity.custom.bytes) record(entry);
  }
  if (!entry.source) return;
  entry.source->assign(part, bytes, coming_round);
  changed = changed || entry.source->changed == coming_round;
}

void Peer::State::set_motion(Entry& entry, const Motion& motion) {
  if (entry.source && entry.source->history.size() > 0 && motion.repeats(entry.source->history[0].motion)) return;
  const motion::Sample sample = to_sample(motion, position_step_m);
  entry.entity.state = sample.state;
  entry.entity.sampled_at = Time{sample.stamp - clock_offset};
  if (entry.drawn) entry.drawn->push(sample, to_stamp(entry.ahead ? now + lead : now), entry.teleports());
  if (entry.exact) *entry.exact = sample;
  if (entry.source) {
    entry.source->move(motion, coming_round);
    entry.source->position_m = sample.state.position_m;
    changed = true;
    on_move(entry);
  }
  record(entry);
  if (table.has_attachments()) carry_children(entry);
}

void Peer::State::copy_parts(Entry& entry, const Replica& replica, unsigned parts) {
  for (const Part part : {controls_part, custom_part}) {
    if ((parts >> part & 1) != 0) set_part(entry, part, replica.parts[part]);
  }
}

Event& Peer::State::report(Event::Kind kind, const Entry& entry) {
  Event& event = events.push(kind);
  event.client = entry.entity.owner;
  event.entity = entry.entity.id;
  event.name = entry.entity.identity.name;
  event.state = entry.entity.state;
  event.sampled_at = entry.entity.sampled_at;
  if (kind != Event::Kind::vanished) return event;
  event.payload = entry.entity.custom;
  events.count_payload(event);
  return event;
}

void Peer::State::take_message(const HeldMessages::Channel& channel, const NotedMessage& message) {
  observe({channel.first, self, channel.second}, message.payload);
  const bool waits = message.wait_for != EntityId{} && table.find(message.wait_for) == nullptr;
  if (!waits && !held.blocks(channel)) return report_message(channel, message);
  held.hold(channel, message, now);
  if (held.overfull()) release_messages(channel.first);
}

void Peer::State::release_messages(std::optional<ClientId> gone) {
  const auto ready = [&](const HeldMessages::Channel& channel, EntityId awaited) {
    return channel.first == gone || awaited == EntityId{} || table.find(awaited) != nullptr;
  };
  held.release(now, ready, std::bind_front(&State::report_message, this));
}

void Peer::State::report_message(const HeldMessages::Channel& channel, const NotedMessage& message) {
  Event& event = events.push(Event::Kind::message);
  event.client = channel.first;
  event.channel = channel.second;
  event.view = message.view;
  if (event.view) event.view->client = event.client;
  decode_payload(message.payload, messages, clock_offset, event.payload);
  events.count_payload(event);
}

Peer::Peer(std::unique_ptr<State> state) : state_(std::move(state)) {}
Peer::~Peer() = default;

const Event* Peer::poll() {
  return state_->events.pop();
}

Result<EntityId> Peer::spawn(const world::Identity& identity, const Kinematics& state, Time sampled_at) {
  return state_->spawn({.owner = state_->self, .identity = identity}, state, sampled_at);
}

Result<> Peer::update(EntityId id, const Kinematics& state, Time sampled_at) {
  const auto entry = state_->find_owned(id);
  if (!entry) return entry.error();
  return state_->move(**entry, state, state_->to_stamp(sampled_at));
}

Result<> Peer::move_to(EntityId id, const Vec3& position_m, Time sampled_at) {
  const auto entry = state_->find_owned(id);
  if (!entry) return entry.error();
  return move_to(id, position_m, state_->keep_exact(**entry).state.attitude, sampled_at);
}

Result<> Peer::move_to(EntityId id, const Vec3& position_m, const Quat& attitude, Time sampled_at) {
  const auto entry = state_->find_owned(id);
  if (!entry) return entry.error();
  // Rounded positions would make a poor velocity: a step of 1 cm in a frame is 0.6 m/s.
  const motion::Sample& last = state_->keep_exact(**entry);
  const Duration stamp = state_->to_stamp(sampled_at);
  Kinematics state{position_m, attitude, last.state.velocity_mps, last.state.body_rate_radps};
  if (stamp - last.stamp >= least_derivable_span) {
    const double span_s = to_seconds(stamp - last.stamp);
    state.velocity_mps = (position_m - last.state.position_m) / span_s;
    state.body_rate_radps = geo::to_rotation_vector(glm::conjugate(last.state.attitude) * attitude) / span_s;
  }
  return state_->move(**entry, state, stamp);
}

Result<> Peer::teleport(EntityId id, const Kinematics& state, Time sampled_at) {
  const auto entry = state_->find_owned(id);
  if (!entry) return entry.error();
  if (auto fits = check_markable((*entry)->entity.identity); !fits) return fits;
  return state_->move(**entry, state, state_->to_stamp(sampled_at), /*teleports=*/true);
}

Result<> Peer::set_identity(EntityId id, const world::Identity& identity) {
  const auto entry = state_->find_owned(id);
  if (!entry) return entry.error();
  Description description = description_of(**entry);
  if (auto fits = description.marks.any() ? check_markable(identity) : check_identity(identity); !fits) return fits;
  description.identity = identity;
  state_->set_description(**entry, description);
  return {};
}

Result<> Peer::set_controls(EntityId id, const world::Controls& controls) {
  const auto entry = state_->find_owned(id);
  if (!entry) return entry.error();
  std::array<std::uint8_t, max_part_bytes[controls_part]> buffer{};
  state_->set_part(**entry, controls_part, encode_controls(controls, buffer));
  return {};
}

Result<> Peer::set_custom(EntityId id, const Payload& custom) {
  const auto entry = state_->find_owned(id);
  if (!entry) return entry.error();
  if (auto fits = check_size(custom, "custom state", max_state_bytes); !fits) return fits;
  if (auto encoded = encode_payload(custom, state_->messages, state_->scratch); !encoded) return encoded;
  state_->set_part(**entry, custom_part, state_->scratch);
  return {};
}

Result<> Peer::remove(EntityId id) {
  Entry* entry = state_->table.find(id);
  if (entry == nullptr || state_->self != ClientId::server) {
    if (const auto owned = state_->find_owned(id); !owned) return owned.error();
  }
  state_->remove(*entry);
  return {};
}

const Entity* Peer::find(EntityId id) const {
  const Entry* entry = state_->table.find(id);
  return entry != nullptr ? &entry->entity : nullptr;
}

std::span<const Entity* const> Peer::entities() const {
  return state_->table.list();
}

const Payload* Peer::private_state(EntityId id) const {
  return state_->private_state(id);
}

Duration Peer::clock_offset() const {
  return state_->clock_offset;
}

const Counters& Peer::counters() const {
  return state_->counters;
}

}  // namespace flockwire::native
