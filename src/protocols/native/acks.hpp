#pragma once

// The acknowledgements that start the plaintext of every packet.
//
//     u24 one past the newest packet | varint time since it arrived | varint mask of missing packets

#include "protocols/native/datagrams.hpp"
#include "protocols/native/frames.hpp"

#include <algorithm>

namespace flockwire::native {

/// How long a receiver waits for a packet of its own to carry an acknowledgement.
inline constexpr Duration max_ack_delay = std::chrono::milliseconds{5};

/// Says which of the latest 64 packets were accepted in whole.
struct Acks {
  static constexpr Serial window = 64;
  static constexpr Duration held_unit = std::chrono::microseconds{250};
  /// The most that fits a varint of two bytes.
  static constexpr std::int64_t max_held_units = 16383;

  /// One past the newest such packet.
  Serial next = 0;
  /// Bit i is set if packet next - 1 - i is not among them.
  std::uint64_t missing = 0;
  /// How long ago the newest arrived.
  Duration held{};

  void write(wire::ByteWriter& out) const {
    put_u24(out, Sequence24::wrap(next));
    put_varint(out, static_cast<std::uint64_t>(std::clamp<std::int64_t>(held / held_unit, 0, max_held_units)));
    put_varint(out, missing);
  }

  /// Fails the reader if they name a packet beyond the `sent` that there have been.
  static Acks read(wire::ByteReader& in, Serial sent) {
    Acks acks{.next = Sequence24::unwrap(get_u24(in), sent)};
    acks.held = held_unit * static_cast<std::int64_t>(get_varint(in, max_held_units));
    acks.missing = get_varint(in);
    if (acks.next > sent) in.fail();
    return acks;
  }
};

/// Notes which packets have arrived, and decides when they must be acknowledged.
class AckTracker {
 public:
  explicit AckTracker(Time now) : newest_arrival_(now) {}

  void add(Serial number, Time now) {
    if (number >= next_) {
      const Serial step = number + 1 - next_;
      missing_ = step < Acks::window ? missing_ << step | ((std::uint64_t{1} << step) - 1) : ~std::uint64_t{0};
      next_ = number + 1;
      newest_arrival_ = now;
    }
    if (const Serial age = next_ - 1 - number; age < Acks::window) missing_ &= ~(std::uint64_t{1} << age);
  }

  /// Notes a packet that needs an acknowledgement. True if so many are waiting that one must go at once.
  bool request(Time now) {
    deadline_ = std::min(deadline_, now + max_ack_delay);
    return ++waiting_ >= packets_per_ack;
  }

  void on_sent() {
    deadline_ = never;
    waiting_ = 0;
  }

  Acks current(Time now) const { return {next_, missing_, now - newest_arrival_}; }
  Time next_deadline() const { return deadline_; }

 private:
  /// A quarter of the window, so that each packet is acknowledged several times.
  static constexpr unsigned packets_per_ack = 16;

  Serial next_ = 0;
  std::uint64_t missing_ = 0;
  Time newest_arrival_;
  Time deadline_ = never;
  unsigned waiting_ = 0;
};

}  // namespace flockwire::native
