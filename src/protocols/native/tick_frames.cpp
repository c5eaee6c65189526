#include "protocols/native/tick_frames.hpp"

#include "protocols/native/frames.hpp"
#include "protocols/native/message_notes.hpp"
#include "protocols/native/parts.hpp"

#include <array>

namespace flockwire::native {
namespace {

constexpr std::size_t max_input_entry_bytes = max_input_bytes + 2 * NotedMessage::max_notes_bytes;
constexpr std::size_t max_report_bytes = 720;

std::array<double*, 13> numbers_in(Kinematics& state) {
  auto& [p, q, v, r] = state;
  return {&p.x, &p.y, &p.z, &q.w, &q.x, &q.y, &q.z, &v.x, &v.y, &v.z, &r.x, &r.y, &r.z};
}

/// A character that walks upright on a floor has mostly zeros, so only the other numbers are sent.
void put_exact(wire::ByteWriter& out, Kinematics state) {
  unsigned mask = 0;
  for (unsigned bit = 0; const double* number : numbers_in(state)) mask |= (*number != 0 ? 1U : 0U) << bit++;
  out.be(static_cast<std::uint16_t>(mask));
  for (const double* number : numbers_in(state)) {
    if (*number != 0) out.be(*number);
  }
}

Kinematics get_exact(wire::ByteReader& in) {
  Kinematics state;
  const unsigned mask = in.be<std::uint16_t>();
  for (unsigned bit = 0; double* number : numbers_in(state)) *number = (mask >> bit++ & 1) != 0 ? in.be<double>() : 0;
  return state;
}

Bytes get_payload(wire::ByteReader& in, std::size_t max_bytes) {
  const std::string_view text = get_text(in, max_bytes + max_payload_tag_bytes);
  return {text.begin(), text.end()};
}

}  // namespace

Bytes InputsFrame::encode() const {
  return make_bytes((entries.size() + 1) * max_input_entry_bytes, [&](wire::ByteWriter& out) {
    put_signed(out, first_tick);
    put_signed(out, std::clamp(confirmed_tick - first_tick, -max_signed, max_signed));
    const Bytes* previous = nullptr;
    View base;
    for (const Entry& entry : entries) {
      bool changed = previous == nullptr || *previous != entry.payload;
      bool has_view = entry.view.has_value();
      FieldWriter{out}(Flags{&changed, &has_view});
      if (changed) put_text(out, text_of(entry.payload));
      if (entry.view) put_view(out, *entry.view, std::exchange(base, *entry.view));
      previous = &entry.payload;
    }
  });
}

std::optional<InputsFrame> InputsFrame::decode(ByteView body) {
  FieldReader reader{wire::ByteReader(body)};
  wire::ByteReader& in = reader.in;
  InputsFrame frame{.first_tick = get_signed(in)};
  frame.confirmed_tick = frame.first_tick + get_signed(in);
  Entry entry;
  View base;
  while (in.remaining() > 0 && frame.entries.size() < max_inputs_in_frame) {
    bool changed = false;
    bool has_view = false;
    reader(Flags{&changed, &has_view});
    if (changed) entry.payload = get_payload(in, max_input_bytes);
    entry.view = has_view ? std::optional(base = get_view(in, base)) : std::nullopt;
    frame.entries.push_back(entry);
  }
  return in.ok() && in.remaining() == 0 ? std::optional(std::move(frame)) : std::nullopt;
}

Bytes ReportFrame::encode() const {
  return make_bytes(max_report_bytes, [&](wire::ByteWriter& out) {
    std::array has{newest_input.has_value(), tightest.has_value(), entity != EntityId{}, teleported_us.has_value(),
                   private_state.has_value()};
    auto& [has_input, has_timing, has_character, has_teleport, has_private] = has;
    put_signed(out, tick);
    FieldWriter{out}(Flags{&has_input, &has_timing, &has_character, &has_teleport, &has_private});
    if (newest_input) put_signed(out, *newest_input - tick);
    if (tightest) {
      put_signed(out, tightest->tick - tick);
      put_signed(out, to_stamp_us(tightest->spare));
    }
    if (has_character) {
      put_varint(out, static_cast<std::uint64_t>(entity));
      put_exact(out, state);
    }
    if (teleported_us) put_signed(out, to_stamp_us(from_stamp_us(*teleported_us)));
    if (private_state) put_text(out, text_of(*private_state));
  });
}

std::optional<ReportFrame> ReportFrame::decode(ByteView body) {
  FieldReader reader{wire::ByteReader(body)};
  wire::ByteReader& in = reader.in;
  ReportFrame frame{.tick = get_signed(in)};
  std::array<bool, 5> has{};
  auto& [has_input, has_timing, has_character, has_teleport, has_private] = has;
  reader(Flags{&has_input, &has_timing, &has_character, &has_teleport, &has_private});
  if (has_input) frame.newest_input = frame.tick + get_signed(in);
  if (has_timing) frame.tightest = InputTiming{frame.tick + get_signed(in), from_stamp_us(get_signed(in))};
  if (has_character) {
    frame.entity = EntityId{get_varint(in)};
    frame.state = get_exact(in);
  }
  if (has_teleport) frame.teleported_us = get_signed(in);
  if (has_private) frame.private_state = get_payload(in, max_state_bytes);
  return in.ok() ? std::optional(std::move(frame)) : std::nullopt;
}

}  // namespace flockwire::native
