#pragma once

// A datagram as one JSON object, and back. docs/templates.md describes the form.

#include <flockwire/lludp/packet.hpp>
#include <flockwire/schema/reader.hpp>

#include <nlohmann/json_fwd.hpp>

namespace flockwire::tools {

using Json = nlohmann::ordered_json;

class LludpToJson {
 public:
  /// `template_name` is only passed on.
  LludpToJson(schema::Template messages, std::string template_name)
      : messages_(std::move(messages)), template_name_(std::move(template_name)) {}

  /// What cannot be decoded has an `error`, beside as much as could be.
  Json convert(ByteView datagram);

 private:
  schema::Template messages_;
  std::string template_name_;
  lludp::PacketReader packets_;
  schema::Reader values_;
};

Result<Bytes> lludp_from_json(const schema::Template& messages, const Json& form);

/// Refuses what is nested or crowded beyond any datagram's form, before it can cost time or stack.
Result<Json> parse_bounded_json(std::string_view text);

}  // namespace flockwire::tools
