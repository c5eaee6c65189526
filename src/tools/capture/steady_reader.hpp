#pragma once

#include "tools/capture/reader.hpp"

#include <deque>
#include <optional>
#include <string>
#include <vector>

namespace flockwire::capture {

/// Reads one file on a clock that does not run backwards by more than `usual_disorder`.
///
/// A time that the following packets contradict is replaced by theirs. Where the capturing machine's clock was set
/// back, all that follows is moved later, so that it continues what came before. Nothing is read ahead or copied while
/// the times are in order.
class SteadyReader {
 public:
  /// Packets from several processors or interfaces are written up to this far out of order.
  static constexpr Duration usual_disorder = std::chrono::seconds{1};
  /// A longer silence is more likely a wrong clock, or two captures joined, than a pause.
  static constexpr Duration longest_pause = std::chrono::hours{1};

  /// Without `mends`, every time is left as it was recorded.
  SteadyReader(Reader reader, bool mends) : reader_(std::move(reader)), mends_(mends) {}

  /// Null at the end. The datagram lives until the next call.
  Datagram* next();

  /// The time that the file gives for the latest datagram.
  Time recorded() const { return recorded_; }
  /// Reads this file as the rest of that one, so that a step of the clock between them is mended like any other.
  void carry_on_from(const SteadyReader& before) {
    latest_ = before.latest_;
    shift_ = before.shift_;
  }
  /// How much later than recorded the times now are. A later part of a recording starts with that of the one before.
  Duration shift() const { return shift_; }
  void set_shift(Duration shift) { shift_ = shift; }

  std::vector<std::string> warnings() const;
  std::optional<double> progress() const { return reader_.progress(); }

 private:
  /// One kind of fault: how often it came, and the first packet that had it.
  struct Faults {
    void add(std::uint64_t frame) { first_frame = count++ == 0 ? frame : first_frame; }

    std::uint64_t count = 0;
    std::uint64_t first_frame = 0;
  };

  Time mended(Time recorded);
  void read_ahead();
  bool is_wild(Time recorded) const;
  Time stand_in(Time recorded) const;
  Duration usual_gap() const;

  Reader reader_;
  bool mends_;
  std::optional<Datagram> current_;
  Bytes current_bytes_;
  Time recorded_{};
  std::deque<StoredDatagram> ahead_;
  /// The latest time that was believed, as recorded.
  std::optional<Time> latest_;
  Duration shift_{};
  Faults wild_;
  Faults set_back_;
  Duration first_set_back_{};
};

}  // namespace flockwire::capture
