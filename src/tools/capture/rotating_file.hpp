#pragma once

#include <flockwire/core/bytes.hpp>
#include <flockwire/core/result.hpp>
#include <flockwire/core/time.hpp>

#include <cstdio>
#include <memory>
#include <optional>

namespace flockwire::capture {

struct RecorderOptions {
  /// `-` is standard output.
  std::string path;
  bool overwrite = false;
  /// Start the next file (NAME.001.pcap and so on) past this size or age; zero never does.
  std::uint64_t rotate_bytes = 0;
  Duration rotate_after{};
};

/// The pcap file, or series of files, that a recording goes to. Each always ends on a whole record.
class RotatingFile {
 public:
  explicit RotatingFile(RecorderOptions options) : options_(std::move(options)) {}

  /// A file that is to be overwritten is only tried, and keeps its content until there is something to write.
  Result<> open();
  /// Opens a named pipe or standard output, which open() leaves alone because that can wait for the reader.
  Result<> connect();
  /// Leaves things as they were before open(), unless something has been written since.
  void discard();
  /// Takes whole pcap records, and passes them to the system at once so that they outlive this process.
  Result<> write(ByteView records);
  Result<> close();

 private:
  bool rotates() const { return options_.rotate_bytes > 0 || options_.rotate_after > Duration{}; }
  std::string part_name(unsigned number) const;
  Result<> replace_old_recording();
  Result<> open_next();
  Result<> close_part();
  bool is_due(std::size_t size_with_record, Duration record_time) const;
  Result<> append(ByteView bytes);

  RecorderOptions options_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
  std::string name_;
  unsigned opened_ = 0;
  bool is_pipe_ = false;
  bool keeps_old_recording_ = false;
  std::uint64_t size_ = 0;
  std::optional<Duration> first_record_time_;
};

}  // namespace flockwire::capture
