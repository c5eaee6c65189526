// Converts between the records of a message and the values of a simulator's property tree.

#include "protocols/flightgear/layout.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace flockwire::flightgear {
namespace {

/// Version 2 sends the state of the launch bar as an index into this list, under an id of its own.
constexpr PropertyId launch_bar_text = 108;
constexpr PropertyId launch_bar_code = 120;
constexpr std::array<std::string_view, 4> launch_bar_states{"Engaged", "Launching", "Completed", "Disengaged"};

/// Flags travel as the bits of one integer, under the id of the first flag in their block.
constexpr PropertyId first_flag_block = 11000;
constexpr PropertyId flag_block_spacing = 40;
constexpr unsigned flags_per_block = 31;

void add_record(Record record, PropertyValues& values) {
  const PropertyInfo* info = find_property(record.id);
  const auto* integer = std::get_if<std::int32_t>(&record.value);
  if (info == nullptr) return;
  if (integer != nullptr && record.id == launch_bar_code) {
    const auto code = static_cast<std::size_t>(*integer);
    values[launch_bar_text] = std::string(code < launch_bar_states.size() ? launch_bar_states[code] : "");
  } else if (integer != nullptr && info->transport == Transport::flag && record.form != Form::short_form) {
    for (unsigned bit = 0; bit < flags_per_block; ++bit) {
      const auto id = static_cast<PropertyId>(record.id + bit);
      if (find_property(id) != nullptr) values[id] = *integer >> bit & 1;
    }
  } else {
    values[record.id] = std::move(record.value);
  }
}

/// The value in the property's own type, within what `form` can hold.
Result<Value> conform(const PropertyInfo& info, const Value& value, Form form) {
  const auto* text = std::get_if<std::string>(&value);
  if ((text != nullptr) != (info.type == PropertyType::text)) {
    return Error{info.path + (text != nullptr ? " takes a number, not text" : " takes text, not a number")};
  }
  if (text != nullptr) {
    if (text->size() <= max_text_size && text->find('\0') == std::string::npos) return value;
    return Error{info.path + " takes at most 767 bytes of text, none of them zero"};
  }
  const auto* real = std::get_if<double>(&value);
  const double number = real != nullptr ? *real : std::get<std::int32_t>(value);
  if (!std::isfinite(static_cast<float>(number))) return Error{info.path + " takes a finite number"};
  const double limit = form == Form::short_form ? 32767.0 / info.scale : std::numeric_limits<float>::max();
  const double held = std::clamp(number, -limit, limit);
  if (info.type == PropertyType::real) return Value{held};
  return Value{static_cast<std::int32_t>(std::llround(std::clamp(held, -0x1p31, 0x1p31 - 1)))};
}

Form form_for(const PropertyInfo& info, const Value& value, PropertyVersion version) {
  const auto* text = std::get_if<std::string>(&value);
  const bool empty = text != nullptr && text->empty();
  return version == PropertyVersion::v2 && info.transport == Transport::short_form && !empty ? Form::short_form
                                                                                             : Form::long_form;
}

void add_launch_bar_code(const std::string& state, std::vector<Record>& records) {
  const auto found = std::find(launch_bar_states.begin(), launch_bar_states.end(), state);
  if (found == launch_bar_states.end()) return;
  records.push_back({launch_bar_code, Form::short_form, static_cast<std::int32_t>(found - launch_bar_states.begin())});
}

void add_flag(PropertyId id, bool set, std::vector<Record>& blocks) {
  const int bit = (id - first_flag_block) % flag_block_spacing;
  const auto block = static_cast<PropertyId>(id - bit);
  if (blocks.empty() || blocks.back().id != block) blocks.push_back({block, Form::long_form, 0});
  if (set) std::get<std::int32_t>(blocks.back().value) |= 1 << bit;
}

}  // namespace

void RecordView::add_to(PropertyValues& values) const {
  add_record(record(), values);
}

PropertyValues to_values(std::span<const Record> records) {
  PropertyValues values;
  for (const Record& record : records) add_record(record, values);
  return values;
}

Result<std::vector<Record>> to_records(const PropertyValues& values, PropertyVersion version) {
  const bool v2 = version == PropertyVersion::v2;
  // FlightGear sends version 1's properties first, then the newer ones, and then the blocks of flags.
  std::vector<Record> records;
  std::vector<Record> newer;
  std::vector<Record> blocks;
  for (const auto& [id, given] : values) {
    const PropertyInfo* info = find_property(id);
    if (info == nullptr) return Error{"there is no FlightGear property with the id " + std::to_string(id)};
    const Form form = form_for(*info, given, version);
    auto value = conform(*info, given, form);
    if (!value) return value.error();
    if (v2 ? info->transport == Transport::unsent : id == protocol_version_property) continue;
    if (info->transport == Transport::flag) {
      add_flag(id, std::get<std::int32_t>(*value) != 0, blocks);
    } else if (v2 && id == launch_bar_text) {
      add_launch_bar_code(std::get<std::string>(*value), newer);
    } else {
      (v2 && info->since == PropertyVersion::v2 ? newer : records).push_back({id, form, *std::move(value)});
    }
  }
  records.insert(records.end(), newer.begin(), newer.end());
  records.insert(records.end(), blocks.begin(), blocks.end());
  return records;
}

}  // namespace flockwire::flightgear
