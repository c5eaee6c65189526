#include "cli/recording.hpp"

#include <fmt/core.h>

#include <filesystem>

namespace flockwire::cli {

Result<> with_recording(const capture::RecorderOptions& options, const std::function<Result<>(const io::Tap&)>& work) {
  if (options.path.empty()) return work({});
  const auto opened = capture::Recorder::open(
      options, [](const Error& error) { fmt::print(stderr, "flockwire: {}\n", error.message); });
  if (!opened) return opened.error();
  capture::Recorder& recorder = **opened;
  Result<> worked = work(recorder.tap());
  Result<> finished = recorder.finish();
  if (!worked) {
    // An empty file left by a failed start would only stand in the way of the next try.
    std::error_code ignored;
    if (recorder.datagrams() == 0 && std::filesystem::is_regular_file(options.path, ignored))
      std::filesystem::remove(options.path, ignored);
    return worked;
  }
  if (finished) fmt::print(stderr, "recorded {} datagrams in {}\n", recorder.datagrams(), options.path);
  return finished;
}

}  // namespace flockwire::cli
