#pragma once

#include "capture/recorder.hpp"

#include <cstdio>

namespace flockwire::capture {

/// The pcap file, or series of files, that a recording goes to. Each always ends on a whole record.
class RotatingFile {
 public:
  explicit RotatingFile(RecorderOptions options) : options_(std::move(options)) {}

  Result<> open_next();
  /// Takes whole pcap records, and passes them to the system at once so that they outlive this process.
  Result<> write(ByteView records);
  Result<> close();

 private:
  bool is_due(std::size_t size_with_record, Duration record_time) const;
  Result<> append(ByteView bytes);

  RecorderOptions options_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
  std::string name_;
  unsigned opened_ = 0;
  std::uint64_t size_ = 0;
  std::optional<Duration> first_record_time_;
};

}  // namespace flockwire::capture
