#include "cli/record_options.hpp"

#include "base/core/text.hpp"

namespace flockwire::cli {
namespace {

Option& add_amount(Command& command, std::string names, std::string help, std::function<void(double)> store) {
  return command.custom(std::move(names), "N", std::move(help),
                        [store = std::move(store)](const std::string& text) -> Result<> {
                          const auto amount = parse_number<double>(trim(text));
                          if (!amount) return Error{"'" + printable(text) + "' is not a number"};
                          store(*amount);
                          return {};
                        });
}

}  // namespace

void add_recorder_options(Command& command, capture::RecorderOptions& options) {
  command.flag("--overwrite", options.overwrite, "Replace the recording if it exists");
  add_amount(command, "--rotate-mb", "Start the next file after this many megabytes", [&options](double megabytes) {
    options.rotate_bytes = static_cast<std::uint64_t>(megabytes * 1e6);
  }).between(0.001, 1e9);
  add_amount(command, "--rotate-minutes", "Start the next file after this many minutes", [&options](double minutes) {
    options.rotate_after = from_seconds(60 * minutes);
  }).between(0.001, 1e6);
}

Option& add_recording_name(Command& command, std::string names, capture::RecorderOptions& options, std::string help) {
  return command.custom(std::move(names), "FILE", std::move(help), [&options](const std::string& text) -> Result<> {
    if (text.empty()) return Error{"the file's name is empty"};
    options.path = text;
    return {};
  });
}

void add_record_options(Command& command, capture::RecorderOptions& options) {
  add_recording_name(command, "--record", options, "Record the traffic to this pcap file");
  add_recorder_options(command, options);
}

}  // namespace flockwire::cli
