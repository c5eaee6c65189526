#include "protocols/lludp/tools/schema_commands.hpp"

#include "base/core/files.hpp"
#include "base/core/text.hpp"
#include "io/console.hpp"
#include "protocols/lludp/tools/json_form.hpp"
#include "protocols/lludp/tools/line_source.hpp"
#include "protocols/lludp/tools/text_form.hpp"
#include "tools/json_line.hpp"

#include <flockwire/schema/diff.hpp>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace flockwire::tools {
namespace {

/// Prints results and failures, and remembers whether there were any of the latter.
class SchemaOutput {
 public:
  /// Flushed, so that a program at the other end of a pipe can go line by line.
  static void print(std::string_view line) {
    fmt::print("{}\n", line);
    std::fflush(stdout);
  }
  void complain(std::string_view problem) {
    for (const std::string_view line : split(problem, '\n')) io::tell("{}\n", printable(line));
    failed_ = true;
  }
  Result<> outcome() const {
    if (std::ferror(stdout) != 0) return Error{"cannot write the output: " + last_system_error()};
    return failed_ ? Result<>(Error{}) : Result<>();
  }

 private:
  bool failed_ = false;
};

std::string summarise_template(const schema::Template& messages) {
  std::array<std::size_t, 4> by_frequency{};
  std::size_t blocks = 0;
  std::size_t variables = 0;
  for (const schema::Message& message : messages.messages()) {
    ++by_frequency.at(static_cast<std::size_t>(message.frequency));
    blocks += message.blocks.size();
    for (const schema::Block& block : message.blocks) variables += block.variables.size();
  }
  const auto counted = [](std::size_t n, std::string_view noun) {
    return fmt::format("{} {}{}", n, noun, n == 1 ? "" : "s");
  };
  return fmt::format("{} ({} High, {} Medium, {} Low, {} Fixed), {}, {}",
                     counted(messages.messages().size(), "message"), by_frequency[0], by_frequency[1], by_frequency[2],
                     by_frequency[3], counted(blocks, "block"), counted(variables, "variable"));
}

/// Also as Wireshark and debuggers copy it: with colons between the bytes, or `0x` before them.
Result<Bytes> datagram_from_hex(std::string line) {
  std::erase(line, ':');
  return from_hex(std::string_view(line).substr(line.starts_with("0x") || line.starts_with("0X") ? 2 : 0));
}

template <class Handle>
Result<> for_each_input_line(LineSource& source, Handle handle) {
  for (;;) {
    const auto line = source.next();
    if (!line) return line.error();
    if (!*line) return {};
    handle(**line);
  }
}

/// Takes JSON and the text form, in any mixture. A JSON object, or an array of them, may span lines.
class LineEncoder {
 public:
  LineEncoder(const schema::Template& messages, const LineSource& source) : messages_(messages), source_(source) {}

  void take(const std::string& line) {
    if (!in_json_ || !continues_json(line)) {
      const bool is_json = line.starts_with('{') || line == "[" || line.starts_with("[{");
      if (in_json_ || is_json || starts_lludp_text(line)) {
        finish_message();
        first_line_ = source_.line_number();
      }
      in_json_ = is_json;
    }
    if (!message_failed_) {
      const Result<> added = add_line(line);
      const std::size_t blamed = in_json_ ? first_line_ : source_.line_number();
      if (!added) output_.complain(fmt::format("{}: {}", source_.place(blamed), added.error().message));
      message_failed_ = !added;
    }
    if (in_json_ && !message_failed_ && !outline_.is_open()) finish_message();
  }

  Result<> finish() {
    finish_message();
    return output_.outcome();
  }

 private:
  /// JSON that was cut short must not swallow the messages after it. So it ends at a line that starts in the first
  /// column with a name, or with an object where the JSON so far has no place for one.
  bool continues_json(std::string_view line) const {
    if (source_.was_indented()) return true;
    if (line.starts_with('{')) {
      const bool is_in_array = json_.ends_with("[\n") || json_.ends_with(",\n");
      return is_in_array && !json_is_indented_ && (line == "{" || json_.starts_with('['));
    }
    return line.find_first_of("\"[]},-0123456789") == 0 || line.starts_with("true") || line.starts_with("false") ||
           line.starts_with("null");
  }

