#pragma once

#include "tools/capture/rotating_file.hpp"

#include <flockwire/io/udp_socket.hpp>

#include <condition_variable>
#include <mutex>
#include <thread>

namespace flockwire::capture {

/// Writes datagrams to a pcap file from a thread of its own, so that a slow or full disk never holds up traffic.
class Recorder {
 public:
  /// Called from the writing thread when recording fails or falls behind.
  using ErrorHandler = std::function<void(const Error&)>;

  static Result<std::unique_ptr<Recorder>> open(const RecorderOptions& options, ErrorHandler on_error);
  /// A recorder that has recorded nothing and was never finished, as after a failed start, leaves no file behind.
  ~Recorder();
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;

  void record(Time time, const Endpoint& from, const Endpoint& to, ByteView bytes);
  /// Valid as long as the recorder.
  io::Tap tap() { return std::bind_front(&Recorder::record, this); }

  /// Writes what is waiting and closes the file. Fails if anything was not recorded.
  Result<> finish();
  std::uint64_t datagrams() const;

 private:
  Recorder(const RecorderOptions& options, ErrorHandler on_error) : file_(options), on_error_(std::move(on_error)) {}
  void write_until_finished();
  void stop_writer();

  RotatingFile file_;
  ErrorHandler on_error_;
  std::thread writer_;

  /// This guards the members below it.
  mutable std::mutex mutex_;
  std::condition_variable wake_;
  Bytes waiting_;
  std::uint64_t datagrams_ = 0;
  std::uint64_t skipped_ = 0;
  bool finishing_ = false;
  std::optional<Error> failure_;
};

}  // namespace flockwire::capture
