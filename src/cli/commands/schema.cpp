#include "base/schema/generator.hpp"
#include "cli/command.hpp"
#include "protocols/lludp/tools/schema_commands.hpp"

namespace flockwire::cli {
namespace {

struct SchemaArguments {
  std::vector<std::string> templates;
  std::string template_file;
  std::string base_file;
  std::string input = "-";
  std::string output = "-";
  std::string name_space;
  std::string format = "jsonl";
  bool canonical = false;
};

Command& add_schema_subcommand(Command& schema, SchemaArguments& arguments, std::string word, std::string summary) {
  Command& command = schema.subcommand(std::move(word), std::move(summary));
  command.option("template", "TEMPLATE", arguments.template_file, "A message template").required();
  return command;
}

}  // namespace

void add_schema_command(Command& program) {
  Command& schema = program.subcommand("schema", "Work with message templates");
  schema.examples = {"flockwire schema check message_template.msg"};
  auto& arguments = schema.arguments<SchemaArguments>();

  Command& check = schema.subcommand("check", "Parse templates, and count what they hold");
  check.examples = {"flockwire schema check game.msg"};
  check.option("templates", "TEMPLATE", arguments.templates, "Message templates").required();
  check.flag("--canonical", arguments.canonical, "Print each template in its canonical form");
  check.action = [&arguments] { return tools::check_templates(arguments.templates, arguments.canonical); };

  Command& diff = add_schema_subcommand(
      schema, arguments, "diff", "Say whether TEMPLATE is the same as BASE, newer, older, mixed or incompatible");
  diff.examples = {"flockwire schema diff next/game.msg released/game.msg"};
  diff.option("base", "BASE", arguments.base_file, "The template to compare with").required();
  diff.action = [&arguments] { return tools::diff_templates(arguments.template_file, arguments.base_file); };

  Command& generate = add_schema_subcommand(schema, arguments, "generate", "Write a C++ header of message structs");
  generate.examples = {"flockwire schema generate game.msg --output game.hpp --namespace game"};
  generate.option("-o,--output", "FILE", arguments.output, "Where to write it; standard output by default");
  generate.option("--namespace", "NAME", arguments.name_space,
                  "The C++ namespace; by default the template's file name");
  generate.action = [&arguments] {
    return schema::generate_file(arguments.template_file, arguments.output, arguments.name_space);
  };

  Command& decode =
      add_schema_subcommand(schema, arguments, "decode", "Decode LLUDP datagrams, one in hex on each line");
  decode.examples = {"flockwire schema decode message_template.msg datagrams.hex --format text"};
  decode.option("input", "FILE", arguments.input, "The datagrams; standard input by default");
  decode.option("--format", "FORMAT", arguments.format, "One JSON object a line (the default), or text for people")
      .one_of({"jsonl", "text"});
  decode.action = [&arguments] {
    return tools::decode_hex_lines(arguments.template_file, arguments.input, arguments.format == "text");
  };

  Command& encode = add_schema_subcommand(schema, arguments, "encode", "Turn either output of decode back into hex");
  encode.examples = {"flockwire schema encode message_template.msg messages.jsonl"};
  encode.option("input", "FILE", arguments.input, "The messages; standard input by default");
  encode.action = [&arguments] { return tools::encode_to_hex_lines(arguments.template_file, arguments.input); };
}

}  // namespace flockwire::cli
