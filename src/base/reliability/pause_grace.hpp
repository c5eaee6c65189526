#pragma once

#include <flockwire/core/time.hpp>

#include <algorithm>
#include <utility>

namespace flockwire::reliability {

/// Puts off a connection's timeouts when our own program has stood still, as a game does to load a level. The peer's
/// datagrams may be unread then, or lost to a full socket buffer, and what we should have resent has not been.
///
/// It suits a connection that is advanced, and hears from its peer, at least once a second.
class PauseGrace {
 public:
  void on_heard() { may_extend_ = true; }

  /// One silence gets one grace, so that a program that is always slow still notices when its peer is gone.
  void on_advance(Time now) {
    if (advanced_ <= now - shortest_pause && std::exchange(may_extend_, false)) until_ = now + grace;
    advanced_ = now;
  }

  Time extend(Time deadline) const { return std::max(deadline, until_); }

 private:
  static constexpr Duration shortest_pause = std::chrono::milliseconds{1500};
  static constexpr Duration grace = std::chrono::seconds{2};

  Time advanced_ = never;
  Time until_ = Time::min();
  bool may_extend_ = true;
};

}  // namespace flockwire::reliability
