#include "tools/protocol.hpp"

#include "base/core/text.hpp"
#include "protocols/lludp/tools/json_form.hpp"
#include "protocols/lludp/tools/region_watch.hpp"
#include "protocols/lludp/tools/text_form.hpp"

#include <nlohmann/json.hpp>

#include <filesystem>
#include <set>

namespace flockwire::tools {
namespace {

class LludpDissector final : public Dissector {
 public:
  LludpDissector(const schema::Template& messages, std::string template_name)
      : messages_(messages), converter_(messages, std::move(template_name)) {}

  /// LLUDP has no magic number. A message that fits its description to the byte is the best proof there is.
  Match recognise(const capture::Datagram& datagram) const override {
    const ByteView bytes = datagram.bytes;
    const Match at_least = was_seen(datagram) ? Match::possible : Match::no;
    if (bytes.empty() || (bytes[0] & 0x0f) != 0) return at_least;
    const auto packet = packets_.read(bytes);
    if (!packet || !packet->extra.empty()) return at_least;
    const schema::Message* message = messages_.find_wire_id(packet->wire_id);
    if (message == nullptr) message = lludp::builtin_template().find_wire_id(packet->wire_id);
    if (message == nullptr) return looks_numbered(*packet) ? Match::possible : at_least;
    const auto extent = values_.read(*message, packet->body);
    const bool exact = extent && extent->missing_blocks == 0 && extent->surplus_bytes == 0;
    if (exact || (extent && at_least == Match::possible)) return Match::certain;
    return looks_numbered(*packet) ? Match::possible : at_least;
  }

  void decode(const capture::Datagram& datagram, const MessageSink& emit) override {
    const Json form = converter_.convert(datagram.bytes);
    if (form.contains("blocks")) remember(datagram);
    emit(form);
  }

  void observe(const capture::Datagram& datagram, world::Gateway& gateway) override {
    if (const auto packet = packets_.read(datagram.bytes)) regions_.observe(datagram, *packet, gateway);
  }

  std::string describe(const Json& fields) const override {
    return fields.contains("error") ? std::string() : lludp_to_text(messages_, fields, TextLayout::one_line);
  }

 private:
  using Path = std::pair<Endpoint, Endpoint>;

  /// Medium, Low and Fixed numbers start with FF. Real High numbers are small, and real sequences have 24 bits.
  static bool looks_numbered(const lludp::Packet& packet) {
    return packet.wire_id > 0xff || (packet.wire_id > 0 && packet.wire_id < 64 && packet.sequence >> 24 == 0);
  }

  bool was_seen(const capture::Datagram& datagram) const {
    return paths_.contains(std::minmax(datagram.from, datagram.to));
  }

  void remember(const capture::Datagram& datagram) {
    constexpr std::size_t max_paths = 4096;
    if (paths_.size() >= max_paths) paths_.clear();
    paths_.insert(std::minmax(datagram.from, datagram.to));
  }

  schema::Template messages_;
  LludpToJson converter_;
  RegionWatch regions_;
  /// Where a message has been decoded, so that a damaged one there is reported as LLUDP.
  std::set<Path> paths_;
  mutable lludp::PacketReader packets_;
  mutable schema::Reader values_;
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
