#include "inspect/summary.hpp"
#include "cli/capture_input.hpp"

#include <iostream>

namespace flockwire::cli {

void add_summary_command(Command& program) {
  struct Arguments {
    inspect::Source source;
    std::string format = "table";
  };
  Command& command =
      program.subcommand("summary", "Say who is in a capture, when, and with what rate, loss, jitter and drift");
  command.examples = {"flockwire summary flight.pcap"};
  auto& given = command.arguments<Arguments>();
  add_capture_options(command, given.source);
  command.option("--format", "", given.format, "Output format (default: table)").one_of({"table", "jsonl"});
  command.action = [&given] {
    inspect::Summary summary;
    auto scanned =
        scan_capture(given.source, false, [&](inspect::Scanner& scanner) { summary = inspect::summarise(scanner); });
    (given.format == "jsonl" ? inspect::print_json_lines : inspect::print_table)(summary, std::cout);
    return scanned;
  };
}

}  // namespace flockwire::cli
