// Who is a viewer, and the path of a message through the compensator.

#include "protocols/flightgear/gateway/present/compensator.hpp"

#include "protocols/flightgear/gateway/present/viewer.hpp"
#include "protocols/flightgear/link_claim.hpp"
#include "protocols/flightgear/restamp.hpp"

#include <algorithm>
#include <cmath>

namespace flockwire::server::fg {
namespace {

/// A proxy of release 0.1 gives itself away only by its pings, of which at least two come in this time.
constexpr std::chrono::milliseconds recognition_time{600};
/// A pilot who changes callsign interrupts once. A traffic feeder's callsigns do so all the time.
constexpr unsigned feeders_interruptions = 3;
/// FlightGear has surely forgotten a silent aircraft after this.
constexpr std::chrono::seconds simulators_memory{12};
/// A stamp that goes back by less than this is soon passed again.
constexpr double harmless_step_back_s = 10;
constexpr Duration longest_delay = std::chrono::seconds{1};
/// A viewer's stamps follow its delay, so that changes by at most one part in this of the time that passes.
constexpr int delay_easing = 20;
constexpr std::size_t most_waiting_messages = 64;
/// Viewers whose turns fall this close together are served in one go.
constexpr std::chrono::milliseconds turn_slack{2};

class CountingSink final : public DatagramSink {
 public:
  explicit CountingSink(DatagramSink& out) : out_(out) {}
  void send(const Endpoint& to, ByteView datagram) override {
    ++count;
    out_.send(to, datagram);
  }

  std::uint64_t count = 0;

