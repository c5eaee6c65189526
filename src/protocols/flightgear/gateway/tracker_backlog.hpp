#pragma once

#include "io/worker.hpp"
#include "server/log.hpp"

#include <filesystem>
#include <string>
#include <vector>

namespace flockwire::server::fg {

/// Keeps the reports that a tracker has not acknowledged while there is no link to one: in memory across a reload, and
/// in the state folder across a restart. It waits for the disk only as the server starts and stops.
class TrackerBacklog {
 public:
  TrackerBacklog(const std::filesystem::path& state_dir, Log& log);
  ~TrackerBacklog();
  TrackerBacklog(const TrackerBacklog&) = delete;
  TrackerBacklog& operator=(const TrackerBacklog&) = delete;

  /// Also removes the file, so that no report is sent twice after a crash.
  std::vector<std::string> take();
  void keep(std::vector<std::string> reports);

 private:
  std::filesystem::path file_;
  Log& log_;
  std::vector<std::string> reports_;
  bool is_stored_ = true;
  io::Worker disk_;
};

}  // namespace flockwire::server::fg
