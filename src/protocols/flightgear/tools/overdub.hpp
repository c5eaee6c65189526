#pragma once

#include "protocols/flightgear/message_reader.hpp"
#include "protocols/flightgear/presenter/simulator_feed.hpp"
#include "tools/replay/read_ahead.hpp"

#include <map>

namespace flockwire::tools {

struct OverdubOptions {
  /// The countdown waits for the pilot to say `go` in the chat, or for start_countdown(), in place of starting at once.
  bool wait_for_go = false;
  Duration countdown = std::chrono::seconds{10};
  /// The new pass's callsign; empty takes the simulator's, numbered if that is in use.
  std::string callsign;
  /// Without it, the pass ends with the earlier ones, or when the simulator stops sending.
  std::optional<Duration> duration;
  /// Gets the earlier passes and the new one, on one clock and in order of time. It may be empty.
  io::Tap record;
  /// Gets sentences for the pilot.
  std::function<void(const std::string&)> tell;
  /// It may be empty.
  presenter::FrameWatch::QueueProbe probe;
  /// Whether another thread reads the earlier passes. Virtual time cannot wait for one.
  bool reads_in_background = false;
};

/// Acts as a simulator's server: shows it the earlier passes, and records its flight among them as the pilot saw it.
class Overdub final : public Node {
 public:
  /// The times given to it must be Unix time.
  static Result<std::unique_ptr<Overdub>> open(ReplayPlan plan, OverdubOptions options);
  Overdub(Player player, std::vector<std::string> names, std::vector<flightgear::Packet> first_messages,
          OverdubOptions options);

  void receive(const Endpoint& from, ByteView datagram, Time now, DatagramSink& out) override;
  void advance(Time now, DatagramSink& out) override;
  Time next_deadline() const override;

  /// Starts the countdown, if it is waiting.
  void start_countdown(Time now);
  /// Ends the pass, and records what is still held back.
  void finish(Time now);
  bool finished() const { return finished_; }
  /// Fails if the pass never started.
  Result<> outcome() const;

 private:
  void show(const flightgear::Packet& packet, Time moment);
  void play_earlier_passes(Time now);
  void show_line_up(Time now);
  void announce_countdown(Time now, DatagramSink& out);
  void record_own(const flightgear::MessageView& message);
  void hold_for_recording(Time moment, const flightgear::Packet& packet);
  void record_until(Time time);

  OverdubOptions options_;
  ReadAhead player_;
  std::vector<std::string> names_;
  /// The first message of each aircraft that is there at the start.
  std::vector<flightgear::Packet> first_messages_;
  flightgear::MessageReader reader_;
  presenter::SimulatorFeed feed_;
  Time midnight_{};
  Time next_tick_ = never;
  /// When the next message of the earlier passes is to be shown, or looked for again if it has not been read yet.
  Time replay_at_ = never;
  /// The earlier passes have been played up to here. It lags behind the present only while their disk stalls.
  Time replayed_until_ = never;
  bool told_of_stall_ = false;
  std::optional<Time> start_;
  Time end_ = never;
  bool finished_ = false;
  Vec3 own_position_m_{0};
  std::optional<Duration> own_clock_offset_;
  std::string last_announcement_;
  std::multimap<Time, flightgear::Packet> unrecorded_;
  std::uint64_t own_recorded_ = 0;
};

}  // namespace flockwire::tools
