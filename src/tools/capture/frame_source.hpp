#pragma once

#include "tools/capture/input_stream.hpp"

#include <flockwire/core/time.hpp>

namespace flockwire::capture {

/// One packet of a capture, from its link-layer header on.
struct Frame {
  Time time{};
  /// A LINKTYPE_ number.
  unsigned link_type = 0;
  ByteView bytes;
  /// False in pcapng's simple packet blocks.
  bool has_time = true;
};

/// One capture file format.
class FrameSource {
 public:
  virtual ~FrameSource() = default;
  /// Nothing at a clean end; an error where the file is cut or damaged. The bytes live until the next call.
  virtual Result<std::optional<Frame>> next() = 0;
};

Result<std::unique_ptr<FrameSource>> open_pcap(InputStream& input);
Result<std::unique_ptr<FrameSource>> open_pcapng(InputStream& input);

inline constexpr Time latest_frame_time{std::chrono::seconds{4'000'000'000}};

/// Keeps a damaged time within the years 1970 to 2096, so that arithmetic on it is safe.
inline Time frame_time(std::int64_t seconds, std::int64_t nanoseconds) {
  constexpr std::int64_t last_second = latest_frame_time.time_since_epoch() / std::chrono::seconds{1} - 1;
  return Time{std::chrono::seconds{std::clamp<std::int64_t>(seconds, 0, last_second)} +
              Duration{std::clamp<std::int64_t>(nanoseconds, 0, 1'000'000'000)}};
}

}  // namespace flockwire::capture
