#pragma once

#include <flockwire/core/result.hpp>

#include <fmt/core.h>

#include <array>
#include <cstdint>
#include <memory>
#include <string>

namespace flockwire::server {

enum class LogLevel : std::uint8_t { debug, info, warning, error };
inline constexpr std::array<std::string_view, 4> log_level_names{"debug", "info", "warning", "error"};

/// The server's log, for any thread. Lines are made printable, and are written in the background, so that a
/// stalled terminal or disk never holds up traffic. Past 200 lines a second they are counted and left out.
class Log {
 public:
  /// Writes nowhere until open().
  Log();
  ~Log();
  Log(const Log&) = delete;
  Log& operator=(const Log&) = delete;

  /// Writes to standard error, and appends to `file` unless that is empty. Calling it again reopens the file.
  void open(LogLevel least, const std::string& file);
  /// Waits until all has been written: for the file and for the console, a second each at most.
  void flush();

  void write(LogLevel level, std::string_view line);

  template <class... Args>
  void info(fmt::format_string<Args...> text, Args&&... args) {
    write(LogLevel::info, fmt::format(text, std::forward<Args>(args)...));
  }
  template <class... Args>
  void warning(fmt::format_string<Args...> text, Args&&... args) {
    write(LogLevel::warning, fmt::format(text, std::forward<Args>(args)...));
  }
  template <class... Args>
  void error(fmt::format_string<Args...> text, Args&&... args) {
    write(LogLevel::error, fmt::format(text, std::forward<Args>(args)...));
  }

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace flockwire::server
