#pragma once

#include "base/reliability/replay_window.hpp"
#include "protocols/native/acks.hpp"

namespace flockwire::native {

/// A packet being written. It starts with room for the header and with the acknowledgements, and is encrypted in place.
struct PacketDraft {
  explicit PacketDraft(const Acks& acks, std::size_t max_bytes = max_datagram_bytes)
      : out(ByteSpan(buffer).first(max_bytes - tag_bytes)) {
    out.reserve(packet_header_bytes);
    acks.write(out);
  }

  std::array<std::uint8_t, max_datagram_bytes> buffer;
  wire::ByteWriter out;
};

/// Encrypts one connection's packets, and lets in only those that are authentic and not replayed.
class PacketCipher {
 public:
  struct Opened {
    Serial number = 0;
    /// Whether no packet with a higher number has arrived.
    bool newest = false;
    ByteView plaintext;
  };

  /// `keys` must outlive it.
  explicit PacketCipher(const SessionKeys& keys) : keys_(keys) {}

  ByteView seal(PacketDraft& draft, ConnectionId connection, Serial number) const {
    const ByteSpan datagram = ByteSpan(draft.buffer).first(draft.out.size() + tag_bytes);
    wire::ByteWriter header(datagram);
    header.u8(packet_marker);
    header.be(connection);
    put_u24(header, Sequence24::wrap(number));
    keys_.sending.seal(static_cast<std::uint64_t>(number), header.written(), datagram.subspan(packet_header_bytes));
    return datagram;
  }

  /// Decrypts into `buffer`. A packet that is refused is counted.
  std::optional<Opened> open(ByteView datagram, ByteSpan buffer, Counters& counters) {
    const ByteView header = datagram.first(packet_header_bytes);
    wire::ByteReader low_bits(header.last(3));
    const Serial number = Sequence24::unwrap(get_u24(low_bits), seen_.next());
    const bool fresh = seen_.check(number) == reliability::Seen::fresh;
    const auto plaintext = fresh ? keys_.receiving.open(static_cast<std::uint64_t>(number), header,
                                                        datagram.subspan(header.size()), buffer)
                                 : std::nullopt;
    if (!plaintext) {
      count_drop(fresh ? counters.unauthentic : counters.replayed);
      return std::nullopt;
    }
    seen_.insert(number);
    return Opened{number, number + 1 == seen_.next(), *plaintext};
  }

 private:
  const SessionKeys& keys_;
  reliability::ReplayWindow<1024> seen_;
};

}  // namespace flockwire::native
