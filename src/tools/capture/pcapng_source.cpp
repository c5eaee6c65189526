// libpcap refuses a pcapng file whose interfaces differ in link type or snap length. Wireshark writes such files
// whenever it captures on a network card and loopback together, so this format is read here. Sizes are in bytes.
//
//   block:            | type 4 | length 4 | body, padded to a multiple of 4 | length 4 |
//   section header:   | byte-order magic 4 | ...
//   interface:        | link type 2 | reserved 2 | snap length 4 | options: code 2, length 2, padded value |
//   enhanced packet:  | interface 4 | time 4+4 | captured length 4 | original length 4 | packet | options |
//   obsolete packet:  the same, but with an interface of 2 and a count of drops of 2
//   simple packet:    | original length 4 | packet |

#include "tools/capture/frame_source.hpp"

#include <flockwire/wire/bytes.hpp>

#include <fmt/core.h>

#include <cmath>

namespace flockwire::capture {
namespace {

class PcapngSource final : public FrameSource {
 public:
  explicit PcapngSource(InputStream& input) : input_(input) {}

  Result<> read_first_block() {
    const auto type = read_block();
    if (!type) return type.error();
    return *type == section_header ? Result<>{} : Error{"unknown file format"};
  }

  Result<std::optional<Frame>> next() override {
    while (input_.peek()) {
      const auto type = read_block();
      if (!type) return type.error();
      if (*type == section_header) interfaces_.clear();
      if (*type == interface_description) interfaces_.push_back(read_interface());
      if (interfaces_.size() > max_interfaces)
        return Error{fmt::format("at most {} interfaces are read", max_interfaces)};
      if (*type == enhanced_packet || *type == simple_packet || *type == obsolete_packet) return read_packet(*type);
    }
    return std::optional<Frame>{};
  }

 private:
  static constexpr std::uint32_t section_header = 0x0a0d0d0a;
  static constexpr std::uint32_t interface_description = 1;
  static constexpr std::uint32_t obsolete_packet = 2;
  static constexpr std::uint32_t simple_packet = 3;
  static constexpr std::uint32_t enhanced_packet = 6;
  static constexpr std::size_t max_block_bytes = 16 << 20;
  static constexpr std::size_t max_interfaces = 4096;

  struct Interface {
    unsigned link_type = 0;
    std::uint64_t ticks_per_second = 1'000'000;
    std::int64_t offset_s = 0;

    Time time(std::uint64_t ticks) const {
      const double fraction = static_cast<double>(ticks % ticks_per_second) / static_cast<double>(ticks_per_second);
      const auto seconds = static_cast<std::int64_t>(ticks / ticks_per_second + static_cast<std::uint64_t>(offset_s));
      return frame_time(seconds, std::llround(fraction * 1e9));
    }
  };

  template <class T>
  T number(wire::ByteReader& reader) const {
    return big_endian_ ? reader.be<T>() : reader.le<T>();
  }

  /// Leaves the block's content in body_, and returns its type.
  Result<std::uint32_t> read_block() {
    // The byte order is in a section header's first word, after the length that depends on it.
    block_.resize(12);
    if (input_.read(block_) != 12) return Error{"the file is cut short"};
    wire::ByteReader head(block_);
    const auto type = number<std::uint32_t>(head);
    if (type == section_header) big_endian_ = block_[8] == 0x1a;
    const auto length = number<std::uint32_t>(head);
    if (type == section_header && number<std::uint32_t>(head) != 0x1a2b3c4d) return Error{"unknown file format"};
    if (length < 12 || length % 4 != 0 || length > max_block_bytes) {
      return Error{fmt::format("a block claims to be {} bytes long; it must be a multiple of 4, up to {} MiB", length,
                               max_block_bytes >> 20)};
    }
    block_.resize(length);
    if (input_.read(ByteSpan(block_).subspan(12)) != length - 12) return Error{"the file is cut short"};
    body_ = ByteView(block_).subspan(8, length - 12);
    return type;
  }

  Interface read_interface() const {
    constexpr std::uint16_t resolution_option = 9;
    constexpr std::uint16_t offset_option = 14;
    wire::ByteReader reader(body_);
    Interface result{number<std::uint16_t>(reader)};
    reader.skip(6);
    while (reader.remaining() > 0) {
      const auto code = number<std::uint16_t>(reader);
      wire::ByteReader value(reader.bytes((number<std::uint16_t>(reader) + 3U) & ~3U));
      if (code == offset_option) result.offset_s = number<std::int64_t>(value);
      if (code == resolution_option) {
        const std::uint8_t power = value.u8();
        const double ticks = std::pow(power >= 128 ? 2 : 10, power % 128);
        result.ticks_per_second = static_cast<std::uint64_t>(std::min(ticks, 1e19));
      }
    }
    return result;
  }

  Result<std::optional<Frame>> read_packet(std::uint32_t type) {
    wire::ByteReader reader(body_);
    std::size_t index = 0;
    std::uint64_t ticks = 0;
    if (type != simple_packet) {
      index = type == enhanced_packet ? number<std::uint32_t>(reader) : number<std::uint16_t>(reader);
      reader.skip(4 - reader.offset());
      ticks = std::uint64_t{number<std::uint32_t>(reader)} << 32;
      ticks |= number<std::uint32_t>(reader);
    }
    std::size_t size = number<std::uint32_t>(reader);
    if (type == simple_packet) size = std::min(size, reader.remaining());
    if (type != simple_packet) reader.skip(4);
    const ByteView bytes = reader.bytes(size);
    if (!reader.ok() || index >= interfaces_.size()) return Error{"a packet block is damaged"};
    return std::optional(
        Frame{interfaces_[index].time(ticks), interfaces_[index].link_type, bytes, type != simple_packet});
  }

  InputStream& input_;
  bool big_endian_ = false;
  Bytes block_;
  ByteView body_;
  std::vector<Interface> interfaces_;
};

}  // namespace

Result<std::unique_ptr<FrameSource>> open_pcapng(InputStream& input) {
  auto source = std::make_unique<PcapngSource>(input);
  if (const auto started = source->read_first_block(); !started) return started.error();
  return std::unique_ptr<FrameSource>(std::move(source));
}

}  // namespace flockwire::capture
