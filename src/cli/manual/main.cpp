// Writes the manual page and the shell completion during the build, from the same descriptions as --help.

#include "base/core/text.hpp"
#include "cli/command.hpp"

#include <fmt/format.h>

#include <fstream>

namespace flockwire::cli {
namespace {

template <class Visit>
void for_each_command(const Command& command, const std::string& path, Visit visit) {
  visit(command, path);
  for (const Command& sub : command.subcommands) for_each_command(sub, path + ' ' + sub.name, visit);
}

std::string roff(std::string_view text) {
  std::string escaped = "\\&";
  for (const char letter : text) escaped += letter == '\\' ? "\\e" : (letter == '-' ? "\\-" : std::string(1, letter));
  return escaped;
}

std::string manual_page(const Command& program) {
  std::string page =
      ".TH FLOCKWIRE 1\n.SH NAME\nflockwire \\- keep moving things in sync over UDP\n.SH SYNOPSIS\n"
      ".B flockwire\n.I COMMAND\n.RI [ OPTIONS ]\n.SH DESCRIPTION\n" +
      roff(program.summary) + ".\nData goes to standard output, and messages to standard error.\n.SH COMMANDS\n";
  for (const Command& top : program.subcommands) {
    for_each_command(top, top.name, [&page](const Command& command, const std::string& path) {
      page += fmt::format(".SS {}\n{}.\n", path, roff(command.summary));
      for (const Option& option : command.options) {
        const std::string value =
            option.choices.empty() ? option.placeholder : fmt::format("{}", fmt::join(option.choices, "|"));
        page += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n", roff(option.names),
                            roff(value == option.names ? "" : value), roff(option.help));
      }
      page += ".PP\n.EX\n";
      for (const std::string& example : command.examples) page += roff(example) + '\n';
      page += ".EE\n";
    });
  }
  return page +
         ".SH EXIT STATUS\n0 for success, 1 for failure, 2 for wrong usage.\n"
         ".SH SEE ALSO\nThe guides in \\fIshare/doc/flockwire\\fR.\n";
}

std::string bash_completion(const Command& program) {
  std::string paths;
  std::string values;
  std::string words;
  for_each_command(program, program.name, [&](const Command& command, const std::string& path) {
    std::string options = "--help";
    std::string subcommands;
    for (const Command& sub : command.subcommands) subcommands += sub.name + ' ';
    for (const Option& option : command.options) {
      for (const std::string_view name : split(option.names, ',')) {
        if (!name.starts_with('-')) continue;
        options += fmt::format(" {}", name);
        if (option.kind == Option::Kind::flag) continue;
        values += fmt::format("    '{} {}') words='{}' ;;\n", path, name, fmt::join(option.choices, " "));
      }
    }
    paths += fmt::format("{}'{}'", paths.empty() ? "" : "|", path);
    words += fmt::format("    '{}') [[ $2 == -* ]] && words='{}' || words='{}' ;;\n", path, options, subcommands);
  });
  return fmt::format(R"(_flockwire() {{
  local path=flockwire word words
  for word in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
    case "$path $word" in {}) path="$path $word" ;; esac
  done
  case $path in
{}  esac
  case "$path $3" in
{}  esac
  COMPREPLY=($(compgen -W "$words" -- "$2"))
}}
complete -o default -F _flockwire flockwire
)",
                     paths, words, values);
}

}  // namespace
}  // namespace flockwire::cli

int main() {
  const flockwire::cli::Command program = flockwire::cli::make_program();
  std::ofstream page("flockwire.1");
  std::ofstream completion("flockwire.bash");
  page << flockwire::cli::manual_page(program) << std::flush;
  completion << flockwire::cli::bash_completion(program) << std::flush;
  return page && completion ? 0 : 1;
}
