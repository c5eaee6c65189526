// Checks a datagram and reads its fields in place. layout.hpp draws the message.

#include "protocols/flightgear/layout.hpp"

#include <cmath>

namespace flockwire::flightgear {
namespace {

template <class Component>
Vec3 read_vector(wire::ByteReader& in) {
  return Vec3{in.be<Component>(), in.be<Component>(), in.be<Component>()};
}

std::string_view text_at(ByteView bytes, std::size_t at, std::size_t width) {
  return wire::ByteReader(bytes.subspan(at)).padded_text(width - 1);
}

bool motion_is_finite(ByteView bytes) {
  bool finite = true;
  for (std::size_t at = offset::motion; at < offset::orientation; at += sizeof(double)) {
    finite &= std::isfinite(read_at<double>(bytes, at));
  }
  for (std::size_t at = offset::orientation; at < offset::pad; at += sizeof(float)) {
    finite &= std::isfinite(read_at<float>(bytes, at));
  }
  return finite;
}

/// FlightGear's test for where an old client's records start. Like FlightGear, it lets the last one overrun.
bool holds_old_records(ByteView bytes) {
  while (!bytes.empty()) {
    const std::size_t size = claimed_record_size(bytes);
    if (size == 0 || RecordView(bytes).is_short()) return false;
    if (size > bytes.size()) break;
    if (std::isnan(RecordView(bytes.first(size)).number())) return false;
    bytes = bytes.subspan(size);
  }
  return true;
}

/// FlightGear cuts text only when it would end within a word or two of the size limit.
bool is_cut_by_sender(ByteView datagram, std::size_t at, std::size_t claimed) {
  constexpr std::size_t margin = 8;
  const ByteView rest = datagram.subspan(at);
  return rest.size() >= 4 && RecordView(rest).is_short() && at + claimed + margin >= max_datagram_size &&
         at + claimed <= max_datagram_size + margin;
}

}  // namespace

std::string_view to_string(Fault fault) {
  constexpr std::array<std::string_view, 7> names{"too_short",       "too_long",   "bad_magic",     "bad_version",
                                                  "length_mismatch", "not_finite", "record_overrun"};
  return names.at(static_cast<std::size_t>(fault));
}

std::optional<unsigned> Header::range_nm() const {
  if (range_field == 0) return std::nullopt;
  if (range_field <= 0xffff) return range_field;
  // fgms forwards the field with its bytes reversed, which puts the range in the upper half.
  if ((range_field & 0xffff) != 0) return std::nullopt;
  return range_field >> 24 | (range_field >> 8 & 0xff00);
}

Result<MessageView, Fault> MessageView::parse(ByteView datagram) {
  if (datagram.size() < header_size) return Fault::too_short;
  const std::uint32_t magic = read_at(datagram, offset::magic);
  if (magic != client_magic && magic != relay_magic) return Fault::bad_magic;
  if (datagram.size() > max_datagram_size) return Fault::too_long;
  if (read_at(datagram, offset::version) != wire_version) return Fault::bad_version;
  if (read_at(datagram, offset::length) != datagram.size()) return Fault::length_mismatch;

  MessageView view(datagram);
  if (view.id() == MessageId::ping || view.id() == MessageId::pong) return view;
  if (datagram.size() < (view.is_position() ? position_size : header_size + 1)) return Fault::too_short;
  if (!view.is_position()) return view;
  if (!motion_is_finite(datagram)) return Fault::not_finite;
  if (!view.find_records()) return Fault::record_overrun;
  return view;
}

std::optional<std::size_t> find_first_record(ByteView position) {
  if (const std::uint32_t pad = read_at(position, offset::pad); pad == pad_v1 || pad == pad_v2) return position_size;
  // An old client's records start either at the pad or after it.
  for (const std::size_t at : {offset::pad, position_size}) {
    if (holds_old_records(position.subspan(at))) return at;
  }
  return std::nullopt;
}

/// Returns false if the last record runs past the end of the datagram.
bool MessageView::find_records() {
  const auto first = find_first_record(bytes_);
  records_begin_ = records_end_ = first.value_or(position_size);
  if (!first) return true;
  records_end_ += leading_numbers_size(bytes_.subspan(records_end_));
  while (const std::size_t size = claimed_record_size(bytes_.subspan(records_end_))) {
    if (size > bytes_.size() - records_end_) {
      cut_text_ = is_cut_by_sender(bytes_, records_end_, size);
      return cut_text_;
    }
    records_end_ += size + leading_numbers_size(bytes_.subspan(records_end_ + size));
  }
  return true;
}

Header MessageView::header() const {
  Header header{.relayed = read_at(bytes_, offset::magic) == relay_magic,
                .id = id(),
                .range_field = read_at(bytes_, offset::range),
                .reply_port = read_at(bytes_, offset::reply_port)};
  text_of(bytes_).copy(header.callsign.raw.data(), header.callsign.raw.size(), offset::callsign);
  return header;
}

MessageId MessageView::id() const {
  return read_at<MessageId>(bytes_, offset::id);
}

std::string_view MessageView::callsign() const {
  return text_at(bytes_, offset::callsign, sizeof(Callsign));
}

std::string_view MessageView::full_callsign() const {
  return wire::ByteReader(bytes_.subspan(offset::callsign)).padded_text(sizeof(Callsign));
}

std::string_view MessageView::model() const {
  return is_position() ? text_at(bytes_, offset::model, sizeof(ModelPath)) : std::string_view{};
}

Motion MessageView::motion() const {
  if (!is_position()) return {.lag_s = 0};
  wire::ByteReader in(bytes_.subspan(offset::motion));
  return {in.be<double>(),        in.be<double>(),        read_vector<double>(in), read_vector<float>(in),
          read_vector<float>(in), read_vector<float>(in), read_vector<float>(in),  read_vector<float>(in)};
}

std::uint32_t MessageView::pad() const {
  return is_position() ? read_at(bytes_, offset::pad) : 0;
}

PropertyValues MessageView::values() const {
  PropertyValues values;
  for (const RecordView record : records()) record.add_to(values);
  return values;
}

}  // namespace flockwire::flightgear
