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

/// Follows the nesting of JSON text that comes in pieces, without parsing it.
class JsonOutline {
 public:
  /// Fails for what is nested or crowded beyond any datagram's form.
  Result<> add(std::string_view text);
  /// Whether more lines may complete it. A string cannot hold a line end.
  bool is_open() const { return depth_ > 0 && !in_string_; }

 private:
  int depth_ = 0;
  int items_ = 0;
  bool in_string_ = false;
};

/// Refuses what is nested or crowded beyond any datagram's form, before it can cost time or stack.
Result<Json> parse_bounded_json(std::string_view text);

}  // namespace flockwire::tools
