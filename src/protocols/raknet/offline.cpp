#include "protocols/raknet/offline.hpp"

namespace flockwire::raknet {
namespace {

constexpr std::array<std::uint8_t, 16> offline_magic{0x00, 0xff, 0xff, 0x00, 0xfe, 0xfe, 0xfe, 0xfe,
                                                     0xfd, 0xfd, 0xfd, 0xfd, 0x12, 0x34, 0x56, 0x78};

/// Zero for an id that is not offline.
std::size_t magic_offset(Id id) {
  switch (id) {
    case Id::open_request_1:
    case Id::open_reply_1:
    case Id::open_request_2:
    case Id::open_reply_2:
    case Id::attempt_failed:
    case Id::already_connected:
    case Id::no_free_connections:
    case Id::banned:
    case Id::recently_connected:
      return 1;
    case Id::incompatible_version:
      return 2;
    case Id::unconnected_ping:
    case Id::unconnected_ping_if_open:
    case Id::out_of_band:
      return 9;
    case Id::unconnected_pong:
      return 17;
    default:
      return 0;
  }
}

/// A flag byte and a cookie, in either order, as the two messages that carry one have them.
void describe_cookie(BitStreamWriter& out, const OfflineMessage& message) {
  if (message.id == Id::open_reply_1) out(static_cast<std::uint8_t>(message.cookie ? 1 : 0));
  if (message.cookie) out(*message.cookie);
  if (message.cookie && message.id == Id::open_request_2) out(std::uint8_t{0});
}

void describe_cookie(BitStreamReader& in, OfflineMessage& message) {
  std::uint8_t flag = 0;
  if (message.id == Id::open_reply_1) {
    in(flag);
    if (flag != 0) in(message.cookie.emplace());
    return;
  }
  // Only its length tells whether request 2 holds a cookie: without one, an address of 7 or 29 bytes is left, and 10
  // for the MTU and the guid.
  const std::size_t left = in.remaining_bits() / 8;
  if (left != 7 + 10 && left != 29 + 10) in(message.cookie.emplace(), flag);
}

void describe_offline(auto& stream, auto& message) {
  auto magic = offline_magic;
  stream(message.id);
  switch (message.id) {
    case Id::unconnected_ping:
    case Id::unconnected_ping_if_open:
      stream(message.time_ms, magic);
      // Some clients leave the guid out.
      if constexpr (std::remove_reference_t<decltype(stream)>::reading) {
        if (stream.remaining_bits() < 64) return;
      }
      return stream(message.guid);
    case Id::unconnected_pong:
      return stream(message.time_ms, message.guid, magic);
    case Id::open_request_1:
      return stream(magic, message.version);
    case Id::open_reply_1:
      stream(magic, message.guid);
      describe_cookie(stream, message);
      return stream(message.mtu);
    case Id::open_request_2:
      stream(magic);
      describe_cookie(stream, message);
      return stream(message.address, message.mtu, message.guid);
    case Id::open_reply_2:
      return stream(magic, message.guid, message.address, message.mtu, message.encrypted);
    case Id::incompatible_version:
      return stream(message.version, magic, message.guid);
    case Id::out_of_band:
      return stream(message.guid, magic);
    default:
      return stream(magic, message.guid);
  }
}

}  // namespace

bool is_offline(ByteView datagram) {
  const std::size_t offset = datagram.empty() ? 0 : magic_offset(Id{datagram[0]});
  return offset != 0 && datagram.size() >= offset + offline_magic.size() &&
         std::equal(offline_magic.begin(), offline_magic.end(), &datagram[offset]);
}

std::optional<OfflineMessage> read_offline(ByteView datagram) {
  if (!is_offline(datagram)) return std::nullopt;
  BitStreamReader in(datagram);
  OfflineMessage message;
  describe_offline(in, message);
  if (!in.ok()) return std::nullopt;
  if (message.id == Id::open_request_1) {
    message.padded = true;
    message.mtu = static_cast<std::uint16_t>(std::min<std::size_t>(datagram.size() + ip_udp_header_bytes, UINT16_MAX));
  }
  if (message.id == Id::unconnected_pong || message.id == Id::out_of_band) {
    message.data = datagram.subspan(in.offset_bits() / 8);
  }
  return message;
}

ByteView write_offline(const OfflineMessage& message, DatagramBuffer& buffer) {
  BitStreamWriter out(buffer);
  describe_offline(out, message);
  out.aligned_bytes(message.data);
  if (message.padded) out.pad_to_bytes(message.mtu - ip_udp_header_bytes);
  return out.written().bytes;
}

}  // namespace flockwire::raknet
