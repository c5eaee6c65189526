#pragma once

#include "protocols/native/frames.hpp"
#include "protocols/native/snapshot_receiver.hpp"

#include <map>

namespace flockwire::native {

/// Puts each reliable channel's chunks in order and joins them into messages.
class Inbox {
 public:
  class Listener {
   public:
    virtual ~Listener() = default;
    virtual void on_message(std::uint8_t channel, ByteView message) = 0;
  };

  struct Chunk {
    std::uint8_t channel = 0;
    std::uint32_t serial = 0;
    bool last = true;
    ByteView bytes;
  };

  void limit_messages(std::size_t bytes) { max_message_bytes_ = bytes; }
  /// It declines a chunk that has come early when 2 MiB of those are held.
  Intake add(const Chunk& chunk, Listener& listener);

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

  bool append(std::uint8_t number, bool last, ByteView bytes, Listener& listener);

  std::array<Channel, channel_count> channels_;
  std::size_t early_bytes_ = 0;
  std::size_t max_message_bytes_ = 0;
};

}  // namespace flockwire::native
