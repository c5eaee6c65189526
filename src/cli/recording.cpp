#include "cli/recording.hpp"

#include "io/console.hpp"

namespace flockwire::cli {

Result<> with_recording(const capture::RecorderOptions& options, const std::function<Result<>(const io::Tap&)>& work) {
  if (options.path.empty()) return work({});
  const auto opened =
      capture::Recorder::open(options, [](const Error& error) { io::tell("flockwire: {}\n", error.message); });
  if (!opened) return opened.error();
  capture::Recorder& recorder = **opened;
  if (Result<> worked = work(recorder.tap()); !worked) return worked;
  Result<> finished = recorder.finish();
  if (finished) io::tell("recorded {} datagrams in {}\n", recorder.datagrams(), options.path);
  return finished;
}

}  // namespace flockwire::cli
