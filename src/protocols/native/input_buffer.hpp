#pragma once

#include "base/reliability/replay_window.hpp"
#include "protocols/native/peer_state.hpp"
#include "protocols/native/tick_frames.hpp"

#include <flockwire/native/server.hpp>

#include <map>

namespace flockwire::native {

/// One client's inputs on the server, from their arrival until their ticks.
class InputBuffer {
 public:
  InputBuffer(Peer::State& server, ClientId client);

  /// Takes each input once. One whose tick has passed becomes an event.
  void add(InputsFrame frame);
  /// Moves on to the server's latest tick.
  void step(std::int64_t tick);
  const Input* current() const { return has_input_ ? &input_ : nullptr; }

  /// Says what has arrived, and how tight that was since the last call.
  void fill_in(ReportFrame& report);
  std::int64_t confirmed_tick() const { return confirmed_tick_; }

 private:
  void take_late(std::int64_t tick, const InputsFrame::Entry& entry);
  void adopt(std::int64_t tick, const InputsFrame::Entry& entry);

  Peer::State& server_;
  ClientId client_;
  reliability::ReplayWindow<1024> seen_;
  std::map<std::int64_t, InputsFrame::Entry> waiting_;
  std::optional<std::int64_t> newest_;
  std::optional<InputTiming> tightest_;
  std::int64_t confirmed_tick_ = INT64_MIN;

  Input input_;
  std::optional<std::int64_t> input_tick_;
  bool has_input_ = false;
};

}  // namespace flockwire::native
