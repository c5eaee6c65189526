// Builds a datagram from the JSON form that json_form.hpp declares.

#include "protocols/lludp/tools/json_form.hpp"

#include "base/core/text.hpp"
#include "base/schema/language.hpp"

#include <flockwire/core/address.hpp>
#include <flockwire/schema/builder.hpp>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <limits>
#include <map>

namespace flockwire::tools {
namespace {

std::string excerpt_of(const Json& json) {
  constexpr std::size_t longest = 60;
  const std::string text = json.dump(-1, ' ', false, Json::error_handler_t::replace);
  return printable(text.substr(0, longest)) + (text.size() > longest ? "..." : "");
}

Error unsuitable(std::string_view where, std::string_view expected, const Json& found) {
  return {fmt::format("{}: expected {}, got {}", printable(where), expected, excerpt_of(found))};
}

std::string_view string_in(const Json& json) {
  return json.is_string() ? std::string_view(json.get_ref<const std::string&>()) : std::string_view();
}

template <class Integer>
std::optional<Integer> integer_in(const Json& json) {
  // Some tools write every number with a point. Beyond 2^53 they have also rounded it.
  if (json.is_number_float() && std::abs(json.get<double>()) < 0x1p53)
    return parse_number<Integer>(fmt::format("{}", json.get<double>() + 0.0));
  return parse_number<Integer>(json.is_number_integer() ? json.dump() : string_in(json));
}

std::optional<double> real_in(const Json& json) {
  using Limits = std::numeric_limits<double>;
  if (json.is_number()) return json.get<double>();
  const std::string_view text = string_in(json);
  if (text == "NaN") return Limits::quiet_NaN();
  if (text == "Infinity" || text == "-Infinity") return text[0] == '-' ? -Limits::infinity() : Limits::infinity();
  return std::nullopt;
}

template <class Vector, std::size_t Size = 3>
std::optional<schema::AnyValue> vector_in(const Json& json) {
  using Part = decltype(Vector::x);
  if (!json.is_array() || json.size() != Size) return std::nullopt;
  std::array<Part, Size> parts{};
  for (std::size_t i = 0; i < Size; ++i) {
    const std::optional<double> part = real_in(json[i]);
    if (!part || (std::is_same_v<Part, float> && !schema::fits_float(*part))) return std::nullopt;
    parts.at(i) = static_cast<Part>(*part);
  }
  return std::apply([](auto... part) { return Vector{part...}; }, parts);
}

std::optional<Bytes> bytes_in(const Json& json) {
  Result<Bytes> bytes = from_hex(string_in(json));
  return json.is_string() && bytes ? std::optional(*std::move(bytes)) : std::nullopt;
}

/// Turns JSON into the value that a type needs; whether it is in range is for the builder to say.
class LludpValueFromJson {
 public:
  std::optional<schema::AnyValue> read(schema::Type type, const Json& json) {
    using schema::Type;
    switch (type) {
      case Type::f32:
      case Type::f64:
      case Type::quantised:
        return expecting("a number", real_in(json));
      case Type::vector3:
        return expecting("3 numbers that fit F32", vector_in<schema::Vector3>(json));
      case Type::quaternion:
        return expecting("3 numbers that fit F32 (w is not sent)", vector_in<schema::Quaternion>(json));
      case Type::vector4:
        return expecting("4 numbers that fit F32", vector_in<schema::Vector4, 4>(json));
      case Type::vector3d:
      case Type::quantised_vector3:
        return expecting("3 numbers", vector_in<schema::Vector3d>(json));
      case Type::uuid:
        return expecting("a UUID with its four hyphens", schema::Uuid::parse(string_in(json)));
      case Type::boolean:
        return expecting("true or false", json.is_boolean() ? std::optional(json.get<bool>()) : std::nullopt);
      case Type::ip_address:
        return expecting("an IPv4 address", address(json));
      case Type::timestamp:
        return expecting("whole nanoseconds", time(json));
      case Type::fixed:
      case Type::variable:
        bytes_ = bytes_in(json);
        return expecting("bytes in hex", bytes_ ? std::optional<ByteView>(*bytes_) : std::nullopt);
      default:
        if (const auto value = integer_in<std::uint64_t>(json)) return *value;
        return expecting("an integer of at most 64 bits", integer_in<std::int64_t>(json));
    }
  }

