#pragma once

#include "protocols/native/listener.hpp"

#include <flockwire/wire/bytes.hpp>

#include <map>

namespace flockwire::native {

/// Reads message frames. It puts each reliable channel's chunks in order and joins them into messages.
class Inbox {
 public:
  Inbox(Listener& listener, std::size_t max_message_bytes)
      : listener_(listener), max_message_bytes_(max_message_bytes) {}

  /// Reads the frame that began with the byte `first`. It declines a chunk that is early when 2 MiB of those are held.
  FrameResult read(std::uint8_t first, wire::ByteReader& in);

 private:
  struct Early {
    bool last = true;
    Bytes bytes;
  };
  struct Channel {
    Serial next = 0;
    Bytes partial;
    std::map<Serial, Early> early;
  };

  FrameResult add_chunk(std::uint8_t number, Serial serial, bool last, ByteView bytes);
  /// False if the message has grown too long.
  bool append(std::uint8_t number, bool last, ByteView bytes);

  Listener& listener_;
  std::array<Channel, channel_count> channels_;
  std::size_t early_bytes_ = 0;
  std::size_t max_message_bytes_;
};

}  // namespace flockwire::native
