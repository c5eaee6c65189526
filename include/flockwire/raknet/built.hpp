#pragma once

// What templated.hpp does for generated structs, for a template that is loaded at run time. The schema library's types
// are template parameters here, so that the RakNet library does not need it.

#include <flockwire/core/result.hpp>
#include <flockwire/raknet/templated.hpp>

#include <optional>

namespace flockwire::raknet {

/// Writes the type id and the message of a schema::Builder, exactly as a Templated struct with the same values.
template <class Builder>
Result<> encode(BitStreamWriter& out, UserId id, const Builder& message) {
  out(id.value);
  detail::TemplateFields<BitStreamWriter> fields(out);
  if (auto written = message.visit(fields); !written) return written;
  if (out.ok()) return {};
  return Error{"the message does not fit the buffer, or has a Timestamp but the stream has no time",
               ErrorCode::invalid_argument};
}

/// The body of a schema::Message, for a schema::Reader. Nothing if the id differs, a value is out of range, or the
/// length is wrong.
template <class Description>
std::optional<Bytes> plain_body(const RawMessage& raw, UserId id, const Description& type) {
  BitStreamReader in(raw.data, raw.timestamp);
  std::uint8_t found = 0;
  in(found);
  if (found != id.value) return std::nullopt;
  detail::TemplateFields<BitStreamReader> fields(in);
  Bytes body = make_plain(type, fields, [&] { return in.ok(); });
  if (!in.ok() || in.remaining_bits() >= 8) return std::nullopt;
  return body;
}

}  // namespace flockwire::raknet