  std::string_view expected() const { return expected_; }

 private:
  template <class T>
  std::optional<schema::AnyValue> expecting(std::string_view what, const std::optional<T>& value) {
    expected_ = what;
    return value ? std::optional<schema::AnyValue>(*value) : std::nullopt;
  }

  static std::optional<schema::IpAddress> address(const Json& json) {
    const Result<Address> parsed = Address::parse(string_in(json));
    return parsed && parsed->is_v4() ? std::optional(schema::IpAddress{parsed->v4_bytes()}) : std::nullopt;
  }

  static std::optional<Time> time(const Json& json) {
    const auto nanoseconds = integer_in<std::int64_t>(json);
    return nanoseconds ? std::optional(Time{Duration{*nanoseconds}}) : std::nullopt;
  }

  std::string_view expected_;
  std::optional<Bytes> bytes_;
};

Result<> add_entry(schema::Builder& builder, const schema::Block& block, const std::string& path, const Json& entry) {
  if (!entry.is_object()) return unsuitable(path, "an object of variables", entry);
  builder.add(block.name);
  LludpValueFromJson reader;
  for (auto field = entry.begin(); field != entry.end(); ++field) {
    const schema::Variable* variable = block.find(field.key());
    // The builder knows best what to say about an unknown name.
    const auto value = variable != nullptr ? reader.read(variable->type, *field) : schema::AnyValue{};
    if (!value) return unsuitable(path + "." + field.key(), reader.expected(), *field);
    builder.set(field.key(), *value);
  }
  return {};
}

Result<Bytes> build_body(const schema::Message& message, const Json& form) {
  schema::Builder builder(message);
  const Json blocks = form.value("blocks", Json::object());
  if (!blocks.is_object()) return unsuitable("blocks", "an object", blocks);
  for (auto entries = blocks.begin(); entries != blocks.end(); ++entries) {
    const schema::Block* block = message.find(entries.key());
    if (block == nullptr) return builder.add(entries.key()).build();
    const std::string path = fmt::format("{}.{}", message.name, block->name);
    if (!entries->is_array()) return unsuitable(path, "a list of entries", *entries);
    for (std::size_t i = 0; i < entries->size(); ++i) {
      const std::string entry_path = block->kind == schema::BlockKind::single ? path : fmt::format("{}[{}]", path, i);
      if (const Result<> added = add_entry(builder, *block, entry_path, (*entries)[i]); !added) return added.error();
    }
  }
  for (const Json& name : form.value("missing_blocks", Json::array())) builder.end_before(string_in(name));
  return builder.build();
}

Result<> read_flags(const Json& flags, lludp::Packet& packet) {
  if (!flags.is_object()) return unsuitable("flags", "an object", flags);
  const std::map<std::string, bool*> fields{
      {"zerocoded", &packet.zerocoded}, {"reliable", &packet.reliable}, {"resent", &packet.resent}};
  for (auto flag = flags.begin(); flag != flags.end(); ++flag) {
    if (!flag->is_boolean()) return unsuitable("flags." + flag.key(), "true or false", *flag);
    const auto known = fields.find(flag.key());
    if (known == fields.end()) return unsuitable("flags", "zerocoded, reliable or resent", flag.key());
    *known->second = flag->get<bool>();
  }
  return {};
}

/// Other tools add keys of their own, so a key is refused only if it is nearly one of ours that is absent.
Result<> check_spelling(const Json& form) {
  constexpr std::array<std::string_view, 6> keys{"sequence", "acks", "flags", "blocks", "extra", "surplus"};
  for (auto item = form.begin(); item != form.end(); ++item) {
    for (const std::string_view key : keys) {
      if (!form.contains(key) && is_misspelling(item.key(), key)) {
        return Error{fmt::format("unknown key \"{}\"; did you mean \"{}\"?", printable(item.key()), key)};
      }
    }
  }
  return {};
}

Result<Bytes> build_datagram(const schema::Message& message, const Json& form, Bytes body) {
  constexpr std::string_view a_sequence = "an integer from 0 to 4294967295";
  const auto sequence = integer_in<std::uint32_t>(form.value("sequence", Json(0)));
  if (!sequence) return unsuitable("sequence", a_sequence, form["sequence"]);
  std::vector<std::uint32_t> acks;
  for (const Json& ack : form.value("acks", Json::array())) {
    const auto number = integer_in<std::uint32_t>(ack);
    if (!number) return unsuitable("acks", a_sequence, ack);
    acks.push_back(*number);
  }
  const std::optional<Bytes> extra = bytes_in(form.value("extra", Json("")));
  if (!extra) return unsuitable("extra", "bytes in hex", form["extra"]);
  const std::optional<Bytes> surplus = bytes_in(form.value("surplus", Json("")));
  if (!surplus) return unsuitable("surplus", "bytes in hex", form["surplus"]);
  body.insert(body.end(), surplus->begin(), surplus->end());

  lludp::Packet packet{.sequence = *sequence,
                       .zerocoded = lludp::worth_zerocoding(message, body),
                       .wire_id = message.wire_id,
                       .extra = *extra,
                       .body = body,
                       .acks = acks};
  if (const Result<> flags = read_flags(form.value("flags", Json::object()), packet); !flags) return flags.error();
  Bytes datagram(lludp::max_packet_bytes);
  const auto size = lludp::write_packet(packet, datagram);
  if (!size) return Error{fmt::format("{}: {}", message.name, to_string(size.error()))};
  datagram.resize(*size);
  return datagram;
}

}  // namespace

Result<Bytes> lludp_from_json(const schema::Template& messages, const Json& form) {
  if (!form.is_object() || !form.contains("name")) return unsuitable("the line", "an object with a \"name\"", form);
  if (form.contains("error")) return Error{"this message was not decoded: " + excerpt_of(form["error"])};
  if (const Result<> spelled = check_spelling(form); !spelled) return spelled.error();
  const std::string_view name = string_in(form["name"]);
  const schema::Message* message = messages.find(name);
  if (message == nullptr) {
    std::vector<std::string_view> names;
    for (const schema::Message& known : messages.messages()) names.push_back(known.name);
    return Error{fmt::format("the template has no message {}{}", excerpt_of(form["name"]),
                             names.empty() ? "" : fmt::format("; did you mean {}?", nearest_word(name, names)))};
  }
  Result<Bytes> body = build_body(*message, form);
  if (!body) return body.error();
  return build_datagram(*message, form, *std::move(body));
}

Result<> JsonOutline::add(std::string_view text) {
  constexpr int max_nesting = 8;
  constexpr int max_items = 32768;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '\\') ++i;
    if (c == '"') in_string_ = !in_string_;
    if (in_string_) continue;
    if (c == '{' || c == '[') ++depth_;
    if (c == '}' || c == ']') --depth_;
    if (depth_ > max_nesting) return Error{fmt::format("the JSON is nested more than {} deep", max_nesting)};
    if (c == ',' && ++items_ > max_items) return Error{fmt::format("the JSON has more than {} values", max_items)};
  }
  return {};
}

Result<Json> parse_bounded_json(std::string_view text) {
  if (const Result<> bounded = JsonOutline().add(text); !bounded) return bounded.error();
  try {
    return Json::parse(text);
  } catch (const Json::exception& error) {
    const std::string_view what = error.what();
    return Error{"bad JSON:" + printable(what.substr(what.find(']') + 1, 200))};
  }
}

}  // namespace flockwire::tools
