#include "protocols/raknet/datagram.hpp"

#include <algorithm>

namespace flockwire::raknet {
namespace {

constexpr std::uint8_t valid_flag = 0x80;
constexpr std::uint8_t ack_flag = 0x40;
constexpr std::uint8_t nak_flag = 0x20;
/// In an ACK, the NAK's bit announces a float that no default build sends.
constexpr std::uint8_t arrival_rate_flag = 0x20;
/// Ignored by receivers, but what a stock peer sends and other implementations expect.
constexpr std::uint8_t slow_start_flag = 0x04;
constexpr std::uint8_t split_flag = 0x10;
constexpr unsigned mode_shift = 5;
constexpr std::size_t reliable_number_offset = 3;

std::uint32_t read_u24(wire::ByteReader& in) {
  const std::uint32_t low = in.le<std::uint16_t>();
  return low | std::uint32_t{in.u8()} << 16;
}

void write_u24(wire::ByteWriter& out, Serial value) {
  out.le(static_cast<std::uint16_t>(value));
  out.u8(static_cast<std::uint8_t>(value >> 16));
}

void write_range(wire::ByteWriter& out, Range range) {
  out.u8(range.first == range.last ? 1 : 0);
  write_u24(out, range.first);
  if (range.first != range.last) write_u24(out, range.last);
}

}  // namespace

DatagramKind kind_of(ByteView datagram) {
  if (datagram.size() < 3 || (datagram[0] & valid_flag) == 0) return DatagramKind::invalid;
  if ((datagram[0] & ack_flag) != 0) return DatagramKind::ack;
  if ((datagram[0] & nak_flag) != 0) return DatagramKind::nak;
  return datagram.size() < data_header_bytes ? DatagramKind::invalid : DatagramKind::data;
}

std::uint32_t datagram_number(ByteView datagram) {
  wire::ByteReader in(datagram);
  in.skip(1);
  return read_u24(in);
}

void write_data_header(wire::ByteWriter& out, Serial number) {
  out.u8(valid_flag | slow_start_flag);
  write_u24(out, number);
}

bool read_frame(wire::ByteReader& in, Frame& frame) {
  const std::uint8_t flags = in.u8();
  const std::size_t size_bits = in.be<std::uint16_t>();
  frame = {.reliability = static_cast<Reliability>(flags >> mode_shift)};
  if (is_reliable(frame.reliability)) frame.reliable_number = read_u24(in);
  if (is_sequenced(frame.reliability)) frame.sequence_index = read_u24(in);
  if (has_channel(frame.reliability)) {
    frame.order_index = read_u24(in);
    frame.channel = in.u8();
  }
  if ((flags & split_flag) != 0) {
    frame.fragment_count = in.be<std::uint32_t>();
    frame.split_id = in.be<std::uint16_t>();
    frame.fragment_index = in.be<std::uint32_t>();
    if (frame.fragment_index >= frame.fragment_count) return false;
  }
  frame.payload = {in.bytes((size_bits + 7) / 8), size_bits};
  return in.ok() && size_bits != 0 && frame.channel < channel_count &&
         frame.reliability <= Reliability::reliable_sequenced;
}

void write_frame_header(wire::ByteWriter& out, const Frame& frame, std::size_t payload_bits) {
  const auto mode = static_cast<unsigned>(frame.reliability);
  out.u8(static_cast<std::uint8_t>(mode << mode_shift | (frame.fragment_count != 0 ? split_flag : 0U)));
  out.be(static_cast<std::uint16_t>(payload_bits));
  if (is_reliable(frame.reliability)) write_u24(out, frame.reliable_number);
  if (is_sequenced(frame.reliability)) write_u24(out, frame.sequence_index);
  if (has_channel(frame.reliability)) {
    write_u24(out, frame.order_index);
    out.u8(frame.channel);
  }
  if (frame.fragment_count != 0) {
    out.be(frame.fragment_count);
    out.be(frame.split_id);
    out.be(frame.fragment_index);
  }
}

void set_reliable_number(ByteSpan encoded_frame, Serial number) {
  wire::ByteWriter out(encoded_frame.subspan(reliable_number_offset));
  write_u24(out, number);
}

void normalise(std::vector<Range>& ranges) {
  std::sort(ranges.begin(), ranges.end(), [](Range a, Range b) { return a.first < b.first; });
  std::size_t kept = 0;
  for (const Range range : ranges) {
    if (kept > 0 && range.first <= ranges[kept - 1].last + 1) {
      ranges[kept - 1].last = std::max(ranges[kept - 1].last, range.last);
    } else {
      ranges[kept++] = range;
    }
  }
  ranges.resize(kept);
}

bool read_ranges(ByteView datagram, Serial near, std::vector<Range>& ranges) {
  ranges.clear();
  wire::ByteReader in(datagram);
  const std::uint8_t flags = in.u8();
  if ((flags & ack_flag) != 0 && (flags & arrival_rate_flag) != 0) in.skip(sizeof(float));
  for (auto count = in.be<std::uint16_t>(); count > 0; --count) {
    const bool single = in.u8() != 0;
    const std::uint32_t first = read_u24(in);
    const std::uint32_t last = single ? first : read_u24(in);
    if (!in.ok() || last < first) return false;
    const Serial start = Sequence24::unwrap(first, near);
    ranges.push_back({start, start + (last - first)});
  }
  normalise(ranges);
  return in.ok();
}

void write_ranges(wire::ByteWriter& out, DatagramKind kind, std::span<const Range> ranges) {
  out.u8(valid_flag | (kind == DatagramKind::ack ? ack_flag : nak_flag));
  const ByteSpan count_field = out.reserve(2);
  // No entry may span the wrap, and a stock peer stops reading at one that ends in 0xffffff: that number goes last,
  // by itself.
  std::optional<Serial> before_wrap;
  std::uint16_t count = 0;
  const auto add = [&](Range range) {
    if (range.first > range.last) return;
    write_range(out, range);
    ++count;
  };
  for (const Range range : ranges) {
    const Serial top = range.first | (Sequence24::period - 1);
    add({range.first, std::min(range.last, top - 1)});
    add({top + 1, range.last});
    if (range.last >= top) before_wrap = top;
  }
  if (before_wrap) add({*before_wrap, *before_wrap});
  if (out.ok()) wire::store<std::uint16_t, std::endian::big>(count_field.data(), count);
}

}  // namespace flockwire::raknet
