#include "protocols/native/control.hpp"

namespace flockwire::native::control {
namespace {

constexpr std::size_t max_fixed_bytes = 2 * max_reason_bytes;
constexpr std::size_t max_roster_entry_bytes = 8 + max_name_bytes;

void message_fields(auto& io, auto& message) {
  message.fields(io);
}

/// Interest is a public type, so its layout is kept here.
void message_fields(auto& io, Interest& interest) {
  bool has_range = interest.range_m.has_value();
  double range_m = interest.range_m.value_or(0);
  io(has_range, range_m, interest.centre_m, interest.around);
  if (has_range) interest.range_m = range_m;
  io.require(check(interest).ok());
}

}  // namespace

Bytes encode(Message message) {
  std::size_t room = max_fixed_bytes;
  if (const auto* mismatch = std::get_if<Mismatch>(&message)) room += mismatch->template_text.size();
  if (const auto* dictionary = std::get_if<Dictionary>(&message)) room += dictionary->template_text.size();
  if (const auto* state = std::get_if<Private>(&message)) room += state->payload.size();
  if (const auto* roster = std::get_if<Roster>(&message)) room += roster->entries.size() * max_roster_entry_bytes;
  return make_bytes(room, [&](wire::ByteWriter& out) {
    out.u8(static_cast<std::uint8_t>(message.index() + 1));
    FieldWriter writer{out};
    std::visit([&](auto& content) { message_fields(writer, content); }, message);
  });
}

std::optional<Message> decode(ByteView bytes) {
  static const std::array<Message, std::variant_size_v<Message>> blanks{
      Accept{}, Refuse{}, Mismatch{}, Roster{}, Revoke{}, Interest{}, Remove{}, Dictionary{}, Private{}};
  FieldReader reader{wire::ByteReader(bytes)};
  const std::size_t type = reader.in.u8();
  if (type == 0 || type > blanks.size()) return std::nullopt;
  Message message = blanks[type - 1];
  std::visit([&](auto& content) { message_fields(reader, content); }, message);
  return reader.in.ok() ? std::optional(std::move(message)) : std::nullopt;
}

Result<> check(const Interest& interest) {
  if (!geo::is_finite(interest.centre_m))
    return Error{"the centre of interest is not finite", ErrorCode::invalid_argument};
  if (interest.range_m && (!std::isfinite(*interest.range_m) || *interest.range_m < 0)) {
    return Error{"the range of interest must be finite and not negative", ErrorCode::invalid_argument};
  }
  return {};
}

}  // namespace flockwire::native::control
