#pragma once

#include "protocols/native/fifo.hpp"
#include "protocols/native/frames.hpp"

namespace flockwire::native {

struct ChunkId {
  std::uint8_t channel = 0;
  Serial serial = 0;
};

/// The messages that one side has yet to get across.
///
/// Waiting to learn of a loss costs more than a round trip, so a small reliable message is repeated unasked, in the
/// next packet or after 20 ms, for as long as nothing new is waiting.
class Outbox {
 public:
  explicit Outbox(std::size_t max_queued_bytes) : max_queued_bytes_(max_queued_bytes) {}

  void set_repeats(std::uint8_t repeats) { repeats_per_chunk_ = repeats; }

  /// False if too much is queued. The control channel may go further, so that users cannot crowd it out.
  bool push_reliable(std::uint8_t channel, ByteView message);
  bool push_unreliable(std::uint8_t channel, ByteView message);
  /// Drops unreliable messages that have waited for 250 to 500 ms, since they are out of date by then.
  void expire(Time now);

  /// Fills the packet as far as it can, and notes which chunks went into it.
  void write(wire::ByteWriter& out, Time now, std::vector<ChunkId>& carried);
  /// When write() next has something that justifies a packet.
  Time next_deadline() const;

  void on_acked(std::span<const ChunkId> carried);
  void on_lost(std::span<const ChunkId> carried);

  std::size_t queued_bytes() const { return queued_bytes_; }
  /// The chunks from the channel's oldest unacknowledged one on.
  std::size_t backlog(std::uint8_t channel) const { return channels_[channel].chunks.span(); }
  /// Of the user's reliable messages.
  std::size_t undelivered_bytes() const;
  bool empty() const { return queued_bytes_ == 0 && unreliable_.empty(); }

 private:
  struct Chunk {
    Bytes bytes;
    bool last = true;
    std::uint8_t copies_in_flight = 0;
  };
  struct Channel {
    reliability::SentRing<Chunk> chunks{SIZE_MAX};
    Serial unsent = 0;

    bool has_unsent() const { return unsent < std::min(chunks.next(), chunks.first() + chunk_window); }
  };
  struct Repeat {
    ChunkId id;
    Time last_sent{};
    std::uint8_t left = 0;
  };
  struct Unreliable {
    std::uint8_t channel = 0;
    Bytes bytes;
  };
  struct Packet {
    wire::ByteWriter& out;
    Time now;
    std::vector<ChunkId>& carried;
  };

  Chunk* find(ChunkId id) { return channels_[id.channel].chunks.find(id.serial); }
  bool has_unsent() const;
  /// False if it does not fit.
  bool write_chunk(Packet& packet, ChunkId id, std::uint8_t repeats);
  void write_unsent(Packet& packet);
  void write_unreliable(Packet& packet);
  void write_repeats(Packet& packet);

  std::array<Channel, channel_count> channels_;
  std::uint8_t turn_ = 0;
  bool unreliable_first_ = false;
  Fifo<ChunkId> lost_;
  Fifo<Repeat> repeats_;
  Fifo<Unreliable> unreliable_;
  /// When the messages that are now the first `stale_count_` were first seen waiting.
  Time stale_since_{};
  std::size_t stale_count_ = 0;
  std::uint8_t repeats_per_chunk_ = 1;
  std::size_t queued_bytes_ = 0;
  std::size_t max_queued_bytes_;
};

}  // namespace flockwire::native
