#pragma once

#include <flockwire/io/event_loop.hpp>

#include <future>
#include <mutex>

namespace flockwire::server::web {

/// Lets web threads see the server's state at a cost to the forwarding thread that does not grow with their number:
/// that thread copies the state at most once in `max_age`, and only when asked, and never waits for them.
template <class Copy, class View>
class LoopCache {
 public:
  /// `copy` runs on the loop's thread, and `prepare` on that of the viewer who found the cache old.
  LoopCache(io::EventLoop& loop, Duration max_age, std::function<Copy()> copy, std::function<View(Copy)> prepare)
      : loop_(loop),
        max_age_(max_age),
        copy_(std::make_shared<std::function<Copy()>>(std::move(copy))),
        prepare_(std::move(prepare)) {}

  /// Null if the loop does not answer within `loop_timeout`.
  std::shared_ptr<const View> get() {
    const std::lock_guard lock(mutex_);
    if (io::now() < fresh_until_) return view_;
    if (!pending_.valid()) request_copy();
    view_ = pending_.wait_for(loop_timeout) == std::future_status::ready
                ? std::make_shared<View>(prepare_(pending_.get()))
                : nullptr;
    fresh_until_ = io::now() + max_age_;
    return view_;
  }

 private:
  static constexpr std::chrono::seconds loop_timeout{1};

  void request_copy() {
    const auto promise = std::make_shared<std::promise<Copy>>();
    pending_ = promise->get_future();
    loop_.post([promise, copy = std::weak_ptr(copy_)] {
      if (const auto still_wanted = copy.lock()) promise->set_value((*still_wanted)());
    });
  }

  io::EventLoop& loop_;
  Duration max_age_;
  std::shared_ptr<std::function<Copy()>> copy_;
  std::function<View(Copy)> prepare_;
  std::mutex mutex_;
  std::future<Copy> pending_;
  std::shared_ptr<const View> view_;
  Time fresh_until_{};
};

}  // namespace flockwire::server::web
