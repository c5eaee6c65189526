#pragma once

#include "base/core/random.hpp"

#include <flockwire/core/node.hpp>
#include <flockwire/flightgear/message.hpp>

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

/// Behaves on the network as FlightGear does in its default lag mode: in each frame it sends if that is due, reads what
/// has come, and draws each aircraft at its own clock plus a slowly adapting offset. tests/live has the real thing.
class ModelFlightGear final : public Node {
 public:
  struct Remote {
    std::map<double, flightgear::Motion> messages;
    std::optional<double> offset_s;
    Vec3 drawn_m{0};
    std::set<std::string> chat;
  };

  ModelFlightGear(std::string name, const Endpoint& server, double frame_rate_hz)
      : callsign(std::move(name)), server_(server), frame_s_(1 / frame_rate_hz) {}

  void receive(const Endpoint& /*from*/, ByteView datagram, Time /*now*/, DatagramSink& /*out*/) override {
    inbox_.emplace_back(datagram.begin(), datagram.end());
  }

  void advance(Time now, DatagramSink& out) override {
    if (now < next_frame_) return;
    // The clock is read at the start of the frame, in steps of 1/120 s, and the network a little later.
    const double t = std::floor((to_seconds(now.time_since_epoch()) - random_.uniform(0, 0.002)) * 120) / 120;
    next_frame_ = now + from_seconds(frame_s_ * random_.uniform(0.9, 1.1) + std::exchange(hang_s, 0));
    if (t >= next_send_s_) send(t, out);
    for (const Bytes& datagram : std::exchange(inbox_, {})) read(*flightgear::MessageView::parse(datagram));
    for (auto& [name, remote] : remotes) draw(remote, t + clock_s, std::min(t - last_frame_s_, 1.0));
    last_frame_s_ = t;
    if (on_frame) on_frame(t);
  }

  Time next_deadline() const override { return next_frame_; }

  std::string callsign;
  std::string chat;
  std::function<Kinematics(double)> flight = [](double t) { return turning_flight(t); };
  /// Gets the true time of the frame.
  std::function<void(double)> on_frame;
  /// Its clock minus the true time.
  double clock_s = 7000;
  double hang_s = 0;
  std::map<std::string, Remote> remotes;

 private:
  void send(double t, DatagramSink& out) {
    next_send_s_ = (std::floor(t * 10 + 1e-6) + 1) / 10 - 1e-6;
    flightgear::Packet packet(
        {.callsign = callsign}, "Aircraft/ufo/Models/ufo.xml",
        flightgear::to_motion({from_seconds(t + clock_s), flight(t)}, std::chrono::milliseconds{100}));
    if (!chat.empty()) packet.append(flightgear::Record{flightgear::chat_property, flightgear::Form::short_form, chat});
    out.send(server_, packet.bytes());
  }

  void read(const flightgear::MessageView& message) {
    Remote& remote = remotes[std::string(message.callsign())];
    const flightgear::Motion motion = message.motion();
    const double gap_s = remote.messages.empty() ? 0 : motion.time_s - remote.messages.rbegin()->first;
    if (gap_s < -10) remote.messages.clear();
    if (gap_s >= 0 || gap_s < -10) remote.messages[motion.time_s] = motion;
    if (remote.messages.size() > 100) remote.messages.erase(remote.messages.begin());
    for (const auto& [id, value] : message.values()) remote.chat.insert(std::get<std::string>(value));
  }

  static void draw(Remote& remote, double now_s, double dt) {
    const flightgear::Motion& newest = remote.messages.rbegin()->second;
    const double wanted_s = newest.time_s - newest.lag_s - now_s;
    const double error_s = wanted_s - remote.offset_s.value_or(-1e9);
    const double rate = error_s < 0 ? (error_s > -1.5 ? 0.1 : 10) * error_s : std::min(error_s * error_s / 2, 0.05);
    remote.offset_s =
        error_s > 10 || std::abs(rate * dt) > std::abs(error_s) ? wanted_s : wanted_s - error_s + rate * dt;

    const double time_s = now_s + *remote.offset_s;
    const auto after = remote.messages.upper_bound(time_s);
    const flightgear::Motion& from = std::prev(after, after == remote.messages.begin() ? 0 : 1)->second;
    if (after == remote.messages.end()) {
      remote.drawn_m =
          from.ecef_m + flightgear::to_sample(from).state.velocity_mps * std::min(time_s - from.time_s, 3.0);
    } else {
      const double span_s = after->first - from.time_s;
      remote.drawn_m =
          from.ecef_m + (after->second.ecef_m - from.ecef_m) * (span_s > 0 ? (time_s - from.time_s) / span_s : 0);
    }
  }

  Endpoint server_;
  double frame_s_;
  Random random_{std::hash<std::string>{}(callsign)};
  std::vector<Bytes> inbox_;
  Time next_frame_{};
  double next_send_s_ = 0;
  double last_frame_s_ = 0;
};

}  // namespace flockwire::test
