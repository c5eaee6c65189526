// spdlog is slow to compile, so only this file includes it.

#include "server/log.hpp"

#include "base/core/text.hpp"
#include "base/core/token_bucket.hpp"

#include <flockwire/io/event_loop.hpp>

#include <spdlog/async_logger.h>
#include <spdlog/details/thread_pool.h>
#include <spdlog/sinks/base_sink.h>
#include <spdlog/sinks/basic_file_sink.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <condition_variable>
#include <mutex>

namespace flockwire::server {
namespace {

constexpr std::size_t queued_log_lines = 2048;
constexpr double log_lines_per_s = 200;
constexpr double log_burst_lines = 1000;

/// Stands last among the sinks, so that it knows when a line has passed the others.
class ProgressSink final : public spdlog::sinks::base_sink<std::mutex> {
 public:
  bool wait_for(std::uint64_t lines) {
    std::unique_lock lock(mutex_);
    return changed_.wait_for(lock, std::chrono::seconds{1}, [&] { return written_ >= lines; });
  }

 private:
  void sink_it_(const spdlog::details::log_msg& /*message*/) override {
    ++written_;
    changed_.notify_all();
  }
  void flush_() override {}

  std::condition_variable changed_;
  std::uint64_t written_ = 0;
};

spdlog::level::level_enum to_spdlog(LogLevel level) {
  constexpr std::array levels{spdlog::level::debug, spdlog::level::info, spdlog::level::warn, spdlog::level::err};
  return levels.at(static_cast<std::size_t>(level));
}

}  // namespace

struct Log::State {
  bool drain() { return !writer || progress->wait_for(queued - writer->overrun_counter()); }

  void queue(LogLevel level, const std::string& line) {
    logger->log(to_spdlog(level), line);
    ++queued;
  }

  std::mutex mutex;
  LogLevel least = LogLevel::info;
  TokenBucket allowance{log_lines_per_s, log_burst_lines};
  std::uint64_t queued = 0;
  std::uint64_t left_out = 0;
  std::shared_ptr<ProgressSink> progress = std::make_shared<ProgressSink>();
  std::shared_ptr<spdlog::details::thread_pool> writer;
  std::shared_ptr<spdlog::logger> logger;
};

Log::Log() : state_(std::make_unique<State>()) {}

Log::~Log() {
  // A writer stuck on a full pipe can never be joined, and must not keep the process from ending.
  if (!state_->drain()) std::ignore = state_.release();
}

Result<> Log::open(LogLevel least, const std::string& file) {
  Result<> result;
  std::vector<spdlog::sink_ptr> sinks{std::make_shared<spdlog::sinks::stderr_sink_mt>()};
  try {
    if (!file.empty()) sinks.push_back(std::make_shared<spdlog::sinks::basic_file_sink_mt>(file));
  } catch (const spdlog::spdlog_ex& error) {
    result = Error{fmt::format("cannot keep a log file: {}", error.what())};
  }
  sinks.push_back(state_->progress);

  const std::lock_guard lock(state_->mutex);
  if (!state_->writer) state_->writer = std::make_shared<spdlog::details::thread_pool>(queued_log_lines, 1);
  state_->least = least;
  state_->logger = std::make_shared<spdlog::async_logger>("", sinks.begin(), sinks.end(), state_->writer,
                                                          spdlog::async_overflow_policy::overrun_oldest);
  state_->logger->set_pattern("%Y-%m-%dT%H:%M:%SZ %l: %v", spdlog::pattern_time_type::utc);
  state_->logger->set_level(spdlog::level::trace);
  state_->logger->flush_on(spdlog::level::trace);
  return result;
}

void Log::flush() {
  const std::lock_guard lock(state_->mutex);
  state_->drain();
}

void Log::write(LogLevel level, std::string_view line) {
  const std::lock_guard lock(state_->mutex);
  if (!state_->logger || level < state_->least) return;
  if (level != LogLevel::error && !state_->allowance.take(io::now())) {
    ++state_->left_out;
    return;
  }
  const std::uint64_t missing = std::exchange(state_->left_out, 0);
  state_->queue(level, printable(line) + (missing > 0 ? fmt::format(" ({} lines before this left out)", missing) : ""));
}

}  // namespace flockwire::server
