#pragma once

#include "base/reliability/replay_window.hpp"
#include "protocols/lludp/framing.hpp"

#include <cstdint>
#include <cstdlib>
#include <optional>
#include <utility>

namespace flockwire::tools {

/// Counts the sequence numbers that never came, in one direction of a circuit. Copies and late packets lose nothing.
class LossCounter {
 public:
  void add(std::uint32_t sequence) {
    const reliability::Serial serial = lludp::WireSequence::unwrap(sequence, seen_.next());
    // A number far from the others is a fresh start if the next one follows it, and otherwise a stray.
    if (received_ == 0 || std::abs(serial - seen_.next()) > Window::size) {
      if (received_ > 0 && std::exchange(stray_, serial) != serial - 1) return;
      seen_ = Window(serial);
    }
    const reliability::Serial next_before = seen_.next();
    if (seen_.insert(serial) == reliability::Seen::fresh) ++received_;
    sent_ += seen_.next() - next_before;
  }

  double loss() const { return sent_ > 0 ? static_cast<double>(sent_ - received_) / static_cast<double>(sent_) : 0; }

 private:
  using Window = reliability::ReplayWindow<4096>;

  Window seen_;
  std::optional<reliability::Serial> stray_;
  reliability::Serial sent_ = 0;
  reliability::Serial received_ = 0;
};

}  // namespace flockwire::tools
