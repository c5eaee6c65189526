#include "tools/capture/frame_builder.hpp"

#include <flockwire/wire/bytes.hpp>

namespace flockwire::capture {
namespace {

constexpr std::uint8_t udp_protocol = 17;
constexpr std::uint8_t hop_limit = 64;

wire::ByteWriter extend(Bytes& out, std::size_t size) {
  out.resize(out.size() + size);
  return wire::ByteWriter(ByteSpan(out).last(size));
}

std::uint32_t sum_words(ByteView bytes) {
  std::uint32_t sum = 0;
  for (std::size_t i = 0; i + 1 < bytes.size(); i += 2) sum += wire::load<std::uint16_t, std::endian::big>(&bytes[i]);
  return bytes.size() % 2 == 0 ? sum : sum + bytes.back() * 256U;
}

void store_checksum(std::uint8_t* to, std::uint32_t sum) {
  while (sum > 0xffff) sum = (sum & 0xffff) + (sum >> 16);
  // Zero would mean "no checksum" in UDP; its other form is all ones.
  wire::store<std::uint16_t, std::endian::big>(to, static_cast<std::uint16_t>(sum == 0xffff ? sum : ~sum));
}

void write_ipv4_header(wire::ByteWriter& frame, const Datagram& datagram, std::size_t udp_size) {
  frame.be<std::uint16_t>(0x0800);  // The EtherType of IPv4.
  frame.be<std::uint16_t>(0x4500);  // Version 4, with a header of five words.
  frame.be(static_cast<std::uint16_t>(20 + udp_size));
  frame.zeros(4);
  frame.u8(hop_limit);
  frame.u8(udp_protocol);
  const ByteSpan checksum = frame.reserve(2);
  frame.bytes(datagram.from.address.v4_bytes());
  frame.bytes(datagram.to.address.v4_bytes());
  store_checksum(checksum.data(), sum_words(frame.written().last(20)));
}

void write_ipv6_header(wire::ByteWriter& frame, const Datagram& datagram, std::size_t udp_size) {
  frame.be<std::uint16_t>(0x86dd);      // The EtherType of IPv6.
  frame.be<std::uint32_t>(0x60000000);  // Version 6.
  frame.be(static_cast<std::uint16_t>(udp_size));
  frame.u8(udp_protocol);
  frame.u8(hop_limit);
  frame.bytes(datagram.from.address.v6_bytes());
  frame.bytes(datagram.to.address.v6_bytes());
}

}  // namespace

void append_file_header(Bytes& out) {
  wire::ByteWriter header = extend(out, 24);
  header.le<std::uint32_t>(0xa1b2c3d4);
  header.le<std::uint16_t>(2);
  header.le<std::uint16_t>(4);
  header.zeros(8);
  header.le<std::uint32_t>(262144);  // tcpdump's snap length.
  header.le<std::uint32_t>(1);       // LINKTYPE_ETHERNET.
}

void append_record(Bytes& out, const Datagram& datagram) {
  // A socket bound to `::` talks to IPv4 peers too, so the wildcard does not decide the family.
  const auto fits_v4 = [](const Endpoint& end) { return end.address.is_v4() || end.address.is_any(); };
  const bool v4 = fits_v4(datagram.from) && fits_v4(datagram.to);
  const std::size_t udp_size = 8 + datagram.bytes.size();
  const std::size_t frame_size = 14 + (v4 ? 20 : 40) + udp_size;
  const auto micros = std::chrono::round<std::chrono::microseconds>(datagram.time.time_since_epoch()).count();

  wire::ByteWriter record = extend(out, record_header_bytes + frame_size);
  record.le(static_cast<std::uint32_t>(micros / 1'000'000));
  record.le(static_cast<std::uint32_t>(micros % 1'000'000));
  record.le(static_cast<std::uint32_t>(frame_size));
  record.le(static_cast<std::uint32_t>(frame_size));
  record.zeros(12);
  (v4 ? write_ipv4_header : write_ipv6_header)(record, datagram, udp_size);
  record.be(datagram.from.port);
  record.be(datagram.to.port);
  record.be(static_cast<std::uint16_t>(udp_size));
  const ByteSpan checksum = record.reserve(2);
  record.bytes(datagram.bytes);
  // IPv4 lets us leave the UDP checksum out, which saves a pass over every byte.
  if (v4) return;
  const ByteView addresses_and_udp = record.written().last(32 + udp_size);
  store_checksum(checksum.data(), sum_words(addresses_and_udp) + udp_protocol + static_cast<std::uint32_t>(udp_size));
}

std::size_t record_size(ByteView records) {
  constexpr std::size_t captured_length_offset = 8;
  return record_header_bytes + wire::ByteReader(records.subspan(captured_length_offset)).le<std::uint32_t>();
}

}  // namespace flockwire::capture
