#pragma once

#include <flockwire/io/event_loop.hpp>

#include <memory>
#include <mutex>

namespace flockwire::server {

/// How a job on an io::Worker gets its result back to the loop. The job can outlive whoever started it, and its result
/// is then dropped.
class WayBack {
 public:
  /// For any thread.
  using Post = std::function<void(std::function<void()>)>;

  explicit WayBack(io::EventLoop& loop) { state_->loop = &loop; }
  ~WayBack() {
    const std::lock_guard lock(state_->mutex);
    state_->loop = nullptr;
  }
  WayBack(const WayBack&) = delete;
  WayBack& operator=(const WayBack&) = delete;

  /// What it is given runs on the loop's thread, unless this has been destroyed by then.
  Post poster() const {
    return [state = state_](std::function<void()> task) {
      const std::lock_guard lock(state->mutex);
      if (state->loop == nullptr) return;
      state->loop->post([state, task = std::move(task)] {
        if (state->loop != nullptr) task();
      });
    };
  }

 private:
  struct State {
    std::mutex mutex;
    io::EventLoop* loop = nullptr;
  };

  std::shared_ptr<State> state_ = std::make_shared<State>();
};

}  // namespace flockwire::server
