#include "protocols/lludp/tools/text_form.hpp"

#include "base/core/text.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace flockwire::tools {
namespace {

constexpr std::string_view escaped_characters{"\"\\\n\t\0", 5};
constexpr std::string_view escape_letters = "\"\\nt0";

/// Text is quoted and anything else is hex.
std::string spell_data(const std::string& hex, bool may_be_text) {
  const Bytes bytes = *from_hex(hex);
  const std::string_view data = text_of(bytes);
  std::string quoted = "\"";
  for (const char c : data) {
    const std::size_t special = escaped_characters.find(c);
    quoted += special == std::string_view::npos ? std::string{c} : std::string{'\\', escape_letters[special]};
  }
  const bool is_text = may_be_text && printable(quoted) == quoted && data.find('\0') >= data.size() - 1;
  return is_text ? quoted + '"' : "0x" + hex;
}

std::string spell_real(const Json& number, bool single_precision) {
  if (number.is_string()) return number.dump();
  const auto value = number.get<double>();
  // Without its point, minus zero would read back as the integer 0.
  if (value == 0) return std::signbit(value) ? "-0.0" : "0";
  return single_precision ? fmt::format("{}", static_cast<float>(value)) : fmt::format("{}", value);
}

std::string spell_value(const schema::Variable& variable, const Json& value) {
  using schema::Type;
  const Type type = variable.type;
  if (type == Type::fixed || type == Type::variable) return spell_data(value, type == Type::variable);
  if (value.is_string()) return value;
  const bool single_precision =
      type == Type::f32 || type == Type::vector3 || type == Type::vector4 || type == Type::quaternion;
  if (value.is_number_float()) return spell_real(value, single_precision);
  if (!value.is_array()) return value.dump();
  std::string text;
  for (const Json& part : value) text += (text.empty() ? "[" : ", ") + spell_real(part, single_precision);
  return text + "]";
}

std::string spell_heading(const schema::Message& message, const Json& form) {
  std::string text = fmt::format("{} sequence={}", message.name, form["sequence"].dump());
  for (const char* flag : {"reliable", "resent", "zerocoded"}) {
    if (form["flags"][flag] == true) text.append(" ").append(flag);
  }
  if (form["flags"]["zerocoded"] == false && message.encoding == schema::Encoding::zerocoded) text += " unencoded";
  for (const char* key : {"acks", "extra", "missing_blocks", "surplus"}) {
    std::string joined;
    // A lone value counts as a list of one.
    for (const Json& item : form.value(key, Json()))
      joined += (joined.empty() ? "" : ",") + (item.is_string() ? item.get<std::string>() : item.dump());
    if (!joined.empty()) text += fmt::format(" {}={}", key, joined);
  }
  return text;
}

Result<Json> parse_quoted(std::string_view text) {
  std::string data;
  for (std::size_t i = 1; i < text.size(); ++i) {
    if (text[i] == '"' && i + 1 == text.size()) return Json(to_hex(bytes_of(data)));
    if (text[i] == '"') return Error{"a quote inside text needs a backslash before it"};
    if (text[i] != '\\') {
      data += text[i];
      continue;
    }
    const std::size_t special = ++i < text.size() ? escape_letters.find(text[i]) : std::string_view::npos;
    if (special == std::string_view::npos) return Error{R"(the only escapes are \", \\, \n, \t and \0)"};
    data += escaped_characters[special];
  }
  return Error{"the text has no closing quote"};
}

Result<Json> parse_spelled(std::string_view text) {
  if (text.starts_with('"')) return parse_quoted(text);
  if (text.starts_with("0x")) return Json(text.substr(2));
  Result<Json> json = parse_bounded_json(text);
  // UUIDs, addresses and the names of numbers that are not finite stand bare.
  return json || text.starts_with('[') ? std::move(json) : Json(text);
}

Result<> parse_heading(std::string_view line, Json& form) {
  std::string words(line);
  std::replace(words.begin(), words.end(), '\t', ' ');
  form = Json::object();
  for (const std::string_view word : split(words, ' ')) {
    const std::string key(word.substr(0, word.find('=')));
    const std::string_view value = word.substr(std::min(word.size(), key.size() + 1));
    if (word.empty()) continue;
    if (form.empty()) {
      form["name"] = word;
    } else if (word == "reliable" || word == "resent" || word == "zerocoded" || word == "unencoded") {
      form["flags"][word == "unencoded" ? "zerocoded" : key] = word != "unencoded";
    } else if (key == "sequence" || key == "extra" || key == "surplus") {
      form[key] = value;
    } else if (key == "acks" || key == "missing_blocks") {
      form[key] = split(value, ',');
    } else {
      return Error{
          fmt::format("expected reliable, resent, zerocoded, unencoded, sequence=, acks=, extra=, "
                      "missing_blocks= or surplus=, got '{}'",
                      printable(word.substr(0, 60)))};
    }
  }
  return {};
}

}  // namespace

std::string lludp_to_text(const schema::Template& messages, const Json& form, TextLayout layout) {
  const bool one_line = layout == TextLayout::one_line;
  const schema::Message& message = *messages.find(form["name"].get_ref<const std::string&>());
  std::string text = spell_heading(message, form);
  const Json& blocks = form["blocks"];
  for (auto entries = blocks.begin(); entries != blocks.end(); ++entries) {
    const schema::Block& block = *message.find(entries.key());
    for (const Json& entry : *entries) {
      text += fmt::format("{}[{}]", one_line ? " " : "\n  ", block.name);
      for (const schema::Variable& variable : block.variables) {
        const std::string value = spell_value(variable, entry[std::string(variable.name)]);
        text +=
            one_line ? fmt::format(" {}={}", variable.name, value) : fmt::format("\n    {} = {}", variable.name, value);
      }
    }
  }
  return text;
}

bool starts_lludp_text(std::string_view line) {
  line = trim(line);
  const std::string_view after_word = line.substr(std::min(line.size(), line.find_first_of(" \t=")));
  return !line.starts_with('[') && !trim(after_word).starts_with('=');
}

Result<> add_lludp_text_line(std::string_view line, Json& form) {
  constexpr std::size_t max_names = 255;
  line = trim(line);
  if (starts_lludp_text(line)) return parse_heading(line, form);
  if (form.is_null()) return Error{"expected a JSON object or a message's name first"};
  if (line.starts_with('[')) {
    if (!line.ends_with(']')) return Error{"expected a block's name in brackets, alone on its line"};
    form["latest_block"] = trim(line.substr(1, line.size() - 2));
    const std::string name = form["latest_block"];
    Json& blocks = form["blocks"];
    blocks[name].push_back(Json::object());
    if (blocks.size() > max_names || blocks[name].size() > schema::max_entries)
      return Error{"a message has at most 255 blocks, and a block at most 255 entries"};
    return {};
  }
  if (!form.contains("latest_block")) return Error{"expected a block's name in brackets before its variables"};
  const std::string block = form["latest_block"];
  Json& entry = form["blocks"][block].back();
  const std::string name(trim(line.substr(0, line.find('='))));
  if (entry.contains(name)) return Error{printable(name) + " is set twice in one entry"};
  if (entry.size() >= max_names) return Error{"a block has at most 255 variables"};
  Result<Json> value = parse_spelled(trim(line.substr(line.find('=') + 1)));
  if (!value) return value.error();
  entry[name] = *std::move(value);
  return {};
}

}  // namespace flockwire::tools
