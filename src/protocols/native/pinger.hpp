#pragma once

#include "protocols/native/codes.hpp"
#include "protocols/native/listener.hpp"

namespace flockwire::native {

/// Writes and reads the ping and pong frames, which measure the round trip and the peer's clock.
class Pinger {
 public:
  void ping() { ping_due_ = true; }
  bool pending() const { return ping_due_ || unanswered_; }

  void read_ping(wire::ByteReader& in, Time now) { unanswered_ = Ping{in.be<std::uint64_t>(), now}; }

  /// Nothing if the pong cannot be the answer to a recent ping.
  static std::optional<ClockReading> read_pong(wire::ByteReader& in, Time now) {
    const ClockReading reading{Time{Duration{in.be<std::int64_t>()}}, from_stamp_us(in.be<std::int64_t>()),
                               std::chrono::microseconds(get_varint(in, max_held_us))};
    if (!in.ok() || reading.asked > now || reading.asked < now - max_round_trip) return std::nullopt;
    return reading;
  }

  static void write_ping(wire::ByteWriter& out, Time now) {
    out.be(FrameType::ping);
    out.be(now.time_since_epoch().count());
  }

  void write(wire::ByteWriter& out, Time now) {
    if (std::exchange(ping_due_, false)) write_ping(out, now);
    if (const auto ping = std::exchange(unanswered_, std::nullopt)) {
      out.be(FrameType::pong);
      out.be(ping->echo);
      out.be(to_stamp_us(now.time_since_epoch()));
      put_varint(out, std::min(static_cast<std::uint64_t>(to_stamp_us(now - ping->arrival)), max_held_us));
    }
  }

 private:
  static constexpr std::uint64_t max_held_us = 60'000'000;
  static constexpr Duration max_round_trip = std::chrono::seconds{10};

  struct Ping {
    std::uint64_t echo = 0;
    Time arrival{};
  };

  bool ping_due_ = false;
  std::optional<Ping> unanswered_;
};

}  // namespace flockwire::native
