#pragma once

#include "base/core/random.hpp"

#include <flockwire/core/node.hpp>
#include <flockwire/flightgear/message.hpp>

#include <algorithm>
#include <functional>
#include <map>
#include <set>

namespace flockwire::test {

/// A 200 m/s turn, `right_m` outside the leader's.
inline Kinematics turning_flight(double t, double right_m = 0) {
  const Quat attitude = geo::from_rotation_vector({0, 0, -0.1 * t});
  const double radius_m = 2000 + right_m;
  return {Vec3{0, 0, 6.36e6} + attitude * Vec3{0, radius_m, 0},
          attitude,
          attitude * Vec3{0.1 * radius_m, 0, 0},
          {0, 0, -0.1}};
}

/// Behaves on the network as FlightGear 2020.3 or 2024.1 does, in each of their lag modes. The tests of the proxy hold
/// it to figures that the real simulators gave, and tests/live has the real thing.
class ModelFlightGear final : public Node {
 public:
  enum class Mode : std::uint8_t { standard, real_time, simple_time };
  enum class Pace : std::uint8_t {
    /// Frames vary by a tenth.
    loose,
    /// As under its frame rate throttle: each frame starts on a step of its clock.
    throttled,
    /// Frames of 25 to 85 ms, and now and then a stall of a quarter of a second more.
    struggling,
  };

  struct Remote {
    std::map<double, flightgear::Motion> messages;
    /// Nothing until it has been drawn.
    std::optional<double> offset_s;
    /// The average of its stamps less our clock, by which the real-time and simple-time modes judge its clock.
    std::optional<double> clock_gap_s;
    Time heard_at{};
    Vec3 drawn_m{0};
    std::set<std::string> chat;
    flightgear::PropertyValues properties;
    std::size_t received = 0;
  };

  ModelFlightGear(std::string name, const Endpoint& server, double frame_rate_hz)
      : callsign(std::move(name)), server_(server), frame_s_(1 / frame_rate_hz) {}

  void receive(const Endpoint& /*from*/, ByteView datagram, Time /*now*/, DatagramSink& /*out*/) override {
    constexpr std::size_t socket_capacity = 92;
    if (inbox_.size() < socket_capacity) {
      inbox_.emplace_back(datagram.begin(), datagram.end());
    } else {
      ++overflows;
    }
  }

  void advance(Time now, DatagramSink& out) override {
    if (now < next_deadline()) return;
    // The clock is read at the start of the frame, in steps of 1/120 s, and the network a little later.
    const double t = std::floor(to_seconds(frame_start_.value_or(now).time_since_epoch()) * steps_hz + 1e-3) / steps_hz;
    const double dt = paused ? 0 : std::min(t - std::exchange(last_frame_s_, t), 1.0);
    schedule_frame(t, now);
    if (is_2024) draw_all(t + clock_s, dt);
    if (t >= next_send_s_ && !silent) send(t, out);
    for (const Bytes& datagram : std::exchange(inbox_, {}))
      read(*flightgear::MessageView::parse(datagram), t + clock_s, now);
    std::erase_if(remotes, [now](const auto& entry) { return now - entry.second.heard_at > std::chrono::seconds{11}; });
    if (!is_2024) draw_all(t + clock_s, dt);
    if (on_frame) on_frame(t);
  }

  Time next_deadline() const override { return frame_start_ ? *frame_start_ + network_delay_ : Time{}; }
  /// It comes back after a silence, and remembers nothing.
  void restart() {
    remotes.clear();
    inbox_.clear();
  }
  bool has_waiting() const { return !inbox_.empty(); }
  /// Null unless that aircraft is being drawn.
  const Remote* drawn(const std::string& name) const {
    const auto found = remotes.find(name);
    return found != remotes.end() && found->second.offset_s ? &found->second : nullptr;
  }

  std::string callsign;
  std::string chat;
  bool is_2024 = false;
  Mode mode = Mode::standard;
  Pace pace = Pace::loose;
  /// The share of throttled frames that run late by a step, and shift those after them.
  double slips = 0;
  bool has_transponder = true;
  std::function<Kinematics(double)> flight = [](double t) { return turning_flight(t); };
  std::function<double(double)> aileron = [](double /*t*/) { return 0; };
  /// Gets the true time of the frame.
  std::function<void(double)> on_frame;
  /// Its clock minus the true time.
  double clock_s = 7000;
  double hang_s = 0;
  bool paused = false;
  /// It draws, but sends nothing.
  bool silent = false;
  std::map<std::string, Remote> remotes;
  std::size_t overflows = 0;

 private:
  static constexpr double steps_hz = 120;

  void schedule_frame(double t, Time now) {
    double length_s = frame_s_ * random_.uniform(0.9, 1.1);
    if (pace == Pace::struggling) length_s = random_.uniform(0.025, 0.085) + (random_.chance(0.02) ? 0.25 : 0);
    Time start = frame_start_.value_or(now) + from_seconds(length_s);
    if (pace == Pace::throttled) start = Time{from_seconds(t + std::round(frame_s_ * steps_hz) / steps_hz + 5e-5)};
    if (slips > 0 && random_.chance(slips)) start += from_seconds(1 / steps_hz);
    frame_start_ = start + from_seconds(std::exchange(hang_s, 0));
    network_delay_ = from_seconds(random_.uniform(0, pace == Pace::throttled ? 0.0005 : 0.002));
  }

