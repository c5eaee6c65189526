#include "tools/calendar.hpp"

#include <fmt/core.h>

namespace flockwire::tools {

std::string unix_seconds(Time time) {
  const auto micros = std::chrono::round<std::chrono::microseconds>(time.time_since_epoch()).count();
  return fmt::format("{}.{:06}", micros / 1'000'000, micros % 1'000'000);
}

std::string iso_time(Time time, bool milliseconds) {
  const auto since_epoch = std::chrono::floor<std::chrono::milliseconds>(time.time_since_epoch());
  const auto days = std::chrono::floor<std::chrono::days>(since_epoch);
  const std::chrono::year_month_day date{std::chrono::sys_days{days}};
  const std::chrono::hh_mm_ss clock{since_epoch - days};
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}{}Z", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()), clock.hours().count(),
                     clock.minutes().count(), clock.seconds().count(),
                     milliseconds ? fmt::format(".{:03}", clock.subseconds().count()) : "");
}

}  // namespace flockwire::tools
