#pragma once

#include <flockwire/core/bytes.hpp>
#include <flockwire/core/time.hpp>

#include <map>

namespace flockwire::reliability {

struct ReassemblyLimits {
  std::size_t max_message_bytes = 4 << 20;
  std::uint32_t max_fragments = 16384;
  /// Unfinished messages at one time.
  std::size_t max_messages = 256;
  /// Over all unfinished messages, bookkeeping included.
  std::size_t max_total_bytes = 16 << 20;
  /// How long a message may go without a new fragment.
  Duration max_idle = std::chrono::seconds{30};
};

struct Fragment {
  std::uint64_t message_id = 0;
  std::uint32_t index = 0;
  std::uint32_t count = 0;
  ByteView bytes;
};

enum class Assembly : std::uint8_t {
  stored,
  complete,
  duplicate,
  /// The index is not below the count, or the count differs from that of earlier fragments.
  inconsistent,
  /// The message can never fit, and is forgotten.
  too_large,
  /// Too much is unfinished. Nothing changed, so the fragment may be offered again.
  no_room,
};

/// Joins fragments by index, whatever their order and sizes. Memory follows what has arrived, not what is announced.
class Reassembler {
 public:
  explicit Reassembler(const ReassemblyLimits& limits = {}) : limits_(limits) {}

  /// On `complete` the message replaces the content of `whole`, and its id is forgotten: the caller must filter out
  /// repeats of a finished message's fragments.
  Assembly add(const Fragment& fragment, Time now, Bytes& whole);

  /// Forgets idle messages, and returns how many.
  std::size_t expire(Time now);

  std::size_t unfinished() const { return partials_.size(); }
  std::size_t held_bytes() const { return held_bytes_; }

 private:
  struct Partial {
    std::uint32_t count = 0;
    std::size_t size = 0;
    Time touched{};
    std::map<std::uint32_t, Bytes> pieces;
  };
  using Partials = std::map<std::uint64_t, Partial>;

  Partials::iterator forget(Partials::iterator partial);

  ReassemblyLimits limits_;
  Partials partials_;
  std::size_t held_bytes_ = 0;
};

}  // namespace flockwire::reliability
