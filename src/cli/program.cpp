// Gathers the subcommands. The build lists the files of commands/ in commands.inc.

#include "cli/command.hpp"

namespace flockwire::cli {

// commands/NAME.cpp defines add_NAME_command().
#define FLOCKWIRE_ENTRY(name) void add_##name##_command(Command& program);
#include <commands.inc>
#undef FLOCKWIRE_ENTRY

Command make_program() {
  Command program;
  program.name = "flockwire";
  program.summary = "Keeps moving things in sync over UDP, so that everyone sees everyone else where they are now";
  program.examples = {"flockwire serve --demo", "flockwire proxy --help"};
#define FLOCKWIRE_ENTRY(name) add_##name##_command(program);
#include <commands.inc>
#undef FLOCKWIRE_ENTRY
  return program;
}

}  // namespace flockwire::cli
