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
    report.status.push_back("recording to " + path_);
    report.counter("recorded_datagrams_total", "Datagrams in the recording", recorder_->datagrams());
  }

  Result<> finish() { return recorder_ ? recorder_->finish() : Result<>{}; }

 private:
  std::string path_;
  std::unique_ptr<capture::Recorder> recorder_;
};

}  // namespace flockwire::server
