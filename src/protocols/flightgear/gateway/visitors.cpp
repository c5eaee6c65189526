#include "protocols/flightgear/gateway/visitors.hpp"

#include "base/core/random.hpp"
#include "base/core/text.hpp"
#include "protocols/flightgear/gateway/controls.hpp"

namespace flockwire::server::fg {
namespace {

using namespace std::chrono_literals;

/// Under 100 ms, so that a source at 10 Hz with some jitter passes whole and at once.
constexpr Duration least_visitor_gap = 80ms;
/// FlightGear forgets whoever is silent, but other protocols say nothing about what has not changed.
constexpr Duration visitor_refresh = 1s;
constexpr Duration visitor_sweep_interval = 40ms;
constexpr double visitor_coast_s = 3;

bool is_model_path(const std::string& model) {
  return model.size() < sizeof(flightgear::ModelPath) && model.ends_with(".xml") &&
         model.find('/') != std::string::npos && printable(model) == model;
}

motion::Sample with_rates(motion::Sample sample, const std::optional<motion::Sample>& before) {
  const double step_s = before ? to_seconds(sample.stamp) - to_seconds(before->stamp) : 0;
  if (step_s < 1e-3 || step_s > 5) return sample;
  Kinematics& state = sample.state;
  if (!sample.has_velocity) state.velocity_mps = (state.position_m - before->state.position_m) / step_s;
  if (!sample.has_body_rate) {
    state.body_rate_radps = geo::to_rotation_vector(glm::conjugate(before->state.attitude) * state.attitude) / step_s;
  }
  return sample;
}

/// Where a silent entity is taken to be.
motion::Sample carried_on(motion::Sample sample, Duration silence) {
  const double coast_s = std::min(to_seconds(silence), visitor_coast_s);
  Kinematics& state = sample.state;
  sample.stamp += silence;
  sample.acceleration_mps2.reset();
  state.position_m += state.velocity_mps * coast_s;
  state.attitude = state.attitude * geo::from_rotation_vector(state.body_rate_radps * coast_s);
  if (coast_s == visitor_coast_s) state.velocity_mps = state.body_rate_radps = Vec3{0};
  return sample;
}

}  // namespace

std::string make_callsign(std::string_view name, const std::function<bool(std::string_view)>& is_free) {
  constexpr std::string_view digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
  constexpr std::size_t longest = sizeof(flightgear::Callsign) - 1;
  std::string plain;
  std::uint64_t hash = 0;
  for (const char c : name) {
    hash = mix_bits(hash + static_cast<std::uint8_t>(c));
    const bool allowed = digits.find(c) != std::string_view::npos || (c >= 'a' && c <= 'z') || c == '-' || c == '_';
    if (allowed && plain.size() < longest) plain += c;
  }
  // That prefix would hide it from everyone.
  if (plain.starts_with("obs")) plain[0] = 'O';
  if (!plain.empty() && is_free(plain)) return plain;
  for (Random random(hash);;) {
    std::string callsign = plain.substr(0, 3) + '-';
    while (callsign.size() < longest) callsign += digits[random.below(digits.size())];
    if (is_free(callsign)) return callsign;
    // Three digits could run out; six cannot.
    if (random.below(16) == 0) plain.clear();
  }
}

Visitors::Visitors(world::World& world, Roster& roster, Router& router, const Settings& settings)
    : world_(world), roster_(roster), router_(router), settings_(settings) {
  world_.add_observer(*this);
  configure();
}

Visitors::~Visitors() {
  world_.remove_observer(*this);
}

void Visitors::configure() {
  while (visitors_.size() > settings_.max_visitors) hide(visitors_.extract(visitors_.begin()).mapped());
  // One that rests would send no update to be noticed by.
  for (const auto& [id, entity] : world_.entities()) {
    if (!visitors_.contains(id)) Visitors::on_update(entity);
  }
}

void Visitors::on_update(const world::Entity& entity) {
  if (entity.owner.protocol == protocol_name) return;
  if (visitors_.size() >= settings_.max_visitors && !visitors_.contains(entity.id)) return;
  Visitor& visitor = visitors_[entity.id];
  visitor.has_news = true;
  if (entity.heard_at < visitor.next_allowed || std::exchange(visitor.listed, true)) return;
  due_.push_back(entity.id);
  if (due_.size() == 1 && wake) wake();
}

void Visitors::on_remove(const world::Entity& entity) {
  const auto removed = visitors_.extract(entity.id);
  if (!removed.empty()) hide(removed.mapped());
}

void Visitors::displace(const Pilot& shown) {
  hide(visitors_.at(shown.entity.value_or(world::EntityId{})));
}

void Visitors::hide(Visitor& visitor) {
  if (visitor.pilot == nullptr) return;
  router_.unseat(*visitor.pilot);
  roster_.remove(*std::exchange(visitor.pilot, nullptr));
}

Time Visitors::next_deadline() const {
  if (!due_.empty()) return Time::min();
  return visitors_.empty() ? never : sweep_at_;
}

void Visitors::advance(Time now, DatagramSink& out) {
  for (const world::EntityId id : due_) {
    const auto found = visitors_.find(id);
    if (found == visitors_.end()) continue;
    found->second.listed = false;
    show(*world_.find(id), found->second, now, out);
  }
  due_.clear();
  if (now >= sweep_at_) sweep(now, out);
}

void Visitors::sweep(Time now, DatagramSink& out) {
  const bool has_audience =
      roster_.count(Presence::local) > 0 || !router_.relays.empty() || !router_.crossfeeds.empty();
  sweep_at_ = now + (has_audience ? visitor_sweep_interval : visitor_refresh / 2);
  for (auto& [id, visitor] : visitors_) {
    // News that came too soon waits a little longer for fresher news, which would then leave without delay.
    const Time due =
        visitor.has_news ? visitor.next_allowed + visitor_sweep_interval : visitor.sent_at + visitor_refresh;
    if (now >= due) show(*world_.find(id), visitor, now, out);
  }
}

void Visitors::show(const world::Entity& entity, Visitor& visitor, Time now, DatagramSink& out) {
  if (visitor.name != entity.identity.name) hide(visitor);
  if (visitor.pilot == nullptr) {
    visitor.name = entity.identity.name;
    const auto is_free = [&](std::string_view callsign) { return roster_.find(callsign) == nullptr; };
    visitor.pilot = &roster_.add(make_callsign(entity.identity.name, is_free), {Presence::visitor}, now);
    visitor.pilot->entity = entity.id;
    // Receivers keep the model of a callsign's first message.
    visitor.pilot->model = is_model_path(entity.identity.model) ? entity.identity.model : settings_.fallback_model;
  } else if (visitor.has_news) {
    visitor.interval += (std::clamp(now - visitor.sent_at, least_visitor_gap, visitor_refresh) - visitor.interval) / 8;
  }
  const bool has_news = std::exchange(visitor.has_news, false);
  if (has_news) visitor.sample = with_rates(entity.latest.sample, visitor.sample);
  const motion::Sample sample = has_news ? *visitor.sample : carried_on(*visitor.sample, now - entity.heard_at);
  // With nobody to see it, it only has to stay on the player list.
  const bool unseen = roster_.count(Presence::local) == 0 && !entity.owner.relayable;
  visitor.sent_at = now;
  visitor.next_allowed = now + (unseen ? visitor_refresh : (has_news ? least_visitor_gap : Duration{}));

  Pilot& pilot = *visitor.pilot;
  const flightgear::Motion motion = flightgear::to_motion(sample, visitor.interval);
  // It sees nothing itself, so it asks other servers for as little as it can.
  flightgear::Packet packet({.range_field = 1, .callsign = pilot.callsign}, pilot.model, motion);
  append_controls(entity.latest.controls, packet);
  const auto message = flightgear::MessageView::parse(packet.bytes());
  if (!message) return;
  pilot.motion = motion;
  pilot.relayable = entity.owner.relayable;
  pilot.heard_at = now;
  router_.seat(pilot);
  router_.route(pilot, *message, now, out);
}

}  // namespace flockwire::server::fg
