#include "protocols/lludp/tools/schema_commands.hpp"

#include "base/core/files.hpp"
#include "base/core/text.hpp"
#include "io/console.hpp"
#include "protocols/lludp/tools/json_form.hpp"
#include "protocols/lludp/tools/line_source.hpp"
#include "protocols/lludp/tools/text_form.hpp"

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
    io::tell("{}\n", problem);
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

/// Takes JSON lines and the text form, in any mixture.
class LineEncoder {
 public:
  LineEncoder(const schema::Template& messages, const LineSource& source) : messages_(messages), source_(source) {}

  void take(const std::string& line) {
    const bool is_json = line.starts_with('{');
    if (is_json || starts_lludp_text(line)) {
      finish_message();
      first_line_ = source_.line_number();
    }
    if (is_json) {
      const Result<Json> form = parse_bounded_json(line);
      emit(form ? lludp_from_json(messages_, *form) : form.error());
    } else if (!message_failed_) {
      text_bytes_ += line.size();
      const Result<> added = text_bytes_ > LineSource::max_line_bytes ? Error{"the message's text is over 1 MiB"}
                                                                      : add_lludp_text_line(line, form_);
      if (!added) output_.complain(fmt::format("{}: {}", source_.place(source_.line_number()), added.error().message));
      message_failed_ = !added;
    }
  }

  Result<> finish() {
    finish_message();
    return output_.outcome();
  }

 private:
  void finish_message() {
    if (!form_.is_null() && !message_failed_) emit(lludp_from_json(messages_, form_));
    form_ = nullptr;
    message_failed_ = false;
    text_bytes_ = 0;
  }

  void emit(const Result<Bytes>& datagram) {
    if (datagram) return SchemaOutput::print(to_hex(*datagram));
    output_.complain(fmt::format("{}: {}", source_.place(first_line_), datagram.error().message));
  }

  const schema::Template& messages_;
  const LineSource& source_;
  SchemaOutput output_;
  std::size_t first_line_ = 0;
  // The message in text form that is being read.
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
    if (!as_text) SchemaOutput::print(form.dump());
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
