#include "cli/capture_input.hpp"

#include "io/console.hpp"
#include "protocols/registry.hpp"

namespace flockwire::cli {

std::vector<std::string> protocol_names() {
  std::vector<std::string> names;
  for (const tools::Protocol& protocol : tools::protocols()) names.emplace_back(protocol.name);
  return names;
}

void add_capture_options(Command& command, tools::Source& source) {
  command.option("FILE", "FILE", source.paths, "Captures in pcap or pcapng format, gzipped or not; - is standard input")
      .required();
  command.option("--protocol", "", source.protocol, "Only this protocol (default: tell them apart by content)")
      .one_of(protocol_names());
  command.option("--template", "FILE", source.options.template_file,
                 "Message template for LLUDP, and for a native game's recording");
}

void add_sample_time_flag(Command& command, tools::Source& source) {
  command.flag("--sample-time", source.options.sample_time,
               "Put everyone on the true clock: each state at the time it was sampled, not when it arrived");
}

void warn(const std::vector<std::string>& warnings) {
  std::fflush(stdout);
  for (const std::string& warning : warnings) io::tell("flockwire: warning: {}\n", printable(warning));
}

Result<> scan_capture(tools::Source source, bool prints_as_it_goes, const std::function<void(tools::Scanner&)>& work) {
  source.known = tools::protocols();
  io::ProgressBar progress;
  if (!prints_as_it_goes || !io::is_terminal(stdout))
    source.on_progress = [&progress](double share) { progress.show(share); };
  auto scanner = tools::Scanner::open(std::move(source));
  if (!scanner) return scanner.error();
  work(*scanner);
  progress.erase();
  warn(scanner->warnings());
  return {};
}

}  // namespace flockwire::cli
