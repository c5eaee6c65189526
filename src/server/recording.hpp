#pragma once

#include "server/service.hpp"

namespace flockwire::server {

/// The recording of `serve --record`. Without that flag it does nothing.
class Recording {
 public:
  /// Sets the context's tap, so it must come before the services start.
  Result<> start(Context& context) {
    path_ = context.server.options.record.path;
    if (path_.empty()) return {};
    auto opened = capture::Recorder::open(context.server.options.record,
                                          [&log = context.log](const Error& error) { log.error("{}", error.message); });
    if (!opened) return opened.error();
    recorder_ = *std::move(opened);
    context.tap = recorder_->tap();
    return {};
  }

  void report(Report& report) const {
    if (!recorder_) return;
    const capture::Recorder::Progress progress = recorder_->progress();
    const std::string loss = progress.lost > 0 ? fmt::format("; {} datagrams are missing from it", progress.lost) : "";
    report.status.push_back(
        (progress.failure ? "the recording has stopped: " + progress.failure->message : "recording to " + path_) +
        loss);
    if (progress.failure || progress.lost > 0)
      report.alerts.emplace_back(progress.failure ? "The recording has stopped" : "The recording has gaps");
    report.gauge("recording_active", "1 while recording, and 0 once it has stopped", progress.failure ? 0 : 1);
    report.counter("recorded_datagrams_total", "Datagrams in the recording", progress.written);
    report.counter("unrecorded_datagrams_total", "Datagrams missing from the recording", progress.lost);
  }

  Result<> finish() { return recorder_ ? recorder_->finish() : Result<>{}; }

 private:
  std::string path_;
  std::unique_ptr<capture::Recorder> recorder_;
};

}  // namespace flockwire::server
