#include "protocols/flightgear/gateway/tracker_backlog.hpp"

#include "base/core/files.hpp"
#include "base/core/text.hpp"
#include "io/process.hpp"
#include "protocols/flightgear/gateway/tracker_session.hpp"

#include <algorithm>
#include <utility>

namespace flockwire::server::fg {
namespace {

/// The file's first line. Each further line is one report, with tabs in place of its own line ends.
constexpr std::string_view backlog_heading = "flockwire tracker backlog 1\n";
constexpr std::chrono::seconds backlog_saving_time{2};

}  // namespace

TrackerBacklog::TrackerBacklog(const std::filesystem::path& state_dir, Log& log)
    : file_(state_dir / "tracker-backlog.txt"), log_(log) {
  const auto text = read_text_file(file_, 2 * TrackerSession::max_backlog_bytes);
  if (!text || !text->starts_with(backlog_heading)) return;
  for (const std::string_view line : split(std::string_view(*text).substr(backlog_heading.size()), '\n')) {
    if (!line.empty()) std::ranges::replace(reports_.emplace_back(line), '\t', '\n');
  }
}

TrackerBacklog::~TrackerBacklog() {
  const auto saved = std::make_shared<Result<>>();
  if (!is_stored_ && !reports_.empty()) {
    std::string text(backlog_heading);
    for (std::string& report : reports_) {
      std::ranges::replace(report, '\n', '\t');
      text += report + '\n';
    }
    disk_.post([saved, file = file_, text] { *saved = io::replace_file(file, text); });
  }
  const Result<> outcome = disk_.wait(backlog_saving_time) ? *saved : Error{"gave up waiting for the disk"};
  if (!outcome) log_.error("{} reports for the tracker are lost: {}", reports_.size(), outcome.error().message);
}

std::vector<std::string> TrackerBacklog::take() {
  if (std::exchange(is_stored_, false) && !reports_.empty()) {
    disk_.post([file = file_] {
      std::error_code ignored;
      std::filesystem::remove(file, ignored);
    });
  }
  return std::exchange(reports_, {});
}

void TrackerBacklog::keep(std::vector<std::string> reports) {
  reports_ = std::move(reports);
}

}  // namespace flockwire::server::fg
