#include "protocols/flightgear/presenter/remote_pilot.hpp"

namespace flockwire::presenter {
namespace {

// Neither is a simple fraction of a frame rate or of 10 Hz, so frames fall evenly between our messages.
constexpr Duration near_interval = std::chrono::microseconds{30'902};
constexpr Duration distant_interval = std::chrono::microseconds{92'705};
constexpr std::size_t max_waiting_messages = 32;
/// Long enough for pilots behind a relay that passes on one message in two seconds.
constexpr Duration coast = std::chrono::milliseconds{4500};

std::size_t hash_texts(const flightgear::MessageView& message) {
  std::size_t hash = 0;
  for (const flightgear::RecordView record : message.records()) {
    if (record.info().type == flightgear::PropertyType::text) {
      hash = hash * 31 + std::hash<std::string_view>{}(text_of(record.bytes()));
    }
  }
  return hash;
}

}  // namespace

RemotePilot::RemotePilot(const flightgear::MessageView& first, Time arrival)
    : follower_({.coast = coast, .history = 64}), interval_(near_interval) {
  receive(first, arrival);
}

void RemotePilot::receive(const flightgear::MessageView& message, Time arrival) {
  using namespace std::chrono_literals;
  const motion::Sample sample = flightgear::to_sample(message.motion());
  follower_.receive(sample, arrival);
  meter_.observe(sample.stamp, from_seconds(message.motion().lag_s));
  heard_at_ = arrival;
  if (std::exchange(resting_, false)) steering_.lose_track();
  const bool overtaken = !messages_.empty() && sample.stamp < newest_stamp_ && newest_stamp_ - sample.stamp < 1s;
  if (overtaken) return;

  newest_stamp_ = sample.stamp;
  position_m_ = sample.state.position_m;
  if (messages_.size() == max_waiting_messages) messages_.erase(messages_.begin());
  flightgear::Packet& copy =
      messages_.emplace_back(Waiting{sample.stamp, hash_texts(message), flightgear::Packet(message)}).packet;
  if (message.ends_in_cut_text()) copy.resize(message.bytes().size() - message.trailing().size());
}

void RemotePilot::set_view(std::optional<Duration> lead, bool distant) {
  lead_ = lead;
  interval_ = distant && !lead ? distant_interval : near_interval;
  follower_.set_lead(lead.value_or(follower_.smooth_lead() - interval_));
}

motion::Shown RemotePilot::show(Time moment) {
  if (moment >= shown_at_) {
    shown_at_ = moment;
    return shown_ = follower_.show(moment);
  }
  // An alignment asks for moments slightly before the last one, and the follower never goes back.
  const double t = to_seconds(moment - shown_at_);
  motion::Shown earlier = shown_;
  earlier.state.position_m += (shown_.state.velocity_mps + shown_.acceleration_mps2 * (t / 2)) * t;
  earlier.state.attitude *= geo::from_rotation_vector(shown_.state.body_rate_radps * t);
  return earlier;
}

void RemotePilot::advance_properties() {
  const auto is_due = [this](std::size_t index) {
    if (index >= messages_.size()) return false;
    // One far ahead dates from before the sender's clock was set back.
    const double ahead_s = to_seconds(messages_[index].stamp) - to_seconds(follower_.shown_stamp());
    return ahead_s <= 0 || ahead_s > 3;
  };
  std::size_t passed = 0;
  while (is_due(passed + 1) && messages_[passed].text_hash == messages_[0].text_hash) ++passed;
  messages_.erase(messages_.begin(), messages_.begin() + static_cast<std::ptrdiff_t>(passed));
}

flightgear::Packet RemotePilot::take_message(Time now, SimulatorClock& simulator) {
  const DisplaySteering::Cue cue = steering_.take_cue(now, interval_, simulator);
  const motion::Shown shown = show(cue.moment);
  resting_ = shown.basis == motion::Basis::stale || shown.basis == motion::Basis::none;
  advance_properties();

  flightgear::Motion motion =
      flightgear::to_motion({.state = shown.state, .acceleration_mps2 = shown.acceleration_mps2}, interval_);
  if (shown.basis == motion::Basis::none) motion.ecef_m = position_m_;
  motion.time_s = cue.time_s;
  motion.lag_s = cue.lag_s;
  flightgear::Packet packet = messages_.front().packet;
  packet.set_motion(motion);
  return packet;
}

}  // namespace flockwire::presenter
