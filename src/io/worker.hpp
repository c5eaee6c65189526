#pragma once

// Threads for work that may wait for a terminal, a pipe or a disk, which the event loop must never do.

#include <flockwire/core/time.hpp>

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace flockwire::io {

/// Runs jobs in order on a thread of its own, which starts with the first job. A stalled job cannot be interrupted, so
/// the thread is never joined. A job can therefore outlive the Worker, and must own all that it uses.
class Worker {
 public:
  Worker();
  ~Worker();
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  /// The caller bounds the number of jobs that wait.
  void post(std::function<void()> job);
  /// Waits until all jobs are done, and says whether they are. The time that the running job has taken so far counts
  /// against `patience`, so one that stalled long ago is not waited for.
  bool wait(Duration patience);

 private:
  struct State;
  std::shared_ptr<State> state_;
};

/// Passes text to a stream from a Worker, for any thread. While the stream takes nothing, up to 1 MiB of text waits.
/// Further lines are left out, and a note then says how many.
class BackgroundWriter {
 public:
  using Write = std::function<void(const std::string& text)>;

  /// `write` is called on the worker's thread.
  explicit BackgroundWriter(Write write);

  void write(std::string_view text);
  std::size_t waiting_bytes() const;
  /// Waits, for a second at most, until all has been written.
  void flush();

 private:
  struct State;
  std::shared_ptr<State> state_;
  Worker worker_;
};

}  // namespace flockwire::io
