// BitStream's exact forms. The lossy ones are in bitstream_reals.cpp, and compressed strings in bitstream_text.cpp.

#include <flockwire/raknet/bitstream.hpp>

namespace flockwire::raknet {
namespace {

/// An IPv6 address travels as the sender's sockaddr_in6. Readers ignore the family; this is Linux's.
constexpr std::uint16_t linux_inet6_family = 0x0a00;

/// A century, so that adding it to any timestamp cannot overflow.
constexpr std::chrono::microseconds farthest_time = std::chrono::years{100};

Address::V4 inverted(Address::V4 octets) {
  for (std::uint8_t& octet : octets) octet = static_cast<std::uint8_t>(~octet);
  return octets;
}

/// Low byte first; the odd bits are the value's highest.
void write_little_endian(wire::BitWriter& out, std::uint64_t value, unsigned count) {
  for (unsigned done = 0; done < count; done += 8) out.bits(value >> done, std::min(8U, count - done));
}

std::uint64_t read_little_endian(wire::BitReader& in, unsigned count) {
  std::uint64_t value = 0;
  for (unsigned done = 0; done < count; done += 8) value |= in.bits(std::min(8U, count - done)) << done;
  return value;
}

}  // namespace

void BitStreamWriter::plain(std::string_view text) {
  if (text.size() > UINT16_MAX) return fail();
  plain(static_cast<std::uint16_t>(text.size()));
  aligned_bytes(bytes_of(text));
}

void BitStreamReader::plain(std::string& text) {
  text = text_of(in_.aligned_bytes(in_.be<std::uint16_t>()));
}

void BitStreamWriter::plain(std::u16string_view text) {
  if (text.size() > UINT16_MAX) return fail();
  plain(static_cast<std::uint16_t>(text.size()));
  for (const char16_t unit : text) plain(unit);
}

void BitStreamReader::plain(std::u16string& text) {
  const auto count = in_.be<std::uint16_t>();
  if (count > remaining_bits() / 16) fail();
  text.resize(ok() ? count : 0);
  for (char16_t& unit : text) plain(unit);
}

void BitStreamWriter::plain(const Endpoint& endpoint) {
  if (endpoint.address.is_v4()) return (*this)(std::uint8_t{4}, inverted(endpoint.address.v4_bytes()), endpoint.port);
  const std::uint32_t flow_label = 0;
  (*this)(std::uint8_t{6}, linux_inet6_family, endpoint.port, flow_label, endpoint.address.v6_bytes());
  write_little_endian(out_, endpoint.address.scope(), 32);
}

void BitStreamReader::plain(Endpoint& endpoint) {
  const auto version = in_.be<std::uint8_t>();
  if (version == 4) {
    Address::V4 octets{};
    (*this)(octets, endpoint.port);
    endpoint.address = Address::v4(inverted(octets));
    return;
  }
  if (version != 6) fail();
  std::uint16_t family = 0;
  std::uint32_t flow_label = 0;
  Address::V6 octets{};
  // The scope numbers an interface of the sender, so it means nothing here.
  std::uint32_t scope = 0;
  (*this)(family, endpoint.port, flow_label, octets, scope);
  endpoint.address = Address::v6(octets);
}

void BitStreamWriter::plain(Time time) {
  using std::chrono::floor;
  using std::chrono::microseconds;
  const microseconds distance = floor<microseconds>(time) - floor<microseconds>(timestamp_.value_or(time));
  if (!timestamp_ || std::chrono::abs(distance) > farthest_time) return fail();
  plain(std::int64_t{distance.count()});
}

void BitStreamReader::plain(Time& time) {
  const std::chrono::microseconds distance{in_.be<std::int64_t>()};
  if (!timestamp_ || distance < -farthest_time || distance > farthest_time) return fail();
  time = *timestamp_ + distance;
}

void BitStreamWriter::compressed_integer(std::uint64_t value, unsigned size) {
  for (; size > 1; --size, value >>= 8) {
    const bool drops_low_byte = (value & 0xff) == 0;
    plain(drops_low_byte);
    if (!drops_low_byte) return out_.bits(value, 8 * size);
  }
  plain(value < 16);
  out_.bits(value, value < 16 ? 4 : 8);
}

std::uint64_t BitStreamReader::compressed_integer(unsigned size) {
  unsigned dropped_bits = 0;
  for (; size > 1; --size, dropped_bits += 8) {
    if (!in_.bit()) return in_.bits(8 * size) << dropped_bits;
  }
  return in_.bits(in_.bit() ? 4 : 8) << dropped_bits;
}

void BitStreamWriter::ranged(std::uint64_t offset, std::uint64_t span) {
  write_little_endian(out_, offset, static_cast<unsigned>(std::bit_width(span)));
}

std::uint64_t BitStreamReader::ranged(std::uint64_t span) {
  const std::uint64_t offset = read_little_endian(in_, static_cast<unsigned>(std::bit_width(span)));
  if (offset > span) fail();
  return ok() ? offset : 0;
}

void BitStreamWriter::u24(std::uint32_t value) {
  if (value >> 24 != 0) return fail();
  align();
  write_little_endian(out_, value, 24);
}

void BitStreamReader::u24(std::uint32_t& value) {
  align();
  value = static_cast<std::uint32_t>(read_little_endian(in_, 24));
}

void BitStreamWriter::bits(ByteView source, std::size_t count, OddBits odd) {
  if (count > source.size() * 8) return fail();
  bytes(source.first(count / 8));
  const auto spare = static_cast<unsigned>(count % 8);
  if (spare != 0) out_.bits(unsigned{source[count / 8]} >> (odd == OddBits::high ? 8 - spare : 0), spare);
}

void BitStreamReader::bits(ByteSpan into, std::size_t count, OddBits odd) {
  if (count > into.size() * 8) return fail();
  bytes(into.first(count / 8));
  const auto spare = static_cast<unsigned>(count % 8);
  if (spare != 0)
    into[count / 8] = static_cast<std::uint8_t>(in_.bits(spare) << (odd == OddBits::high ? 8 - spare : 0));
}

void BitStreamWriter::aligned_bytes(ByteView source) {
  align();
  bytes(source);
}

void BitStreamReader::aligned_bytes(ByteSpan into) {
  align();
  bytes(into);
}

void BitStreamWriter::sized_bytes(ByteView source) {
  if (source.size() > UINT32_MAX) return fail();
  compressed(static_cast<std::uint32_t>(source.size()));
  if (!source.empty()) aligned_bytes(source);
}

void BitStreamReader::sized_bytes(Bytes& into) {
  std::uint32_t size = 0;
  compressed(size);
  const ByteView content = size == 0 ? ByteView{} : in_.aligned_bytes(size);
  into.assign(content.begin(), content.end());
}

void BitStreamWriter::pad_to_bytes(std::size_t size) {
  if ((size_bits() + 7) / 8 >= size) return;
  for (align(); size_bits() / 8 < size;) plain(std::uint8_t{0});
}

void BitStreamReader::pad_to_bytes(std::size_t size) {
  if (const std::size_t used = (offset_bits() + 7) / 8; used < size) in_.aligned_bytes(size - used);
}

}  // namespace flockwire::raknet
