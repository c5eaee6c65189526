#include "protocols/flightgear/presenter/simulator_feed.hpp"

#include <algorithm>
#include <utility>

namespace flockwire::presenter {
namespace {

using namespace std::chrono_literals;

/// As long as FlightGear and fgms wait.
constexpr Duration expiry = 10s;
/// A silent pilot is no longer shown after a few seconds. What is known of their clock is kept for their return.
constexpr Duration pilot_memory = 30s;
/// FlightGear counts that in whole seconds, so it has surely forgotten an aircraft after this.
constexpr Duration sure_expiry = 11500ms;
/// 2020.3 starts an aircraft's history afresh when a stamp goes back by over 10 s.
constexpr Duration history_restart = 10500ms;
/// A smaller step back of the simulator's clock is eased out.
constexpr Duration least_step_back = 200ms;
constexpr Duration handover_silence = 2s;
constexpr Duration ranking_interval = 250ms;
/// A server has already chosen the nearest, and gives them all the same rate.
constexpr Duration far_ranking_interval = 2s;
/// An aircraft that is shown in the past needs many messages only within this distance.
constexpr double close_m = 20e3;
/// A newcomer takes the farthest's place only if it is this much nearer, so that the two do not take turns.
constexpr double displacing_share = 0.8;
/// An aircraft that has waited this long for room in the window may use the last of it.
constexpr Duration longest_wait = 1s;
/// An own aircraft that has stood exactly still for this long may be paused.
constexpr Duration pause_sign = 1s;
/// The time that the simulator needs to empty its socket, after its message has told us that it is about to.
constexpr Duration reading_time = 2ms;
/// What steering leaves, even when all is known.
constexpr Duration steering_uncertainty = 1ms;
constexpr Duration far_steering_uncertainty = 3ms;
/// Messages for a far simulator may leave this early to join others, since a batch costs far less to send.
constexpr Duration batching_reach = 50ms;
/// A larger batch could overflow the simulator's socket.
constexpr std::size_t largest_batch = 16;

std::pair<bool, double> order_of(const SimulatorFeed::Ranked& ranked) {
  return {!ranked.is_wingman, ranked.distance_m};
}

}  // namespace

SimulatorFeed::SimulatorFeed(Options options)
    : options_(std::move(options)), frames_(options_.probe, std::bind_front(&SimulatorFeed::on_frame, this)) {
  if (options_.is_far) far_.emplace();
}

bool SimulatorFeed::receive_own(const Endpoint& from, const flightgear::MessageView& message, Time now) {
  if (simulator_ != from) {
    if (simulator_ && now - clock_.heard_at() < handover_silence) return false;
    simulator_ = from;
    clock_ = SimulatorClock(!far_ && from.address.is_loopback());
  }
  const flightgear::Motion motion = message.motion();
  const Duration stamp = from_seconds(motion.time_s);
  const SimulatorClock::Beat beat = clock_.observe(stamp, from_seconds(motion.lag_s), now);
  const bool disturbed = beat == SimulatorClock::Beat::disturbed;
  // One full message must not make us forget the release that the others showed.
  const std::optional<Release> known = disturbed ? std::nullopt : kind_.release;
  kind_ = recognise_simulator(message);
  kind_.release = options_.release ? options_.release : (kind_.release ? kind_.release : known);
  own_callsign_ = message.full_callsign();

  if (disturbed) realign_since(Time::min(), now);
  if (std::exchange(own_position_m_, motion.ecef_m) != motion.ecef_m) {
    // A paused simulator draws no frames of other aircraft, so it has missed the alignments made meanwhile.
    if (now - own_moved_at_ > pause_sign) realign_since(own_moved_at_ - pause_sign, now);
    own_moved_at_ = now;
  }
  if (far_) {
    far_->on_own_message(stamp, beat, clock_);
    // Whatever had to wait is looked at again.
    if (send_at_ == never && !pilots_.empty()) send_at_ = now;
  } else {
    frames_.on_own_message(stamp, beat, clock_, kind_.is_flightgear && !kind_.simple_time && !pilots_.empty());
  }
  return true;
}

void SimulatorFeed::set_far_delay(Duration delay) {
  if (far_) far_->set_delay(delay);
}

void SimulatorFeed::follow_far_link(const FarLink& link) {
  const Duration round_trip = 2 * link.delay() + link.read_to_draw(release(), clock_);
  const Duration later = round_trip - std::exchange(far_round_trip_, round_trip);
  for (const Ranked& ranked : ranking_) ranked.entry->second.note_later_drawing(later);
}

void SimulatorFeed::realign_since(Time since, Time now) {
  for (auto& [callsign, pilot] : pilots_) {
    if (pilot.steering().realigned_at() >= since) pilot.realign(now);
  }
  send_at_ = now;
}

void SimulatorFeed::on_frame(const Frame& frame) {
  const Time sure_moment = frames_.next_sure_moment(frame.read_at);
  Time due = never;
  for (const Ranked& ranked : ranking_) {
    RemotePilot& pilot = ranked.entry->second;
    pilot.on_frame(frame, release(), sure_moment);
    due = std::min(due, pilot.next_message());
  }
  window_ = {};
  send_at_ = std::max(due, frame.read_at + (frames_.sees_frames() ? 0ms : reading_time));
}

RemotePilot* SimulatorFeed::receive(const SharedMessage& message, Time arrival) {
  auto entry = pilots_.find(message->callsign.full_text());
  if (entry != pilots_.end()) {
    const bool was_idle = entry->second.next_message() == never;
    entry->second.receive(message, arrival);
    if (was_idle) send_at_ = std::min(send_at_, entry->second.next_message());
    return &entry->second;
  }
  if (is_full() && !make_room_for(*message)) return nullptr;
  entry = pilots_.try_emplace(std::string(message->callsign.full_text()), message, arrival, !far_).first;
  entry->second.realign(arrival);
  const Ranked added{&*entry, is_wingman(entry->first), distance_m(entry->second)};
  ranking_.insert(std::ranges::upper_bound(ranking_, order_of(added), {}, order_of), added);
  rank_at_ = std::min(rank_at_, pilots_.size() <= RateShares::close_aircraft ? arrival : arrival + ranking_interval);
  send_at_ = std::min(send_at_, arrival);
  return &entry->second;
}

void SimulatorFeed::forget(std::string_view callsign) {
  const auto entry = pilots_.find(callsign);
  if (entry == pilots_.end()) return;
  std::erase_if(ranking_, [&](const Ranked& ranked) { return ranked.entry == &*entry; });
  pilots_.erase(entry);
}

bool SimulatorFeed::make_room_for(const IndexedMessage& message) {
  const Ranked farthest = ranking_.back();
  const bool nearer = glm::distance(message.motion.ecef_m, own_position_m_) < displacing_share * farthest.distance_m;
  if (farthest.is_wingman || !(nearer || is_wingman(message.callsign.full_text()))) return false;
  ranking_.pop_back();
  pilots_.erase(pilots_.find(farthest.entry->first));
  return true;
}

void SimulatorFeed::review() {
  for (auto& [callsign, pilot] : pilots_) review(callsign, pilot);
}

void SimulatorFeed::rank(Time now) {
  std::erase_if(pilots_, [now](const auto& entry) { return now >= entry.second.heard_at() + pilot_memory; });
  ranking_.clear();
  for (auto& entry : pilots_) {
    const bool has_left = now >= entry.second.heard_at() + expiry;
    ranking_.push_back({&entry, !has_left && is_wingman(entry.first), has_left ? HUGE_VAL : distance_m(entry.second)});
  }
  std::ranges::sort(ranking_, {}, order_of);
  RateShares shares(ranking_.size());
  for (const Ranked& ranked : ranking_) {
    RemotePilot& pilot = ranked.entry->second;
    // A far simulator gets no more than it would from any server, since its link may be narrow.
    const bool is_close = pilot.lead() || ranked.distance_m < close_m;
    pilot.set_interval(shares.take(ranked.is_wingman && !far_, is_close && !far_));
  }
  rank_at_ = pilots_.empty() ? never : now + (far_ ? far_ranking_interval : ranking_interval);
}

void SimulatorFeed::advance(Time now, DatagramSink& out) {
  if (now >= rank_at_) rank(now);
  if (simulator_ && now >= clock_.heard_at() + expiry) simulator_.reset();
  if (!simulator_) return;
  if (!far_) frames_.look(*simulator_, clock_, now, out);
  if (now >= send_at_) send_due(now, out);
}

/// FlightGear heeds only an aircraft's highest stamp. After its clock was set back, we must wait until it has passed
/// that stamp, or has forgotten the aircraft.
bool SimulatorFeed::can_send(Duration reading, Time now) const {
  if (now >= clock_.hung_at()) return false;
  if (!last_sent_at_ || now - *last_sent_at_ > sure_expiry) return true;
  const Duration step_back = last_reading_ - reading;
  return step_back < least_step_back || (release() == Release::v2020_3 && step_back > history_restart);
}

bool SimulatorFeed::take_leave_to_send(Time now) {
  const Duration clock = reading(now);
  if (!can_send(clock, now)) return false;
  last_reading_ = clock;
  last_sent_at_ = now;
  return true;
}

Duration SimulatorFeed::reading(Time now) {
  return clock_.reading(now) + (far_ ? 2 * far_->delay() : Duration{});
}

std::optional<Duration> SimulatorFeed::read_to_draw() const {
  if (kind_.simple_time) return std::nullopt;
  if (far_) return far_->read_to_draw(release(), clock_);
  return (release() == Release::v2024_1 ? frames_.usual_frame() : Duration{}) - clock_.usual_lateness();
}

void SimulatorFeed::send_due(Time now, DatagramSink& out) {
  // Whatever has to wait is looked at again after the simulator's next frame.
  send_at_ = never;
  const Duration clock = reading(now);
  if (!can_send(clock, now)) return;
  if (far_) follow_far_link(*far_);
  std::size_t batch = 0;
  for (const Ranked& ranked : ranking_) {
    RemotePilot& pilot = ranked.entry->second;
    if (pilot.next_message() <= (far_ && batch < largest_batch ? now + batching_reach : now)) {
      const bool urgent = pilot.interval() < usual_interval || now - pilot.next_message() > longest_wait;
      if (!far_ && !ranked.is_wingman && !window_.has_room(urgent)) continue;
      send(pilot, clock, now, out);
      ++batch;
    }
    send_at_ = std::min(send_at_, pilot.next_message());
  }
}

void SimulatorFeed::send(RemotePilot& pilot, Duration reading, Time now, DatagramSink& out) {
  if (!simulator_) return;
  if (far_) pilot.assume_frames(now, far_->usual_frame());
  // If the message that sets the offset were lost, the next would set it tens of metres wrong.
  const bool is_repeated = far_ && pilot.steering().is_pulled_down();
  const flightgear::Packet packet = pilot.take_message(now, reading, read_to_draw());
  out.send(*simulator_, packet.bytes());
  if (is_repeated) out.send(*simulator_, packet.bytes());
  window_.note_sent(packet.bytes().size());
  last_reading_ = reading;
  last_sent_at_ = now;
}

Time SimulatorFeed::next_deadline() const {
  return simulator_ ? std::min({rank_at_, send_at_, frames_.next_look(), clock_.heard_at() + expiry}) : rank_at_;
}

Release SimulatorFeed::release() const {
  return kind_.release.value_or(kind_.is_flightgear ? Release::v2024_1 : Release::v2020_3);
}

Duration SimulatorFeed::display_uncertainty() const {
  if (kind_.simple_time) return {};
  const Duration frame = far_ ? far_->usual_frame() : frames_.usual_frame();
  const Duration of_frame = far_ ? far_->frame_uncertainty() : frames_.frame_uncertainty();
  const Duration of_release = kind_.is_flightgear && !kind_.release ? frame / 2 : Duration{};
  return (far_ ? far_steering_uncertainty : steering_uncertainty) + of_release +
         (release() == Release::v2024_1 ? of_frame : Duration{});
}

}  // namespace flockwire::presenter
