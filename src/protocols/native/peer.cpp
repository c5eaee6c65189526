#include "protocols/native/peer_state.hpp"

#include <fmt/core.h>

namespace flockwire::native {
namespace {

constexpr std::size_t max_custom_bytes = 500;
/// Enough on either side of a moment for the tracker to see acceleration.
constexpr std::size_t versions_around = 4;

Error unusable_state() {
  return {"the state has a value that is not finite or is too large to send, or its attitude is all zeros"};
}

motion::Sample to_sample(const Motion& motion, double position_step_m) {
  return {.stamp = motion.stamp(), .state = dequantise(motion, position_step_m)};
}

void feed(MotionFeed& into, const History& history, std::size_t newest_age, std::size_t oldest_age,
          double position_step_m) {
  for (std::size_t age = std::min(oldest_age + 1, history.size()); age-- > newest_age;) {
    into.push(to_sample(history[age].motion, position_step_m));
  }
}

/// So that a caller's `never` cannot overflow.
Duration shift(Time time, Duration offset) {
  constexpr Duration limit = std::chrono::microseconds{Motion::max_stamp_us};
  return std::clamp(time.time_since_epoch(), -limit, limit) + offset;
}

}  // namespace

Item* Peer::State::find(EntityId id) {
  const auto found = items.find(id);
  return found == items.end() ? nullptr : &found->second;
}

Result<Item*> Peer::State::find_owned(EntityId id) {
  Item* item = find(id);
  const auto number = static_cast<std::uint64_t>(id);
  if (item == nullptr) return Error{fmt::format("there is no entity {}", number)};
  if (item->entity.owner == self && item->source) return item;
  if (item->entity.owner == ClientId::server) return Error{fmt::format("entity {} belongs to the server", number)};
  return Error{fmt::format("entity {} belongs to client {}", number, static_cast<std::uint32_t>(item->entity.owner))};
}

Item& Peer::State::insert(EntityId id) {
  Item& item = items[id];
  item.entity.id = id;
  item.list_index = list.size();
  list.push_back(&item.entity);
  return item;
}

void Peer::State::erase(Item& item) {
  if (item.source) item.source->removed = changed = true;
  if (item.replica != nullptr) item.replica->item = nullptr;
  list[item.list_index] = list.back();
  find(list.back()->id)->list_index = item.list_index;
  list.pop_back();
  items.erase(EntityId{item.entity.id});
}

void Peer::State::publish(Item& item, const Description& description, const Motion& motion) {
  if (item.source) item.source->removed = true;
  item.source = std::make_shared<Source>(Source{.id = item.entity.id});
  item.source->hand_over(description.owner, next_tick);
  set_description(item, description);
  set_motion(item, motion);
  on_publish(item);
}

void Peer::State::set_description(Item& item, const Description& description) {
  item.entity.owner = description.owner;
  item.entity.identity = description.identity;
  item.tenure = description.tenure;
  if (item.source) set_part(item, description_part, encode_description(description));
}

void Peer::State::set_part(Item& item, Part part, ByteView bytes) {
  if (part == controls_part) item.entity.controls = decode_controls(bytes);
  if (part == custom_part) decode_payload(bytes, messages, clock_offset, item.entity.custom);
  if (!item.source) return;
  item.source->assign(part, bytes, next_tick);
  changed = changed || item.source->changed == next_tick;
}

void Peer::State::set_motion(Item& item, const Motion& motion) {
  if (item.source && item.source->history.size() > 0 && motion.repeats(item.source->history[0].motion)) return;
  const motion::Sample sample = to_sample(motion, position_step_m);
  item.entity.state = sample.state;
  item.entity.sampled_at = Time{sample.stamp - clock_offset};
  if (item.drawn) item.drawn->push(sample);
  if (!item.source) return;
  item.source->move(motion, next_tick);
  item.source->position_m = sample.state.position_m;
  changed = true;
  on_move(item);
}

void Peer::State::copy_parts(Item& item, const Replica& replica, unsigned parts) {
  for (const Part part : {controls_part, custom_part}) {
    if ((parts >> part & 1) != 0) set_part(item, part, replica.parts[part]);
  }
}

Kinematics Peer::State::estimate(const Item& item, Time when) {
  const History& history = item.history();
  const Duration stamp = shift(when, clock_offset);
  std::size_t age = 0;
  while (age + 1 < history.size() && history[age].motion.stamp() > stamp) ++age;
  if (age == 0 && history[0].motion.at_rest()) return item.entity.state;
  scratch_feed.reset();
  feed(scratch_feed, history, age - std::min(age, versions_around), age + versions_around, position_step_m);
  return scratch_feed.tracker.at(stamp).state;
}

Event& Peer::State::report(Event::Kind kind, const Item& item) {
  Event& event = events.push(kind);
  event.client = item.entity.owner;
  event.entity = item.entity.id;
  event.name = item.entity.identity.name;
  event.state = item.entity.state;
  event.sampled_at = item.entity.sampled_at;
  return event;
}

void Peer::State::report_message(ClientId from, std::uint8_t channel, ByteView message) {
  Event& event = events.push(Event::Kind::message);
  event.client = from;
  event.channel = channel;
  decode_payload(message, messages, clock_offset, event.payload);
  events.count_payload(event);
}

Peer::Peer(std::unique_ptr<State> state) : state_(std::move(state)) {}
Peer::~Peer() = default;

const Event* Peer::poll() {
  return state_->events.pop();
}

Result<EntityId> Peer::spawn(const world::Identity& identity, const Kinematics& state, Time sampled_at) {
  State& s = *state_;
  if (auto allowed = s.check_may_spawn(); !allowed) return allowed.error();
  if (auto fits = check_identity(identity); !fits) return fits.error();
  const auto motion = quantise(state, shift(sampled_at, s.clock_offset), s.position_step_m);
  if (!motion) return unusable_state();
  do {
    ++s.last_serial;
  } while (s.last_serial == 0 || s.items.contains(make_entity_id(s.self, s.last_serial)));
  Item& item = s.insert(make_entity_id(s.self, s.last_serial));
  s.publish(item, {.owner = s.self, .identity = identity}, *motion);
  return item.entity.id;
}

Result<> Peer::update(EntityId id, const Kinematics& state, Time sampled_at) {
  const auto item = state_->find_owned(id);
  if (!item) return item.error();
  const auto motion = quantise(state, shift(sampled_at, state_->clock_offset), state_->position_step_m);
  if (!motion) return unusable_state();
  state_->set_motion(**item, *motion);
  return {};
}

Result<> Peer::set_identity(EntityId id, const world::Identity& identity) {
  const auto item = state_->find_owned(id);
  if (!item) return item.error();
  if (auto fits = check_identity(identity); !fits) return fits;
  state_->set_description(**item, {state_->self, (*item)->tenure, identity});
  return {};
}

Result<> Peer::set_controls(EntityId id, const world::Controls& controls) {
  const auto item = state_->find_owned(id);
  if (!item) return item.error();
  std::array<std::uint8_t, max_part_bytes[controls_part]> buffer{};
  state_->set_part(**item, controls_part, encode_controls(controls, buffer));
  return {};
}

Result<> Peer::set_custom(EntityId id, const Payload& custom) {
  const auto item = state_->find_owned(id);
  if (!item) return item.error();
  if (custom.bytes.size() > max_custom_bytes) {
    return Error{
        fmt::format("the custom state has {} bytes, and the limit is {}", custom.bytes.size(), max_custom_bytes)};
  }
  if (auto encoded = encode_payload(custom, state_->messages, state_->scratch); !encoded) return encoded;
  state_->set_part(**item, custom_part, state_->scratch);
  return {};
}

Result<> Peer::remove(EntityId id) {
  Item* item = state_->self == ClientId::server ? state_->find(id) : nullptr;
  if (item == nullptr) {
    const auto owned = state_->find_owned(id);
    if (!owned) return owned.error();
    item = *owned;
  }
  state_->on_user_remove(*item);
  state_->erase(*item);
  return {};
}

const Entity* Peer::find(EntityId id) const {
  const Item* item = state_->find(id);
  return item != nullptr ? &item->entity : nullptr;
}

std::span<const Entity* const> Peer::entities() const {
  return state_->list;
}

std::optional<Kinematics> Peer::pose(EntityId id, Time now) {
  Item* item = state_->find(id);
  if (item == nullptr) return std::nullopt;
  // What we move ourselves has no corrections to hide.
  if (item->entity.owner == state_->self) return state_->estimate(*item, now);
  if (!item->drawn) {
    item->drawn = std::make_unique<MotionFeed>();
    feed(*item->drawn, item->history(), 0, History::capacity, state_->position_step_m);
  }
  const Kinematics shown = item->drawn->tracker.show(shift(now, state_->clock_offset)).state;
  const Kinematics& latest = item->entity.state;
  const bool settled = item->history()[0].motion.at_rest() && now >= item->entity.sampled_at &&
                       glm::distance(shown.position_m, latest.position_m) < state_->position_step_m / 10 &&
                       geo::angle_between_rad(shown.attitude, latest.attitude) < 1e-4;
  return settled ? latest : shown;
}

std::optional<Kinematics> Peer::pose_at(EntityId id, Time when) const {
  const Item* item = state_->find(id);
  if (item == nullptr) return std::nullopt;
  const History& history = item->history();
  const bool forgotten = history.size() == History::capacity &&
                         shift(when, state_->clock_offset) < history[History::capacity - 1].motion.stamp();
  return forgotten ? std::nullopt : std::optional(state_->estimate(*item, when));
}

Duration Peer::clock_offset() const {
  return state_->clock_offset;
}

const Counters& Peer::counters() const {
  return state_->counters;
}

}  // namespace flockwire::native
