#include "protocols/flightgear/tools/overdub.hpp"

#include "base/core/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace flockwire::tools {
namespace {

using namespace std::chrono_literals;

/// The feed gets each message this long before its moment, so it always interpolates and never has to predict.
constexpr Duration preview = 600ms;
constexpr Duration line_up_interval = 100ms;
constexpr Duration simulator_gone = 10s;
/// An aircraft that sends within this time of the start waits at its first position during the countdown.
constexpr Duration present_at_start = 500ms;
/// The pilot's messages arrive a little after their moment. Recording lags by this much, to keep the file in order.
constexpr Duration recording_lag = 200ms;

Result<std::vector<flightgear::Packet>> read_first_messages(const ReplayPlan& plan) {
  auto player = Player::open(plan);
  if (!player) return player.error();
  if (!plan.names.empty() && player->next_time() == never) return nothing_to_play();
  std::vector<flightgear::Packet> first_messages;
  std::set<std::string> seen;
  while (player->next_time() < Time{present_at_start}) {
    const Player::Outgoing datagram = player->take();
    const auto message = flightgear::MessageView::parse(datagram.bytes);
    if (message && message->is_position() && seen.emplace(message->full_callsign()).second)
      first_messages.emplace_back(*message);
  }
  return first_messages;
}

bool says_go(const flightgear::MessageView& message) {
  for (const flightgear::RecordView record : message.records()) {
    if (record.id() == flightgear::chat_property)
      return equal_ignoring_case(trim(std::get<std::string>(record.record().value)), "go");
  }
  return false;
}

}  // namespace

Result<std::unique_ptr<Overdub>> Overdub::open(ReplayPlan plan, OverdubOptions options) {
  if (std::find(plan.names.begin(), plan.names.end(), options.callsign) != plan.names.end()) {
    return Error{fmt::format("an earlier pass is already called '{}'", printable(options.callsign))};
  }
  if (plan.names.size() > presenter::SimulatorFeed::max_pilots) {
    options.tell(fmt::format("FlightGear is shown at most {} of the {} aircraft at once; all are recorded",
                             presenter::SimulatorFeed::max_pilots, plan.names.size()));
  }
  plan.remove_jitter = true;
  auto first_messages = read_first_messages(plan);
  if (!first_messages) return first_messages.error();
  std::vector<std::string> names = plan.names;
  auto player = Player::open(std::move(plan));
  if (!player) return player.error();
  return std::make_unique<Overdub>(std::move(*player), std::move(names), std::move(*first_messages),
                                   std::move(options));
}

Overdub::Overdub(Player player, std::vector<std::string> names, std::vector<flightgear::Packet> first_messages,
                 OverdubOptions options)
    : options_(std::move(options)),
      player_(std::move(player), options_.reads_in_background),
      names_(std::move(names)),
      first_messages_(std::move(first_messages)),
      feed_({.lead_for = [](std::string_view, const presenter::RemotePilot&) { return std::optional(-preview); },
             .probe = options_.probe}) {}

void Overdub::receive(const Endpoint& from, ByteView datagram, Time now, DatagramSink& /*out*/) {
  const auto message = reader_.read(datagram);
  if (finished_ || !message || !message->is_position() || !feed_.receive_own(from, *message, now)) return;
  own_position_m_ = message->motion().ecef_m;
  if (next_tick_ == never) {
    next_tick_ = now;
    midnight_ = midnight_before(now);
    if (options_.callsign.empty()) options_.callsign = unused_name(feed_.own_callsign(), names_);
    options_.tell(fmt::format("FlightGear is connected; this pass is {}", printable(options_.callsign)));
  }
  if (!options_.wait_for_go || says_go(*message)) start_countdown(now);
  record_own(*message);
}

void Overdub::start_countdown(Time now) {
  if (start_ || next_tick_ == never) return;
  // Even the shortest countdown must leave time for the preview.
  start_ = now + std::max(options_.countdown, preview + line_up_interval);
  player_.begin(*start_, midnight_);
  replay_at_ = now;
  replayed_until_ = *start_;
  if (options_.duration) end_ = *start_ + *options_.duration;
}

void Overdub::record_own(const flightgear::MessageView& message) {
  flightgear::Motion motion = message.motion();
  const Duration stamp = from_seconds(motion.time_s);
  // The moment at which the pilot saw this state beside the others, whatever delay the message has had since.
  const Time moment = feed_.clock().to_local(stamp);
  if (!start_ || moment < *start_ || moment > end_) return;
  const Duration offset = moment - midnight_ - stamp;
  // The offset is held, so that the stamps keep their exact spacing, unless the simulator's clock has jumped.
  if (!own_clock_offset_ || std::chrono::abs(offset - *own_clock_offset_) > 500ms) own_clock_offset_ = offset;
  motion.time_s = to_seconds(stamp + *own_clock_offset_);
  flightgear::Packet packet(message);
  packet.set_callsign(flightgear::Callsign::full(options_.callsign));
  packet.set_motion(motion);
  hold_for_recording(moment, packet);
  ++own_recorded_;
}

void Overdub::hold_for_recording(Time moment, const flightgear::Packet& packet) {
  constexpr std::size_t max_held = 16384;
  if (!options_.record) return;
  unrecorded_.emplace(moment, packet);
  if (unrecorded_.size() > max_held) record_until(unrecorded_.begin()->first);
}

