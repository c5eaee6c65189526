#pragma once

#include "io/worker.hpp"
#include "server/way_back.hpp"

#include <flockwire/core/result.hpp>
#include <flockwire/io/event_loop.hpp>

#include <fmt/core.h>

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <utility>

namespace flockwire::server {

/// Something that the server does with its files on request, such as storing the bans. The disk is used on another
/// thread, so only those who asked wait for it. Requests that come during one run share the next.
template <class FromDisk, class Outcome>
class DiskTask {
 public:
  /// Runs on the other thread. It may outlive the server, so it must own all that it uses.
  using DiskWork = std::function<FromDisk()>;
  using Done = std::function<void(const Outcome&)>;

  /// `prepare` and `conclude` run on the loop's thread, before and after the disk's part.
  DiskTask(io::EventLoop& loop, std::function<DiskWork()> prepare, std::function<Outcome(FromDisk&)> conclude)
      : loop_(loop), prepare_(std::move(prepare)), conclude_(std::move(conclude)) {}
  DiskTask(const DiskTask&) = delete;
  DiskTask& operator=(const DiskTask&) = delete;

  /// `done` is called on the loop's thread: with the outcome, or with an error once the disk has taken too long.
  void request(Done done) {
    waiting_.push_back({std::move(done), runs_started_ + 1, io::now() + answer_time});
    timeout_.set(waiting_.front().until);
    is_requested_ = true;
    if (!is_running_) start();
  }

  /// For when the loop has stopped. It lets the disk do what was requested, and returns false if that takes too long.
  bool finish() {
    if (std::exchange(is_requested_, false)) worker_.post(prepare_());
    return worker_.wait(finishing_time);
  }

 private:
  /// This is less than an admin connection lasts.
  static constexpr std::chrono::seconds answer_time{8};
  static constexpr std::chrono::seconds finishing_time{2};

  struct Request {
    Done done;
    /// The run that answers it.
    std::uint64_t run;
    Time until;
  };

  void start() {
    is_running_ = true;
    is_requested_ = false;
    ++runs_started_;
    worker_.post([this, post = way_back_.poster(), work = prepare_()] {
      post([this, found = std::make_shared<FromDisk>(work())] { on_return(*found); });
    });
  }

  void on_return(FromDisk& found) {
    is_running_ = false;
    const Outcome outcome = conclude_(found);
    while (!waiting_.empty() && waiting_.front().run == runs_started_) answer_first(outcome);
    if (is_requested_) start();
  }

  void on_timeout() {
    const Error late{fmt::format("the disk has not answered for {} s; the server goes on trying", answer_time.count())};
    answer_first(late);
  }

  void answer_first(const Outcome& outcome) {
    const Done done = std::move(waiting_.front().done);
    waiting_.pop_front();
    timeout_.set(waiting_.empty() ? never : waiting_.front().until);
    done(outcome);
  }

  io::EventLoop& loop_;
  std::function<DiskWork()> prepare_;
  std::function<Outcome(FromDisk&)> conclude_;
  WayBack way_back_{loop_};
  io::Worker worker_;
  io::Timer timeout_{loop_, [this] { on_timeout(); }};
  bool is_running_ = false;
  bool is_requested_ = false;
  std::uint64_t runs_started_ = 0;
  std::deque<Request> waiting_;
};

}  // namespace flockwire::server
