#pragma once

#include <flockwire/core/time.hpp>

#include <cstddef>

namespace flockwire::reliability {

struct CongestionLimits {
  std::size_t datagram_bytes = 1200;
  std::size_t min_datagrams = 4;
  std::size_t initial_datagrams = 16;
  std::size_t max_bytes = 4 << 20;
  /// Delay that is no sign of a queue, because the peer acknowledges on a slow timer.
  Duration ack_hold{};
};

/// Bounds the bytes in flight, and judges the path once per round trip.
///
/// Loss alone does not prove congestion: radio links lose a few percent at any rate. The window shrinks when loss comes
/// with a standing queue (even the round's fastest answer was late), when the queue is long, or when loss is heavy.
class CongestionWindow {
 public:
  explicit CongestionWindow(const CongestionLimits& limits = {});

  /// Whether another datagram may leave; it may overshoot the window.
  bool open() const { return in_flight_ < window_; }

  /// Follow each on_sent with exactly one on_acked or on_lost of the same size.
  void on_sent(std::size_t bytes);
  void on_acked(std::size_t bytes, Time sent, Time now);
  void on_lost(std::size_t bytes);
  /// Nothing at all was acknowledged for several timeouts: start again from the smallest window.
  void on_outage();

  std::size_t window() const { return window_; }
  std::size_t in_flight() const { return in_flight_; }

 private:
  struct Round {
    Time start = Time::min();
    Duration fastest = Duration::max();
    std::size_t acked_bytes = 0;
    bool had_loss = false;
    bool filled_window = false;
  };

  void finish_round(Time now);
  void resize(std::size_t bytes);

  CongestionLimits limits_;
  std::size_t window_;
  std::size_t in_flight_ = 0;
  bool slow_start_ = true;
  bool just_shrank_ = false;
  Duration empty_path_ = Duration::max();
  /// Datagrams of this round, with a fading part of earlier ones.
  double settled_ = 0;
  double lost_ = 0;
  Round round_;
};

}  // namespace flockwire::reliability