  Result<> add_line(const std::string& line) {
    text_bytes_ += line.size();
    if (text_bytes_ > LineSource::max_line_bytes) return Error{"the message's text is over 1 MiB"};
    if (!in_json_) return add_lludp_text_line(line, form_);
    json_is_indented_ = !json_.empty() && (json_is_indented_ || source_.was_indented());
    json_.append(line).push_back('\n');
    return outline_.add(line);
  }

  void finish_message() {
    if (in_json_ && !message_failed_) emit_json();
    if (!form_.is_null() && !message_failed_) emit(lludp_from_json(messages_, form_));
    form_ = nullptr;
    json_.clear();
    outline_ = {};
    in_json_ = message_failed_ = false;
    text_bytes_ = 0;
  }

  void emit_json() {
    const Result<Json> parsed = parse_bounded_json(trim(json_));
    if (!parsed) return emit(parsed.error());
    if (!parsed->is_array()) return emit(lludp_from_json(messages_, *parsed));
    for (const Json& form : *parsed) emit(lludp_from_json(messages_, form));
  }

  void emit(const Result<Bytes>& datagram) {
    if (datagram) return SchemaOutput::print(to_hex(*datagram));
    output_.complain(fmt::format("{}: {}", source_.place(first_line_), datagram.error().message));
  }

  const schema::Template& messages_;
  const LineSource& source_;
  SchemaOutput output_;
  // The message that is being read: its JSON so far, or what its text form has said.
  std::size_t first_line_ = 0;
  bool in_json_ = false;
  std::string json_;
  bool json_is_indented_ = false;
  JsonOutline outline_;
  Json form_;
  std::size_t text_bytes_ = 0;
  bool message_failed_ = false;
};

}  // namespace

Result<> check_templates(const std::vector<std::string>& paths, bool print_canonical) {
  SchemaOutput output;
  for (const std::string& path : paths) {
    const Result<schema::Template> messages = schema::Template::load(path);
    if (!messages) {
      output.complain(messages.error().message);
    } else if (print_canonical) {
      SchemaOutput::print(trim(messages->canonical_text()));
    } else {
      SchemaOutput::print(fmt::format("{}: {}", printable(path), summarise_template(*messages)));
    }
  }
  return output.outcome();
}

Result<> diff_templates(const std::string& candidate_path, const std::string& base_path) {
  const Result<schema::Template> candidate = schema::Template::load(candidate_path);
  if (!candidate) return candidate.error();
  const Result<schema::Template> base = schema::Template::load(base_path);
  if (!base) return base.error();
  const schema::Comparison comparison = schema::diff(*candidate, *base);
  SchemaOutput::print(to_string(comparison.verdict));
  for (const schema::Difference& difference : comparison.differences)
    SchemaOutput::print(fmt::format("  {}: {}", to_string(difference.verdict), to_string(difference)));
  if (comparison.verdict != schema::Verdict::incompatible) return SchemaOutput().outcome();
  return Error{fmt::format("{} is incompatible with {}", printable(candidate_path), printable(base_path))};
}

Result<> decode_hex_lines(const std::string& template_path, const std::string& input_path, bool as_text) {
  const Result<schema::Template> messages = schema::Template::load(template_path);
  if (!messages) return messages.error();
  Result<LineSource> source = LineSource::open(input_path);
  if (!source) return source.error();
  LludpToJson converter(*messages, printable(std::filesystem::path(template_path).filename().string()));
  SchemaOutput output;
  const Result<> read = for_each_input_line(*source, [&](const std::string& line) {
    const Result<Bytes> datagram = datagram_from_hex(line);
    const Json form = datagram ? converter.convert(*datagram) : Json{{"error", printable(datagram.error().message)}};
    const bool failed = form.contains("error");
    if (failed) output.complain(source->place(source->line_number()) + ": " + form["error"].get<std::string>());
    if (!as_text) SchemaOutput::print(to_ascii_json(form));
    if (as_text && !failed) SchemaOutput::print(lludp_to_text(*messages, form, TextLayout::line_per_variable) + "\n");
  });
  return read ? output.outcome() : read;
}

Result<> encode_to_hex_lines(const std::string& template_path, const std::string& input_path) {
  const Result<schema::Template> messages = schema::Template::load(template_path);
  if (!messages) return messages.error();
  Result<LineSource> source = LineSource::open(input_path);
  if (!source) return source.error();
  LineEncoder encoder(*messages, *source);
  const Result<> read = for_each_input_line(*source, [&encoder](const std::string& line) { encoder.take(line); });
  return read ? encoder.finish() : read;
}

}  // namespace flockwire::tools
