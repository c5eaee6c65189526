#pragma once

#include <flockwire/core/result.hpp>
#include <flockwire/io/udp_socket.hpp>

#include <functional>
#include <memory>
#include <string>

namespace flockwire::capture {

struct RecorderOptions {
  /// `-` is standard output.
  std::string path;
  bool overwrite = false;
  /// Start the next file (NAME.001.pcap and so on) past this size or age; zero never does.
  std::uint64_t rotate_bytes = 0;
  Duration rotate_after{};
};

/// Writes datagrams to a pcap file from a thread of its own, so that a slow or full disk never holds up traffic.
class Recorder {
 public:
  /// Called from the writing thread when recording fails or falls behind.
  using Complaint = std::function<void(const Error&)>;

  static Result<std::unique_ptr<Recorder>> open(const RecorderOptions& options, Complaint complain);
  /// One that has recorded nothing and was never finished, as after a failed start, leaves no trace.
  ~Recorder();
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;

  void record(Time time, const Endpoint& from, const Endpoint& to, ByteView bytes);
  /// Valid as long as the recorder.
  io::Tap tap();

  /// Writes what is waiting and closes the file. Fails if anything was not recorded.
  Result<> finish();
  std::uint64_t datagrams() const;

 private:
  struct State;
  explicit Recorder(std::unique_ptr<State> state);
  std::unique_ptr<State> state_;
};

}  // namespace flockwire::capture
