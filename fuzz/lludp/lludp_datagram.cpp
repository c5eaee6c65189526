// The input as a datagram: the generated and run-time readers agree on it, and its JSON and text forms encode to the
// same message. Then the input as either of those forms.

#include "base/core/text.hpp"
#include "protocols/lludp/tools/json_form.hpp"
#include "protocols/lludp/tools/text_form.hpp"
#include "support/schema_values.hpp"

#include <game.hpp>

#include <nlohmann/json.hpp>

#include <cstdlib>

namespace {

using namespace flockwire;
using tools::Json;

void compare_readers(const lludp::Packet& packet) {
  game::Messages::select(packet.wire_id, [&packet]<class M>(std::type_identity<M>) {
    static M message;
    schema::Reader reader;
    const auto read = reader.read(M::description, packet.body);
    if (schema::decode(packet.body, message).ok() != read.ok()) std::abort();
    if (!read || read->missing_blocks > 0) return;
    test::ValueCollector generated;
    M::visit(generated, message);
    if (!test::same_values(generated.values, test::all_values(M::description, reader))) std::abort();
  });
}

std::optional<Json> from_text(std::string_view text) {
  Json form;
  for (const std::string_view line : split(text, '\n')) {
    if (!tools::add_lludp_text_line(line, form)) return std::nullopt;
  }
  return form;
}

void round_trip(const schema::Template& messages, ByteView datagram) {
  tools::LludpToJson converter(messages, "fuzz");
  const Json form = converter.convert(datagram);
  if (form.contains("error")) return;
  const Result<Bytes> encoded = tools::lludp_from_json(messages, form);
  // Zeros that arrived in the wrap form can take more room in ours.
  if (!encoded && datagram.size() > lludp::max_packet_bytes / 2) return;
  if (!encoded || converter.convert(*encoded)["blocks"] != form["blocks"]) std::abort();
  const auto spelled = from_text(tools::lludp_to_text(messages, form, tools::TextLayout::line_per_variable));
  if (!spelled || *tools::lludp_from_json(messages, *spelled) != *encoded) std::abort();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const ByteView input(data, size);
  const schema::Template& game = game::Messages::dictionary();
  static lludp::PacketReader packets;
  if (const auto packet = packets.read(input)) {
    compare_readers(*packet);
    round_trip(game.find_wire_id(packet->wire_id) != nullptr ? game : lludp::builtin_template(), input);
  }
  if (text_of(input).starts_with('{')) {
    if (const auto form = tools::parse_bounded_json(text_of(input))) std::ignore = tools::lludp_from_json(game, *form);
  } else if (const auto form = from_text(text_of(input))) {
    std::ignore = tools::lludp_from_json(game, *form);
  }
  return 0;
}
