#include "tools/capture/recorder.hpp"

#include "tools/capture/frame_builder.hpp"
#include "tools/capture/rotating_file.hpp"

#include <fmt/core.h>

#include <condition_variable>
#include <csignal>
#include <mutex>
#include <thread>

namespace flockwire::capture {

struct Recorder::State {
  static constexpr auto write_interval = std::chrono::milliseconds{200};
  static constexpr std::size_t eager_bytes = 1 << 20;
  static constexpr std::size_t max_waiting_bytes = 16 << 20;

  State(const RecorderOptions& options, Complaint on_trouble) : file(options), complain(std::move(on_trouble)) {}

  void write_until_finished() {
    Bytes batch;
    bool told_of_lag = false;
    for (bool last = false; !last;) {
      bool lagging = false;
      {
        std::unique_lock lock(mutex);
        wake.wait_for(lock, write_interval, [this] { return finishing || waiting.size() >= eager_bytes; });
        batch.clear();
        std::swap(batch, waiting);
        last = finishing;
        lagging = skipped > 0;
      }
      if (lagging && !std::exchange(told_of_lag, true)) complain({"the disk is too slow: the recording has gaps"});
      if (const auto written = file.write(batch); !written) {
        complain({written.error().message + "; recording has stopped, and what was written before is intact"});
        const std::lock_guard lock(mutex);
        failure = written.error();
        return;
      }
    }
  }

  void stop_writer() {
    {
      const std::lock_guard lock(mutex);
      finishing = true;
    }
    wake.notify_one();
    if (writer.joinable()) writer.join();
  }

  RotatingFile file;
  Complaint complain;
  std::thread writer;
  mutable std::mutex mutex;
  std::condition_variable wake;
  Bytes waiting;
  std::uint64_t datagrams = 0;
  std::uint64_t skipped = 0;
  bool finishing = false;
  std::optional<Error> failure;
};

Result<std::unique_ptr<Recorder>> Recorder::open(const RecorderOptions& options, Complaint complain) {
#ifdef SIGXFSZ
  // A limit on file size, or a pipe's reader leaving, must end the recording and not the process.
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGPIPE, SIG_IGN);
#endif
  auto state = std::make_unique<State>(options, std::move(complain));
  if (const auto opened = state->file.open(); !opened) return opened.error();
  state->writer = std::thread(&State::write_until_finished, state.get());
  return std::unique_ptr<Recorder>(new Recorder(std::move(state)));
}

Recorder::Recorder(std::unique_ptr<State> state) : state_(std::move(state)) {}

Recorder::~Recorder() {
  const bool abandoned = state_->writer.joinable();
  state_->stop_writer();
  if (abandoned && state_->datagrams == 0) state_->file.discard();
}

void Recorder::record(Time time, const Endpoint& from, const Endpoint& to, ByteView bytes) {
  const std::lock_guard lock(state_->mutex);
  if (state_->failure || state_->finishing) return;
  const std::size_t before = state_->waiting.size();
  if (before > State::max_waiting_bytes) {
    ++state_->skipped;
    return;
  }
  append_record(state_->waiting, {.time = time, .from = from, .to = to, .bytes = bytes});
  ++state_->datagrams;
  if (before < State::eager_bytes && state_->waiting.size() >= State::eager_bytes) state_->wake.notify_one();
}

io::Tap Recorder::tap() {
  return std::bind_front(&Recorder::record, this);
}

Result<> Recorder::finish() {
  state_->stop_writer();
  if (state_->failure) return Error{"the recording is incomplete: " + state_->failure->message};
  if (auto closed = state_->file.close(); !closed) return closed;
  if (state_->skipped > 0)
    return Error{fmt::format("the disk was too slow: {} datagrams were not recorded", state_->skipped)};
  return {};
}

std::uint64_t Recorder::datagrams() const {
  const std::lock_guard lock(state_->mutex);
  return state_->datagrams;
}

}  // namespace flockwire::capture
