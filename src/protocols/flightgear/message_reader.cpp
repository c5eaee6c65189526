#include "protocols/flightgear/message_reader.hpp"

#include "protocols/flightgear/layout.hpp"

#include <algorithm>
#include <optional>
#include <string>

namespace flockwire::flightgear {
namespace {

/// What comes before the characters of a text record, and what each character takes in the long form.
constexpr std::size_t short_text_header = 4;
constexpr std::size_t long_text_header = 8;
constexpr std::size_t long_character_size = 4;

bool model_is_terminated(ByteView position) {
  const ByteView model = position.subspan(offset::model, sizeof(ModelPath));
  return model.back() == 0 || std::find(model.begin(), model.end(), 0) != model.end();
}

/// As much of an overrunning text record as is there, and as fits in `room` bytes. Other records cannot be saved.
std::optional<Record> salvage_text(ByteView bytes, std::size_t room) {
  if (bytes.size() <= short_text_header) return std::nullopt;
  const RecordView view(bytes);
  if (record_kind(view.id()) != RecordKind::text) return std::nullopt;
  if (!view.is_short() && bytes.size() <= long_text_header) return std::nullopt;

  Record record = view.record();
  auto& text = std::get<std::string>(record.value);
  if (!view.is_short()) {
    // One simulator writes a byte for each character where a word belongs. A word would start with 00 or ff.
    const ByteView characters = bytes.subspan(long_text_header);
    if (characters[0] != 0 && characters[0] != 0xff) {
      text = text_of(characters).substr(0, read_at(bytes, short_text_header));
      record.form = Form::long_form;
    }
    // The long form holds its characters in groups of four.
    text = text.substr(0, (room - long_text_header) / long_character_size / 4 * 4);
  }
  text = text.substr(0, std::min(text.find('\0'), max_text_size));
  return text.empty() ? std::nullopt : std::optional(record);
}

}  // namespace

Result<MessageView, Fault> MessageReader::read(ByteView datagram) {
  const auto view = MessageView::parse(datagram);
  const bool overruns = !view && view.error() == Fault::record_overrun;
  if (!overruns && (!view || !view->is_position() || model_is_terminated(datagram))) return view;

  std::copy(datagram.begin(), datagram.end(), mended_.begin());
  if (!model_is_terminated(datagram)) mended_[offset::model + sizeof(ModelPath) - 1] = 0;
  const std::size_t size = overruns ? mend_last_record(datagram) : datagram.size();
  write_at(mended_, offset::length, static_cast<std::uint32_t>(size));
  return MessageView::parse(ByteView(mended_).first(size));
}

/// Returns the new size of the message.
std::size_t MessageReader::mend_last_record(ByteView datagram) {
  std::size_t at = find_first_record(datagram).value_or(position_size);
  for (const RecordView whole : RecordRange(datagram.subspan(at))) at += whole.bytes().size();
  const ByteSpan room = ByteSpan(mended_).subspan(at);
  std::fill(room.begin(), room.end(), 0);
  wire::ByteWriter out(room);
  if (const auto text = salvage_text(datagram.subspan(at), room.size()); text && write_record(*text, out))
    at += out.size();
  // An old client's first record stands in place of the pad, and leaves zeros there if it is lost.
  return std::max(at, position_size);
}

}  // namespace flockwire::flightgear