  void send(double t, DatagramSink& out) {
    next_send_s_ += (std::floor((t - next_send_s_) * 10) + 1) / 10;
    if (!paused) flown_s_ = t;
    flightgear::Packet packet(
        {.callsign = callsign}, "Aircraft/ufo/Models/ufo.xml",
        flightgear::to_motion({from_seconds(t + clock_s), flight(flown_s_)}, std::chrono::milliseconds{100}));
    flightgear::PropertyValues values{{100, aileron(t)}, {101, 0},   {102, 0},  {103, 0},
                                      {104, 0},          {13001, 0}, {13002, 0}};
    values[flightgear::chat_property] = chat;
    if (has_transponder) values[1505] = 0;
    if (has_transponder && is_2024) values[13003] = 0;
    for (const flightgear::Record& record : *to_records(values, flightgear::PropertyVersion::v2)) packet.append(record);
    out.send(server_, packet.bytes());
  }

  void read(const flightgear::MessageView& message, double clock, Time now) {
    if (!message.is_position()) return;
    Remote& remote = remotes[std::string(message.callsign())];
    flightgear::Motion motion = message.motion();
    remote.heard_at = now;
    ++remote.received;
    const double gap_s =
        mode == Mode::simple_time ? motion.time_s - clock : std::remainder(motion.time_s - clock, 3600);
    remote.clock_gap_s = std::lerp(remote.clock_gap_s.value_or(gap_s), gap_s, 0.01);
    if (mode == Mode::simple_time && (remote.clock_gap_s < -2 || remote.clock_gap_s > 1))
      motion.time_s -= *remote.clock_gap_s;
    const double step_s = remote.messages.empty() ? 0 : motion.time_s - remote.messages.rbegin()->first;
    if (!is_2024 && step_s < -10) remote.messages.clear();
    if (is_2024 || step_s >= 0 || step_s < -10) remote.messages[motion.time_s] = motion;
    remote.properties = message.values();
    const auto line = remote.properties.find(flightgear::chat_property);
    if (line != remote.properties.end() && line->second != flightgear::Value{""})
      remote.chat.insert(std::get<std::string>(line->second));
  }

  static double creep(double error_s) {
    if (error_s < 0) return (error_s > -1.5 ? 0.1 : 10) * error_s;
    return error_s < 1.5 ? std::min(error_s * error_s / 2, 0.05) : std::min(error_s * error_s / 10, 0.5);
  }

  double next_offset_s(const Remote& remote, double clock, double dt) const {
    const auto& [stamp_s, newest] = *remote.messages.rbegin();
    if (mode == Mode::simple_time) return 0;
    const bool is_real_time = mode == Mode::real_time && remote.offset_s;
    if (is_real_time && std::abs(*remote.clock_gap_s) < 0.3) return std::round((stamp_s - clock) / 3600) * 3600;
    const double wanted_s = stamp_s - clock + (is_real_time ? 0.48 : -1) * newest.lag_s;
    const double error_s = wanted_s - remote.offset_s.value_or(-HUGE_VAL);
    return error_s > 10 || std::abs(creep(error_s) * dt) > std::abs(error_s) ? wanted_s
                                                                             : *remote.offset_s + creep(error_s) * dt;
  }

  void draw_all(double clock, double dt) {
    if (dt <= 0) return;
    for (auto& [name, remote] : remotes) {
      remote.offset_s = next_offset_s(remote, clock, dt);
      const double time_s = clock + *remote.offset_s;
      const auto after = remote.messages.upper_bound(time_s);
      const auto before = std::prev(after, after == remote.messages.begin() ? 0 : 1);
      const flightgear::Motion& from = before->second;
      if (after == remote.messages.end()) {
        const motion::Sample sample = flightgear::to_sample(from);
        const double t = std::min(time_s - from.time_s, 3.0);
        remote.drawn_m =
            from.ecef_m + (sample.state.velocity_mps + sample.acceleration_mps2.value_or(Vec3{0}) * (t / 2)) * t;
      } else {
        const double span_s = after->first - from.time_s;
        remote.drawn_m =
            from.ecef_m + (after->second.ecef_m - from.ecef_m) * (span_s > 0 ? (time_s - from.time_s) / span_s : 0);
      }
      remote.messages.erase(remote.messages.begin(), before);
    }
  }

  Endpoint server_;
  double frame_s_;
  Random random_{std::hash<std::string>{}(callsign)};
  std::vector<Bytes> inbox_;
  std::optional<Time> frame_start_;
  Duration network_delay_{};
  double next_send_s_ = random_.uniform(0, 0.1);
  double last_frame_s_ = 0;
  double flown_s_ = 0;
};

}  // namespace flockwire::test
