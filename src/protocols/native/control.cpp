#include "protocols/native/control.hpp"

#include "protocols/native/codes.hpp"
#include "protocols/native/frames.hpp"
#include "protocols/native/parts.hpp"

namespace flockwire::native::control {
namespace {

constexpr std::size_t max_fixed_bytes = 2 * max_reason_bytes;
constexpr std::size_t max_roster_entry_bytes = 8 + max_name_bytes;

void put_reason(wire::ByteWriter& out, std::string_view reason) {
  put_text(out, reason.substr(0, max_reason_bytes));
}

struct Writer {
  wire::ByteWriter& out;

  void operator()(const Accept& accept) {
    out.be(accept.client);
    out.u8(accept.may_spawn ? 1 : 0);
    put_varint(out, accept.max_entities);
  }
  void operator()(const Refuse& refuse) { put_reason(out, refuse.reason); }
  void operator()(const Mismatch& mismatch) { put_text(out, mismatch.template_text); }
  void operator()(const Roster& roster) {
    for (const Roster::Entry& entry : roster.entries) {
      put_varint(out, static_cast<std::uint32_t>(entry.client));
      out.u8(entry.name ? 1 : 0);
      if (entry.name) put_text(out, *entry.name);
    }
  }
  void operator()(const Revoke& revoke) {
    out.be(revoke.entity);
    put_reason(out, revoke.reason);
  }
  void operator()(const Remove& remove) {
    out.be(remove.entity);
    out.be(remove.tenure);
  }
  void operator()(const Interest& interest) {
    out.u8(interest.range_m ? 1 : 0);
    for (const double value :
         {interest.range_m.value_or(0), interest.centre_m.x, interest.centre_m.y, interest.centre_m.z}) {
      out.be(value);
    }
    out.be(interest.around);
  }
};

Roster read_roster(wire::ByteReader& in) {
  Roster roster;
  while (in.remaining() > 0 && roster.entries.size() < max_roster_entries) {
    Roster::Entry& entry = roster.entries.emplace_back();
    entry.client = static_cast<ClientId>(get_varint(in, UINT32_MAX));
    if (in.u8() != 0) entry.name = get_text(in, max_name_bytes);
  }
  return roster;
}

Interest read_interest(wire::ByteReader& in) {
  const bool has_range = in.u8() != 0;
  Interest interest{in.be<double>(), {in.be<double>(), in.be<double>(), in.be<double>()}, in.be<EntityId>()};
  if (!has_range) interest.range_m.reset();
  if (!check(interest)) in.fail();
  return interest;
}

std::optional<Message> read_message(wire::ByteReader& in) {
  switch (in.u8()) {
    case 1:
      return Accept{in.be<ClientId>(), in.u8() != 0, static_cast<std::uint32_t>(get_varint(in, max_owned_entities))};
    case 2:
      return Refuse{std::string(get_text(in, max_reason_bytes))};
    case 3:
      return Mismatch{std::string(get_text(in, schema::max_template_bytes))};
    case 4:
      return read_roster(in);
    case 5:
      return Revoke{in.be<EntityId>(), std::string(get_text(in, max_reason_bytes))};
    case 6:
      return read_interest(in);
    case 7:
      return Remove{in.be<EntityId>(), in.be<std::uint32_t>()};
    default:
      return std::nullopt;
  }
}

}  // namespace

Bytes encode(const Message& message) {
  std::size_t room = max_fixed_bytes;
  if (const auto* mismatch = std::get_if<Mismatch>(&message)) room += mismatch->template_text.size();
  if (const auto* roster = std::get_if<Roster>(&message)) room += roster->entries.size() * max_roster_entry_bytes;
  return make_bytes(room, [&](wire::ByteWriter& out) {
    out.u8(static_cast<std::uint8_t>(message.index() + 1));
    std::visit(Writer{out}, message);
  });
}

std::optional<Message> decode(ByteView bytes) {
  wire::ByteReader in(bytes);
  auto message = read_message(in);
  if (!in.ok()) return std::nullopt;
  return message;
}

Result<> check(const Interest& interest) {
  if (!geo::is_finite(interest.centre_m)) return Error{"the centre of interest is not finite"};
  if (interest.range_m && (!std::isfinite(*interest.range_m) || *interest.range_m < 0)) {
    return Error{"the range of interest must be finite and not negative"};
  }
  return {};
}

}  // namespace flockwire::native::control
