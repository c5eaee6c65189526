// One property record, to and from its bytes. No id is zero, so the first two bytes tell the forms apart.
//
//                  0       2       4               8
//   long number    | 0     | id    | i32 or f32    |
//   long text      | 0     | id    | u32 length    | an i32 for each byte, filled up to a multiple of four words
//   short number   | id    | i16   |
//   short text     | id    |length | the bytes, with no padding

#include "protocols/flightgear/layout.hpp"

#include <cmath>
#include <limits>

namespace flockwire::flightgear {
namespace {

constexpr std::size_t word_size = 4;

/// Long-form text has one word for each byte, in whole groups of four.
constexpr std::size_t text_words(std::size_t length) {
  return (length + 3) / 4 * 4;
}

/// Reads zeros past the end, as FlightGear does.
std::uint32_t word_at(ByteView bytes, std::size_t at) {
  if (at + word_size <= bytes.size()) return read_at(bytes, at);
  std::uint32_t word = 0;
  for (std::size_t i = at; i < at + word_size; ++i) word = word << 8 | (i < bytes.size() ? bytes[i] : 0U);
  return word;
}

template <class Integer>
Integer nearest(double value) {
  using Limits = std::numeric_limits<Integer>;
  if (std::isnan(value)) return 0;
  return static_cast<Integer>(std::llround(std::clamp<double>(value, Limits::min(), Limits::max())));
}

bool write_text(const Record& record, const std::string& text, wire::ByteWriter& out) {
  if (record.form == Form::short_form) {
    out.be(static_cast<std::uint16_t>(text.size()));
    out.bytes(bytes_of(text));
    return out.ok();
  }
  out.be(static_cast<std::uint32_t>(text.size()));
  for (const std::uint8_t byte : bytes_of(text)) {
    out.be<std::int32_t>(record.form == Form::long_form && byte >= 0x80 ? byte - 0x100 : byte);
  }
  out.zeros(word_size * (text_words(text.size()) - text.size()));
  return out.ok();
}

}  // namespace

std::size_t claimed_record_size(ByteView bytes) {
  const std::uint32_t first = word_at(bytes, 0);
  const bool is_short = first > 0xffff;
  switch (record_kind(static_cast<PropertyId>(is_short ? first >> 16 : first))) {
    case RecordKind::number:
      return is_short ? word_size : 2 * word_size;
    case RecordKind::text:
      if (is_short) return word_size + (first & 0xffff);
      return word_size * (2 + text_words(std::min<std::size_t>(word_at(bytes, word_size), max_text_size + 1)));
    case RecordKind::unknown:
      break;
  }
  return 0;
}

[[gnu::flatten]] std::size_t leading_numbers_size(ByteView bytes) {
  std::size_t at = 0;
  while (at + 2 * word_size <= bytes.size()) {
    const std::uint32_t first = read_at(bytes, at);
    // Separate branches let the processor run ahead, without waiting for each record's size.
    if (first > 0xffff && record_kind(static_cast<PropertyId>(first >> 16)) == RecordKind::number) {
      at += word_size;
    } else if (first <= 0xffff && record_kind(static_cast<PropertyId>(first)) == RecordKind::number) {
      at += 2 * word_size;
    } else {
      break;
    }
  }
  return at;
}

bool write_record(const Record& record, wire::ByteWriter& out) {
  const PropertyInfo* info = find_property(record.id);
  const auto* text = std::get_if<std::string>(&record.value);
  if (info == nullptr || (text != nullptr) != (info->type == PropertyType::text)) return false;
  if (record.form != Form::short_form) out.zeros(2);
  out.be(record.id);
  if (text != nullptr) return write_text(record, *text, out);

  const auto* real = std::get_if<double>(&record.value);
  const double number = real != nullptr ? *real : std::get<std::int32_t>(record.value);
  if (record.form == Form::short_form) {
    out.be(nearest<std::int16_t>(number * info->scale));
  } else if (info->type == PropertyType::real) {
    out.be(static_cast<float>(number));
  } else {
    out.be(nearest<std::int32_t>(number));
  }
  return out.ok();
}

RecordRange::Iterator::Iterator(ByteView rest) : rest_(rest), size_(claimed_record_size(rest)) {
  if (size_ > rest.size()) size_ = 0;
}

PropertyId RecordView::id() const {
  return read_at<PropertyId>(bytes_, is_short() ? 0 : 2);
}

double RecordView::number() const {
  const PropertyInfo& about = info();
  if (about.type == PropertyType::text) return 0;
  if (is_short()) return static_cast<double>(read_at<std::int16_t>(bytes_, 2)) / about.scale;
  if (about.type == PropertyType::real) return read_at<float>(bytes_, word_size);
  return read_at<std::int32_t>(bytes_, word_size);
}

Record RecordView::record() const {
  Record made{.id = id(), .form = is_short() ? Form::short_form : Form::long_form};
  if (info().type == PropertyType::real) {
    made.value = number();
  } else if (info().type != PropertyType::text) {
    made.value = static_cast<std::int32_t>(number());
  } else if (is_short()) {
    made.value = std::string(text_of(bytes_.subspan(word_size)));
  } else {
    const std::size_t room = bytes_.size() / word_size - 2;
    std::string& text = made.value.emplace<std::string>(std::min<std::size_t>(read_at(bytes_, word_size), room), '\0');
    for (std::size_t i = 0; i < text.size(); ++i) {
      const std::uint32_t word = read_at(bytes_, word_size * (2 + i));
      if (word >= 0x80 && word <= 0xff) made.form = Form::long_form_unsigned;
      text[i] = static_cast<char>(word & 0xff);
    }
  }
  return made;
}

}  // namespace flockwire::flightgear