void Overdub::record_until(Time time) {
  // There was no server, so the file shows each aircraft sending to FlightGear's usual port.
  const Endpoint from{Address::loopback(), 5010};
  const Endpoint to{Address::loopback(), flightgear::default_port};
  for (auto next = unrecorded_.begin(); next != unrecorded_.end() && next->first <= time;
       next = unrecorded_.erase(next)) {
    options_.record(next->first, from, to, next->second.bytes());
  }
}

void Overdub::show(const flightgear::Packet& packet, Time moment) {
  const auto message = flightgear::MessageView::parse(packet.bytes());
  if (!message || !message->is_position()) return;
  if (presenter::RemotePilot* pilot =
          feed_.receive(std::make_shared<presenter::IndexedMessage>(*message), moment - preview))
    feed_.review(message->full_callsign(), *pilot);
}

/// Until the start, the earlier passes stand still at their first positions.
void Overdub::show_line_up(Time now) {
  const Time moment = now + preview;
  if (start_ && moment + line_up_interval / 2 > *start_) return;
  for (flightgear::Packet parked : first_messages_) {
    const flightgear::Motion first = flightgear::MessageView::parse(parked.bytes())->motion();
    parked.set_motion(
        {.time_s = to_seconds(moment - midnight_), .ecef_m = first.ecef_m, .orientation_rad = first.orientation_rad});
    show(parked, moment);
  }
}

/// Only an aircraft can chat, so the countdown comes from one that is out of sight, 64 km under the pilot.
void Overdub::announce_countdown(Time now, DatagramSink& out) {
  if (!feed_.simulator() || (start_ && now > *start_ + 2s)) return;
  const auto seconds_left = start_ ? std::chrono::ceil<std::chrono::seconds>(*start_ - now).count() : 0;
  const std::string announcement =
      !start_ ? "Say go to start" : (seconds_left > 0 ? std::to_string(seconds_left) : "Go!");
  if (std::exchange(last_announcement_, announcement) != announcement) options_.tell(announcement);
  flightgear::Packet packet({.callsign = "CUE"}, "Aircraft/ufo/Models/ufo.xml",
                            {.time_s = to_seconds(now - midnight_), .ecef_m = own_position_m_ * 0.99});
  packet.append(flightgear::Record{flightgear::chat_property, flightgear::Form::short_form, announcement});
  out.send(*feed_.simulator(), packet.bytes());
}

void Overdub::play_earlier_passes(Time now) {
  std::optional<Time> next = player_.next_time();
  for (; next && *next <= now + preview; next = player_.next_time()) {
    const Player::Outgoing datagram = player_.take();
    replayed_until_ = datagram.when;
    if (const auto message = flightgear::MessageView::parse(datagram.bytes)) {
      // What a stall has made late is only recorded.
      if (datagram.when >= now) show(flightgear::Packet(*message), datagram.when);
      hold_for_recording(datagram.when, flightgear::Packet(*message));
    }
  }
  if (!next) {
    replay_at_ = now + ReadAhead::retry_interval;
    if (now > replayed_until_ && !std::exchange(told_of_stall_, true))
      options_.tell("the earlier passes cannot be read in time, so they are not shown where they should be");
  } else if (*next == never) {
    if (!names_.empty() && !options_.duration) end_ = replayed_until_;
    replay_at_ = replayed_until_ = never;
  } else {
    replayed_until_ = *next;
    replay_at_ = *next - preview;
  }
}

void Overdub::advance(Time now, DatagramSink& out) {
  if (finished_) return;
  if (now >= next_tick_) {
    next_tick_ = now + line_up_interval;
    show_line_up(now);
    announce_countdown(now, out);
    record_until(std::min({now - recording_lag, end_, replayed_until_}));
  }
  if (now >= replay_at_) play_earlier_passes(now);
  feed_.advance(now, out);
  const bool abandoned = own_recorded_ > 0 && now - feed_.clock().heard_at() > simulator_gone;
  if (abandoned) options_.tell("FlightGear has stopped sending, so the pass has ended");
  if (abandoned || now - recording_lag >= end_) finish(abandoned ? feed_.clock().heard_at() : now);
}

Time Overdub::next_deadline() const {
  return finished_ ? never : std::min({next_tick_, feed_.next_deadline(), replay_at_});
}

void Overdub::finish(Time now) {
  if (std::exchange(finished_, true)) return;
  record_until(std::min(now, end_));
  if (!options_.record || own_recorded_ == 0 || replay_at_ == never) return;
  if (!player_.next_time() && replayed_until_ < std::min(now, end_)) {
    options_.tell(fmt::format("the new file lacks the last {:.1f} s of the earlier passes, which were not read in time",
                              to_seconds(std::min(now, end_) - replayed_until_)));
  } else if (now < end_) {
    options_.tell("the pass ended early, and so do the earlier passes in the new file; their own files are unchanged");
  }
}

Result<> Overdub::outcome() const {
  if (options_.record && own_recorded_ == 0) return Error{"nothing was recorded: the pass did not start"};
  return player_.outcome();
}

}  // namespace flockwire::tools
