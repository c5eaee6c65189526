#include "cli/capture_input.hpp"

#include "io/console.hpp"

#include <fmt/core.h>

namespace flockwire::cli {

void add_protocol_options(Command& command, inspect::Source& source) {
  std::vector<std::string> names;
  for (const inspect::Protocol& protocol : inspect::protocols()) names.emplace_back(protocol.name);
  command.option("--protocol", "P", source.protocol, "Only this protocol (default: tell them apart by content)")
      .one_of(names);
  command.option("--template", "FILE", source.options.template_file, "Message template for LLUDP");
}

void add_capture_options(Command& command, inspect::Source& source) {
  command
      .option("FILE", "FILE", source.paths,
              "A pcap or pcapng capture, gzipped or not, or its parts in order; - is standard input")
      .required();
  add_protocol_options(command, source);
}

void warn(const std::vector<std::string>& warnings) {
  std::fflush(stdout);
  for (const std::string& warning : warnings) fmt::print(stderr, "flockwire: warning: {}\n", warning);
}

Result<> scan_capture(inspect::Source source, bool prints_as_it_goes,
                      const std::function<void(inspect::Scanner&)>& work) {
  io::ProgressBar progress;
  if (!prints_as_it_goes || !io::is_terminal(stdout))
    source.on_progress = [&progress](double share) { progress.show(share); };
  auto scanner = inspect::Scanner::open(std::move(source));
  if (!scanner) return scanner.error();
  work(*scanner);
  progress.erase();
  warn(scanner->warnings());
  return {};
}

}  // namespace flockwire::cli
