#include "cli/recording.hpp"

#include "io/console.hpp"

namespace flockwire::cli {

Option& add_recording_name(Command& command, std::string names, capture::RecorderOptions& options, std::string help) {
  return command.custom(std::move(names), "FILE", std::move(help), [&options](const std::string& text) -> Result<> {
    if (text.empty()) return Error{"the file's name is empty"};
    options.path = text;
    return {};
  });
}

void add_recorder_options(Command& command, capture::RecorderOptions& options) {
  const auto by_size = [&options](double megabytes) {
    options.rotate_bytes = static_cast<std::uint64_t>(megabytes * 1e6);
  };
  const auto by_age = [&options](double minutes) { options.rotate_after = from_seconds(60 * minutes); };
  command.flag("--overwrite", options.overwrite, "Replace the recording if it exists");
  command.callback<double>("--rotate-mb", "N", "Start the next file after this many megabytes", by_size)
      .between(0.001, 1e9);
  command.callback<double>("--rotate-minutes", "N", "Start the next file after this many minutes", by_age)
      .between(0.001, 1e6);
}

void add_record_options(Command& command, capture::RecorderOptions& options) {
  add_recording_name(command, "--record", options, "Record the traffic to this pcap file");
  add_recorder_options(command, options);
}

Result<> with_recording(const capture::RecorderOptions& options, const std::function<Result<>(const io::Tap&)>& work) {
  if (options.path.empty()) return work({});
  const auto opened =
      capture::Recorder::open(options, [](const Error& error) { io::tell("flockwire: {}\n", error.message); });
  if (!opened) return opened.error();
  capture::Recorder& recorder = **opened;
  if (Result<> worked = work(recorder.tap()); !worked) return worked;
  Result<> finished = recorder.finish();
  if (finished) io::tell("recorded {} datagrams in {}\n", recorder.progress().written, options.path);
  return finished;
}

}  // namespace flockwire::cli
