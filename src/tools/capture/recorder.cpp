#include "tools/capture/recorder.hpp"

#include "tools/capture/frame_builder.hpp"

#include <fmt/core.h>

#include <csignal>

namespace flockwire::capture {
namespace {

constexpr std::chrono::milliseconds write_interval{200};
/// The writer is woken early once this much is waiting.
constexpr std::size_t eager_bytes = 1 << 20;
/// Past this, datagrams are left out of the recording.
constexpr std::size_t max_waiting_bytes = 16 << 20;

}  // namespace

void Recorder::write_until_finished() {
  Bytes batch;
  bool told_of_lag = false;
  for (bool last = false; !last;) {
    bool lagging = false;
    {
      std::unique_lock lock(mutex_);
      wake_.wait_for(lock, write_interval, [this] { return finishing_ || waiting_.size() >= eager_bytes; });
      batch.clear();
      std::swap(batch, waiting_);
      last = finishing_;
      lagging = skipped_ > 0;
    }
    if (lagging && !std::exchange(told_of_lag, true)) on_error_({"the disk is too slow: the recording has gaps"});
    if (const auto written = file_.write(batch); !written) {
      on_error_({written.error().message + "; recording has stopped, and what was written before is intact"});
      const std::lock_guard lock(mutex_);
      failure_ = written.error();
      return;
    }
  }
}

void Recorder::stop_writer() {
  {
    const std::lock_guard lock(mutex_);
    finishing_ = true;
  }
  wake_.notify_one();
  if (writer_.joinable()) writer_.join();
}

Result<std::unique_ptr<Recorder>> Recorder::open(const RecorderOptions& options, ErrorHandler on_error) {
#ifdef SIGXFSZ
  // A limit on file size, or a pipe's reader leaving, must end the recording and not the process.
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGPIPE, SIG_IGN);
#endif
  std::unique_ptr<Recorder> recorder(new Recorder(options, std::move(on_error)));
  if (const auto opened = recorder->file_.open(); !opened) return opened.error();
  recorder->writer_ = std::thread(&Recorder::write_until_finished, recorder.get());
  return recorder;
}

Recorder::~Recorder() {
  const bool abandoned = writer_.joinable();
  stop_writer();
  if (abandoned && datagrams_ == 0) file_.discard();
}

void Recorder::record(Time time, const Endpoint& from, const Endpoint& to, ByteView bytes) {
  const std::lock_guard lock(mutex_);
  if (failure_ || finishing_) return;
  const std::size_t before = waiting_.size();
  if (before > max_waiting_bytes) {
    ++skipped_;
    return;
  }
  append_record(waiting_, {.time = time, .from = from, .to = to, .bytes = bytes});
  ++datagrams_;
  if (before < eager_bytes && waiting_.size() >= eager_bytes) wake_.notify_one();
}

Result<> Recorder::finish() {
  stop_writer();
  if (failure_) return Error{"the recording is incomplete: " + failure_->message};
  if (auto closed = file_.close(); !closed) return closed;
  if (skipped_ > 0) return Error{fmt::format("the disk was too slow: {} datagrams were not recorded", skipped_)};
  return {};
}

std::uint64_t Recorder::datagrams() const {
  const std::lock_guard lock(mutex_);
  return datagrams_;
}

}  // namespace flockwire::capture
