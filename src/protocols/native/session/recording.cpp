// Writes a side's records as a classic pcap file of raw IPv4 packets from loopback to loopback. The tools have a fuller
// writer, but a game should not have to link libpcap.

#include "base/core/files.hpp"

#include <flockwire/session/session.hpp>
#include <flockwire/wire/bytes.hpp>

#include <fmt/core.h>

#include <array>
#include <fstream>

namespace flockwire::session {
namespace {

constexpr std::uint32_t pcap_magic = 0xa1b2c3d4;
constexpr std::uint32_t pcap_raw_ip = 101;
constexpr std::size_t pcap_header_bytes = 24;
constexpr std::size_t pcap_record_bytes = 16;
constexpr std::size_t ip_header_bytes = 20;
constexpr std::size_t udp_header_bytes = 8;

void write_bytes(std::ofstream& file, ByteView bytes) {
  file << text_of(bytes);
}

void write_file_header(std::ofstream& file) {
  std::array<std::uint8_t, pcap_header_bytes> header{};
  wire::ByteWriter out(header);
  out.le(pcap_magic);
  out.le(std::uint16_t{2});  // The version is 2.4.
  out.le(std::uint16_t{4});
  out.zeros(8);
  out.le(std::uint32_t{UINT16_MAX});
  out.le(pcap_raw_ip);
  write_bytes(file, header);
}

/// Both checksums are left at zero, as in a capture on a machine whose network card fills them in.
void write_packet(std::ofstream& file, Time time, ByteView datagram) {
  constexpr std::array<std::uint8_t, 4> loopback{127, 0, 0, 1};
  const auto micros = std::chrono::floor<std::chrono::microseconds>(std::max(time, Time{}).time_since_epoch()).count();
  const auto packet_bytes = static_cast<std::uint16_t>(ip_header_bytes + udp_header_bytes + datagram.size());
  std::array<std::uint8_t, pcap_record_bytes + ip_header_bytes + udp_header_bytes> headers{};
  wire::ByteWriter out(headers);
  out.le(static_cast<std::uint32_t>(micros / std::micro::den));
  out.le(static_cast<std::uint32_t>(micros % std::micro::den));
  out.le(std::uint32_t{packet_bytes});
  out.le(std::uint32_t{packet_bytes});
  out.be(std::uint16_t{0x4500});  // IPv4 with no options.
  out.be(packet_bytes);
  out.zeros(4);
  out.be(std::uint16_t{0x4011});  // 64 hops, and UDP.
  out.zeros(2);
  out.bytes(loopback);
  out.bytes(loopback);
  out.be(default_port);
  out.be(default_port);
  out.be(static_cast<std::uint16_t>(packet_bytes - ip_header_bytes));
  write_bytes(file, headers);
  write_bytes(file, datagram);
}

Error cannot_write(const std::filesystem::path& file) {
  return {fmt::format("cannot write {}: {}", file.string(), last_system_error())};
}

}  // namespace

Result<> record(native::Peer& peer, const std::filesystem::path& file, std::function<void(const Error&)> warn) {
  const auto stream = std::make_shared<std::ofstream>(file, std::ios::binary);
  write_file_header(*stream);
  if (!stream->flush()) return cannot_write(file);
  peer.set_recorder([stream, file, warn = std::move(warn)](Time time, ByteView datagram) {
    if (!*stream) return;
    // A side that has never been driven does not know the time yet.
    write_packet(*stream, time == Time{} ? io::now() : time, datagram);
    if (!*stream && warn) warn(cannot_write(file));
  });
  return {};
}

}  // namespace flockwire::session
