#include "io/worker.hpp"

#include <flockwire/io/event_loop.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <condition_variable>
#include <csignal>
#include <deque>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>

namespace flockwire::io {
namespace {

constexpr std::size_t max_waiting_text = 1 << 20;
constexpr std::chrono::seconds flush_patience{1};

/// The first three are for the loop, and would interrupt a job's system calls. The others would end or stop the process
/// when a write fails: the reader has left, the file is at its limit, or the terminal refuses a background job.
void block_signals() {
#ifndef _WIN32
  sigset_t blocked;
  sigemptyset(&blocked);
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGXFSZ, SIGTTOU}) sigaddset(&blocked, number);
  pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
#endif
}

}  // namespace

struct Worker::State {
  void run() {
    block_signals();
    std::unique_lock lock(mutex);
    while (true) {
      changed.wait(lock, [this] { return closed || !jobs.empty(); });
      if (jobs.empty()) return;
      std::function<void()> job = std::move(jobs.front());
      jobs.pop_front();
      busy_since = now();
      lock.unlock();
      std::exchange(job, nullptr)();
      lock.lock();
      busy_since.reset();
      changed.notify_all();
    }
  }

  std::mutex mutex;
  std::condition_variable changed;
  std::deque<std::function<void()>> jobs;
  std::optional<Time> busy_since;
  bool started = false;
  bool closed = false;
};

Worker::Worker() : state_(std::make_shared<State>()) {}

Worker::~Worker() {
  const std::lock_guard lock(state_->mutex);
  state_->closed = true;
  state_->changed.notify_all();
}

void Worker::post(std::function<void()> job) {
  const std::lock_guard lock(state_->mutex);
  state_->jobs.push_back(std::move(job));
  if (!std::exchange(state_->started, true)) std::thread(&State::run, state_).detach();
  state_->changed.notify_all();
}

bool Worker::wait(Duration patience) {
  std::unique_lock lock(state_->mutex);
  const Duration left = state_->busy_since.value_or(now()) + patience - now();
  return state_->changed.wait_for(lock, left, [this] { return state_->jobs.empty() && !state_->busy_since; });
}

struct BackgroundWriter::State {
  std::string take() {
    const std::lock_guard lock(mutex);
    std::string text = std::exchange(waiting, {});
    if (left_out > 0) text += fmt::format("({} lines left out while the output stood still)\n", left_out);
    left_out = 0;
    job_is_due = false;
    return text;
  }

  Write write;
  /// This guards the members below it.
  std::mutex mutex;
  std::string waiting;
  std::ptrdiff_t left_out = 0;
  bool job_is_due = false;
};

BackgroundWriter::BackgroundWriter(Write write) : state_(std::make_shared<State>()) {
  state_->write = std::move(write);
}

void BackgroundWriter::write(std::string_view text) {
  const std::lock_guard lock(state_->mutex);
  if (state_->waiting.size() < max_waiting_text) {
    state_->waiting += text;
  } else {
    state_->left_out += std::count(text.begin(), text.end(), '\n');
  }
  if (!std::exchange(state_->job_is_due, true)) worker_.post([state = state_] { state->write(state->take()); });
}

std::size_t BackgroundWriter::waiting_bytes() const {
  const std::lock_guard lock(state_->mutex);
  return state_->waiting.size();
}

void BackgroundWriter::flush() {
  worker_.wait(flush_patience);
}

}  // namespace flockwire::io
