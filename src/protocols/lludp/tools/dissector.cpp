#include "tools/protocol.hpp"

#include "base/core/text.hpp"
#include "protocols/lludp/tools/json_form.hpp"
#include "protocols/lludp/tools/region_watch.hpp"
#include "protocols/lludp/tools/text_form.hpp"

#include <nlohmann/json.hpp>

#include <filesystem>

namespace flockwire::tools {
namespace {

class LludpDissector final : public Dissector {
 public:
  LludpDissector(const schema::Template& messages, std::string template_name)
      : messages_(messages), converter_(messages, std::move(template_name)) {}

  /// LLUDP has no magic number. A message that fits its description to the byte is the best proof there is.
  Recognition recognise(const capture::Datagram& datagram) override {
    constexpr std::uint8_t unused_flags = 0x0f;
    const ByteView bytes = datagram.bytes;
    if (bytes.empty() || (bytes[0] & unused_flags) != 0) return {Match::damaged};
    const auto packet = packets_.read(bytes);
    if (!packet || packet->wire_id == 0 || !packet->extra.empty()) return {Match::damaged};
    const schema::Message* message = messages_.find_wire_id(packet->wire_id);
    if (message == nullptr) message = lludp::builtin_template().find_wire_id(packet->wire_id);
    if (message != nullptr) {
      const auto extent = values_.read(*message, packet->body);
      if (extent && extent->missing_blocks == 0 && extent->surplus_bytes == 0) return {Match::likely};
    }
    return {has_low_number(*packet) ? Match::likely : Match::possible, packet->sequence};
  }

  void decode(const capture::Datagram& datagram, const MessageSink& emit) override {
    emit(converter_.convert(datagram.bytes));
  }

  void observe(const capture::Datagram& datagram, world::Gateway& gateway) override {
    if (const auto packet = packets_.read(datagram.bytes)) return regions_.observe(datagram, *packet, gateway);
    ++bad_packets_;
  }

  std::optional<double> counted_loss(world::Key entity) const override { return regions_.loss(entity); }

  void add_warnings(std::vector<std::string>& lines) const override {
    warn_of(bad_packets_, "bad LLUDP packets were left out; decode says what is wrong with each", lines);
    regions_.add_warnings(lines);
  }

  std::string describe(const Json& fields) const override {
    return fields.contains("error") ? std::string() : lludp_to_text(messages_, fields, TextLayout::one_line);
  }

 private:
  /// A Low or Fixed message number starts with FF FF, and real ones are under 1024 or start with FF FF FF. That is
  /// nearly as good as a magic number.
  static bool has_low_number(const lludp::Packet& packet) {
    return packet.wire_id >> 10 == 0xffff0000 >> 10 ||
           (packet.wire_id >> 8 == 0xffffff && packet.wire_id != 0xffffffff);
  }

  schema::Template messages_;
  LludpToJson converter_;
  RegionWatch regions_;
  lludp::PacketReader packets_;
  schema::Reader values_;
  std::uint64_t bad_packets_ = 0;
};

Result<std::unique_ptr<Dissector>> make_lludp_dissector(const ProtocolOptions& options) {
  const bool built_in = options.template_file.empty();
  const Result<schema::Template> messages =
      built_in ? lludp::builtin_template() : schema::Template::load(options.template_file);
  if (!messages) return messages.error();
  const std::string name =
      built_in ? "the built-in template" : printable(std::filesystem::path(options.template_file).filename().string());
  return std::unique_ptr<Dissector>(std::make_unique<LludpDissector>(*messages, name));
}

}  // namespace

Protocol lludp_protocol() {
  return {.name = "lludp", .make_dissector = make_lludp_dissector};
}

}  // namespace flockwire::tools
