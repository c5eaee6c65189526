#include <flockwire/schema/template.hpp>

#include "base/core/files.hpp"
#include "base/core/text.hpp"
#include "base/schema/language.hpp"
#include "base/schema/parser.hpp"

#include <flockwire/schema/generated.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>
#include <unordered_map>

namespace flockwire::schema {

struct Template::Contents {
  /// Every name is a view of this.
  std::string text;
  Parsed parsed;
  std::unordered_map<std::string_view, const Message*> by_name;
  /// For each frequency, by number counted from the first it allows.
  std::array<std::vector<const Message*>, frequency_words.size()> by_number;

  void build_dictionary() {
    std::vector<Message>& all = parsed.messages;
    std::sort(all.begin(), all.end(), [](const Message& a, const Message& b) { return a.wire_id < b.wire_id; });
    for (Message& message : all) {
      message.index = static_cast<std::uint32_t>(by_name.size());
      by_name.emplace(message.name, &message);
      std::vector<const Message*>& table = by_number.at(static_cast<std::size_t>(message.frequency));
      table.resize(message.number - numbers_of(message.frequency).first);
      table.push_back(&message);
    }
  }
};

Template::Template() : contents_(std::make_shared<Contents>()) {}

Template::Template(std::shared_ptr<const Contents> contents) : contents_(std::move(contents)) {}

Result<Template> Template::parse(std::string_view text, std::string_view file_name) {
  if (text.size() > max_template_bytes)
    return Error{fmt::format("{} is over the limit of {} bytes", printable(file_name), max_template_bytes)};
  auto contents = std::make_shared<Contents>();
  contents->text = normalise_text(text);
  if (const Result<> parsed = parse_messages(contents->text, contents->parsed); !parsed)
    return Error{fmt::format("{}:{}", printable(file_name), parsed.error().message)};
  contents->build_dictionary();
  return Template(std::move(contents));
}

Result<Template> Template::load(const std::string& path) {
  const Result<std::string> text = read_text_file(path, max_template_bytes);
  if (!text) return text.error();
  return parse(*text, path == "-" ? "standard input" : path);
}

std::span<const Message> Template::messages() const {
  return contents_->parsed.messages;
}

const Message* Template::find(std::string_view name) const {
  const auto found = contents_->by_name.find(name);
  return found == contents_->by_name.end() ? nullptr : found->second;
}

const Message* Template::find(Frequency frequency, std::uint32_t number) const {
  const std::vector<const Message*>& table = contents_->by_number.at(static_cast<std::size_t>(frequency));
  const std::uint32_t slot = number - numbers_of(frequency).first;
  return slot < table.size() ? table[slot] : nullptr;
}

const Message* Template::find_wire_id(std::uint32_t id) const {
  const auto [frequency, number] = split_wire_id(id);
  return find(frequency, number);
}

std::string Template::canonical_text() const {
  std::string text = "version 2.0\n";
  for (const Message& message : messages()) {
    text += fmt::format("{{ {} {} {} {}", message.name, spell_number(message.frequency, message.number),
                        keyword(message.trust), keyword(message.encoding));
    if (message.deprecation != Deprecation::none) text += fmt::format(" {}", keyword(message.deprecation));
    for (const Block& block : message.blocks) {
      text += fmt::format("\n  {{ {} {}", block.name, spell_kind(block));
      for (const Variable& variable : block.variables)
        text += fmt::format(" {{ {} {} }}", variable.name, spell_type(variable));
      text += " }";
    }
    text += "\n}\n";
  }
  return text;
}

Template detail::parse_generated(std::span<const std::string_view> pieces) {
  std::string text;
  for (const std::string_view piece : pieces) text += piece;
  Result<Template> parsed = Template::parse(text, "generated header");
  if (!parsed) throw std::logic_error(parsed.error().message);
  return *std::move(parsed);
}

}  // namespace flockwire::schema
