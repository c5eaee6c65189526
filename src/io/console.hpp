#pragma once

// Messages, live displays and key presses on the terminal.

#include <flockwire/io/event_loop.hpp>

#include <fmt/core.h>

#include <cstdio>
#include <string>
#include <string_view>
#include <vector>

namespace flockwire::io {

bool is_terminal(std::FILE* stream);

/// From now on standard error is written in the background, so that a paused terminal or a full pipe stops only the
/// output. Every command that carries live traffic calls it first. At exit, what is left gets a second to be written.
void never_wait_for_console();
/// Waits, for a second at most, until all that was told has been written.
void flush_console();

void write_to_console(std::string_view text);

/// Writes to standard error. Unlike fmt::print it does not throw if that fails, as when a log's disk is full.
template <class... Args>
void tell(fmt::format_string<Args...> text, Args&&... args) {
  write_to_console(fmt::format(text, std::forward<Args>(args)...));
}

/// Lines at the foot of a terminal that are redrawn in place. Where the stream is no terminal it draws nothing.
class LivePanel {
 public:
  explicit LivePanel(std::FILE* stream) : stream_(is_terminal(stream) ? stream : nullptr) {}

  bool visible() const { return stream_ != nullptr; }
  /// Shows as many lines as fit, unless the terminal has yet to take what was drawn before.
  void draw(const std::vector<std::string>& lines);
  /// Call before printing anything else.
  void erase() { draw({}); }

 private:
  std::FILE* stream_;
  std::size_t drawn_ = 0;
};

/// A bar on standard error, which appears once the work has lasted long enough to need one.
class ProgressBar {
 public:
  void show(double share);
  void erase() { panel_.erase(); }

 private:
  static constexpr std::chrono::milliseconds redraw_interval{100};

  LivePanel panel_{stderr};
  Time next_draw_ = now() + redraw_interval;
};

/// Calls back from the loop for each key typed, if standard input is a terminal that this process may read.
class Keyboard {
 public:
  Keyboard(EventLoop& loop, std::function<void(char)> on_key);
  ~Keyboard();
  Keyboard(const Keyboard&) = delete;
  Keyboard& operator=(const Keyboard&) = delete;

  bool available() const { return restore_ != nullptr; }

 private:
  void poll_keys();

  std::function<void(char)> on_key_;
  std::function<void()> restore_;
  Timer timer_;
};

}  // namespace flockwire::io