 private:
  DatagramSink& out_;
};

/// How long before `arrival` the sample with that stamp was taken.
Duration age_at(Time arrival, double stamp_s, double clock_behind_s) {
  const double age_s = to_seconds(arrival.time_since_epoch()) - (stamp_s + clock_behind_s);
  return from_seconds(std::clamp(age_s, 0.0, to_seconds(longest_delay)));
}

}  // namespace

Compensator::Compensator(const Roster& roster, Router& router, const Settings& settings)
    : roster_(roster), router_(router), settings_(settings) {}

Compensator::~Compensator() = default;

void Compensator::configure() {
  if (settings_.present == presenter::Present::nobody) originals_remembered_until_.reset();
}

void Compensator::take_position(Pilot& sender, const flightgear::MessageView& message, Time now) {
  if (sender.slot >= members_.size()) members_.resize(sender.slot + 1);
  const bool is_on = settings_.present != presenter::Present::nobody;
  if (is_on && !originals_remembered_until_) originals_remembered_until_ = now + simulators_memory;
  ++messages_;
  if (router_.outbox.is_behind(now)) ++messages_while_behind_;
  if (sender.origin.presence == Presence::local && !sender.gets_originals && recognise(sender, now)) {
    follow_viewer(sender, message, now);
  }
  if (!members_[sender.slot].watchers.empty()) pass_to_watchers(sender, message, now);
}

bool Compensator::recognise(Pilot& pilot, Time now) {
  Member& member = members_[pilot.slot];
  world::Slot& last_speaker = last_speakers_.try_emplace(pilot.origin.endpoint, pilot.slot).first->second;
  if (std::exchange(last_speaker, pilot.slot) != pilot.slot) ++member.interruptions;
  pilot.runs_proxy = flightgear::read_claim(pilot.latest).has_value();
  if (pilot.runs_proxy || pilot.is_observer() || pilot.is_controller() ||
      member.interruptions >= feeders_interruptions) {
    give_originals(pilot);
    return false;
  }
  if (member.viewer) return true;
  if (settings_.present == presenter::Present::nobody) {
    router_.set_clock(pilot.slot, std::nullopt);
    return false;
  }
  if (!member.first_heard_at) member.first_heard_at = now;
  if (now - *member.first_heard_at < recognition_time || pilot.received <= feeders_interruptions) {
    router_.set_clock(pilot.slot, ReceiverClock{.latest_stamp_s = -HUGE_VAL});
    return false;
  }
  member.viewer = std::make_unique<Viewer>();
  ++viewer_count_;
  return true;
}

void Compensator::note_ping(Pilot& pilot) {
  pilot.runs_proxy = true;
  if (!pilot.gets_originals) give_originals(pilot);
}

void Compensator::give_originals(Pilot& pilot) {
  pilot.gets_originals = true;
  drop_viewer(pilot.slot);
}

void Compensator::follow_viewer(const Pilot& pilot, const flightgear::MessageView& message, Time now) {
  Viewer& viewer = *members_[pilot.slot].viewer;
  const double stamp_s = message.motion().time_s;
  // A message that was overtaken would look like a clock that was set back.
  if (stamp_s != pilot.latest.time_s) return;
  const presenter::SimulatorClock& clock = viewer.feed.clock();
  const Duration most_change = viewer.feed.simulator() ? (now - clock.heard_at()) / delay_easing : longest_delay;
  viewer.feed.receive_own(pilot.origin.endpoint, message, now);
  if (!clock.has_stopped()) {
    const Duration delay = age_at(clock.to_local(from_seconds(stamp_s)), stamp_s, pilot.clock_behind_s);
    viewer.delay += std::clamp(delay - viewer.delay, -most_change, most_change);
  }
  viewer.feed.set_far_delay(viewer.delay);

  const double reading_s = to_seconds(clock.to_stamp(now + viewer.delay));
  ReceiverClock own{.ahead_s = reading_s - to_seconds(now.time_since_epoch())};
  if (now < originals_remembered_until_ && viewer.feed.release() == presenter::Release::v2024_1) {
    own.latest_stamp_s = reading_s + harmless_step_back_s;
  }
  if (now >= viewer.choose_at) choose(pilot, viewer, own.latest_stamp_s, now);
  if (!viewer.feed.take_leave_to_send(now)) own.latest_stamp_s = -HUGE_VAL;
  router_.set_clock(pilot.slot, own);
  if (viewer.deadline > now + presenter::usual_interval) feed_waiting(viewer);
  schedule(pilot.slot, viewer);
}

void Compensator::pass_to_watchers(const Pilot& sender, const flightgear::MessageView& message, Time now) {
  const auto marked = std::make_shared<presenter::IndexedMessage>(message);
  flightgear::Header header = header_for_pilots(message);
  header.reply_port = flightgear::restamped_mark;
  marked->packet.set_header(header);
  const presenter::SharedMessage shared = marked;
  for (const world::Slot slot : members_[sender.slot].watchers) {
    Viewer& viewer = *members_[slot].viewer;
    router_.skip_next(slot);
    viewer.waiting.push_back({shared, now, sender.slot, sender.clock_behind_s});
    if (viewer.waiting.size() < most_waiting_messages) continue;
    feed_waiting(viewer);
    schedule(slot, viewer);
  }
}

void Compensator::feed_waiting(Viewer& viewer) {
  for (const Viewer::Waiting& waiting : viewer.waiting) {
    presenter::RemotePilot* remote = viewer.feed.receive(waiting.message, waiting.arrival);
    if (remote == nullptr) continue;
    const Duration stamp = remote->sample().stamp;
    remote->set_lead(age_at(remote->clock().to_local(stamp), to_seconds(stamp), waiting.clock_behind_s) + viewer.delay);
  }
  viewer.waiting.clear();
}

void Compensator::remove(const Pilot& pilot) {
  if (pilot.slot >= members_.size()) return;
  drop_viewer(pilot.slot);
  Member& member = members_[pilot.slot];
  while (!member.watchers.empty()) stop_showing(member.watchers.back(), pilot.slot);
  member = {};
  const auto speaker = last_speakers_.find(pilot.origin.endpoint);
  if (speaker != last_speakers_.end() && speaker->second == pilot.slot) last_speakers_.erase(speaker);
}

void Compensator::drop_viewer(world::Slot slot) {
  router_.set_clock(slot, std::nullopt);
  const Viewer* viewer = find_viewer(slot);
  if (viewer == nullptr) return;
  show_at_most(slot, 0);
  deadlines_.erase({viewer->deadline, slot});
  members_[slot].viewer.reset();
  --viewer_count_;
}

void Compensator::schedule(world::Slot slot, Viewer& viewer) {
  const Time deadline = viewer.feed.next_deadline();
  if (deadline == viewer.deadline) return;
  auto entry = deadlines_.extract({std::exchange(viewer.deadline, deadline), slot});
  if (deadline == never) return;
  if (entry.empty()) {
    deadlines_.emplace(deadline, slot);
  } else {
    entry.value().first = deadline;
    deadlines_.insert(std::move(entry));
  }
}

void Compensator::advance(Time now, DatagramSink& out) {
  // A bounded number is served, so that input is read in between.
  constexpr int viewers_per_call = 32;
  for (int served = 0; served < viewers_per_call && !deadlines_.empty() && deadlines_.begin()->first <= now; ++served) {
    const world::Slot slot = deadlines_.begin()->second;
    Viewer& viewer = *members_[slot].viewer;
    feed_waiting(viewer);
    CountingSink counted(out);
    viewer.feed.advance(now, counted);
    router_.note_sent(slot, counted.count);
    sent_ += counted.count;
    schedule(slot, viewer);
  }
}

Time Compensator::next_deadline() const {
  return deadlines_.empty() ? never : deadlines_.begin()->first + turn_slack;
}

}  // namespace flockwire::server::fg
